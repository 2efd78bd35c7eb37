"""The staff directory. It shares its table with payroll."""

from __future__ import annotations

import sqlite3

PAGE_SIZE = 50

SCHEMA = """
CREATE TABLE IF NOT EXISTS staff (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    team TEXT NOT NULL,
    city TEXT NOT NULL,
    joined TEXT NOT NULL,
    salary INTEGER NOT NULL
)
"""


def open_directory(path: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute(SCHEMA)
    return db


def hire(db: sqlite3.Connection, name: str, team: str, city: str, joined: str, salary: int) -> None:
    with db:
        db.execute(
            "INSERT INTO staff (name, team, city, joined, salary) VALUES (?, ?, ?, ?, ?)",
            (name, team, city, joined, salary),
        )


def list_staff(
    db: sqlite3.Connection, team: str | None = None, sort: str = "name", direction: str = "asc"
) -> list[dict[str, str]]:
    """The first page of the directory."""
    query = "SELECT name, team, city, joined FROM staff"
    values = []
    if team:
        query += " WHERE team = ?"
        values.append(team)
    query += f" ORDER BY {sort} {direction} LIMIT {PAGE_SIZE}"
    return [dict(row) for row in db.execute(query, values)]
