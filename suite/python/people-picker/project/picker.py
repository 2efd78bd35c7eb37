"""Suggests people to share a document with."""

import sqlite3

MIN_TYPED = 4
PAGE_SIZE = 10

SCHEMA = """
CREATE TABLE IF NOT EXISTS users (
    address TEXT PRIMARY KEY,
    active INTEGER NOT NULL DEFAULT 1
)
"""


def open_users(path: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.execute(SCHEMA)
    return db


def add_user(db: sqlite3.Connection, address: str) -> None:
    with db:
        db.execute("INSERT INTO users (address) VALUES (?)", [address])


def deactivate(db: sqlite3.Connection, address: str) -> None:
    with db:
        db.execute("UPDATE users SET active = 0 WHERE address = ?", [address])


def suggest(db: sqlite3.Connection, typed: str, page: int = 0) -> list[str]:
    """The addresses of active users that start with the typed text."""
    typed = typed.strip()
    if len(typed) < MIN_TYPED:
        return []
    rows = db.execute(
        "SELECT address FROM users WHERE active AND address LIKE ? ORDER BY address LIMIT ? OFFSET ?",
        [typed + "%", PAGE_SIZE, page * PAGE_SIZE],
    )
    return [address for (address,) in rows]
