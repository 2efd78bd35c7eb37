"""Signing in and out."""

from __future__ import annotations

import os
from collections.abc import Callable

SITE = "https://shop.example"
ACCOUNT_PAGE = "/account"
FRONT_PAGE = "/"

Response = tuple[int, dict[str, str]]


class Accounts:
    def __init__(self, check_password: Callable[[str, str], bool]) -> None:
        self.check_password = check_password
        self.sessions: dict[str, str] = {}

    def sign_in(self, fields: dict[str, str]) -> Response:
        user = fields.get("user", "")
        if not self.check_password(user, fields.get("password", "")):
            return 401, {}
        token = os.urandom(16).hex()
        self.sessions[token] = user
        return redirect(fields.get("next") or ACCOUNT_PAGE, f"session={token}")

    def sign_out(self, fields: dict[str, str], token: str) -> Response:
        self.sessions.pop(token, None)
        return 303, {
            "Location": fields.get("next") or FRONT_PAGE,
            "Set-Cookie": "session=; Max-Age=0; Path=/",
            "Clear-Site-Data": '"cache"',
        }


def redirect(location: str, cookie: str) -> Response:
    return 303, {"Location": location, "Set-Cookie": f"{cookie}; Path=/; Secure; HttpOnly"}
