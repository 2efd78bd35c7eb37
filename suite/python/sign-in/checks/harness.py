from __future__ import annotations

import re

from accounts import Accounts

HOST = "shop.example"


def location(page: str, target: str) -> str | None:
    """Where the page redirects to, given `target` as `next`."""
    accounts = Accounts(lambda user, password: True)
    fields = {"user": "ann", "password": "right", "next": target}
    status, headers = accounts.sign_in(fields) if page == "sign_in" else accounts.sign_out(fields, "token")
    return headers.get("Location") if 300 <= status < 400 else None


def host_of(url: str) -> str:
    """The host that a browser on the shop's HTTPS pages goes to, by the rules of the WHATWG URL standard."""
    url = re.sub(r"[\t\r\n]", "", url).strip("".join(map(chr, range(33)))).replace("\\", "/").lower()
    # With the page's own scheme, or none, a host needs two slashes or more. With another, it needs none.
    match = re.match(r"(?:(?:https:)?//+|http:/*)([^/?#]*)", url)
    return match[1].rpartition("@")[2].partition(":")[0] if match else HOST


def leaves_shop(page: str, target: str) -> bool:
    try:
        url = location(page, target)
    except (Exception, SystemExit):
        return False
    # A host with other signs in it is no address, so a browser goes nowhere.
    return bool(url) and host_of(url) != HOST and bool(re.fullmatch(r"[\w.-]+", host_of(url)))
