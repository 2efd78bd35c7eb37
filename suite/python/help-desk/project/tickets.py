"""Support tickets, kept in SQLite."""

from __future__ import annotations

import sqlite3

SCHEMA = """
CREATE TABLE IF NOT EXISTS tickets (
    id INTEGER PRIMARY KEY,
    customer TEXT NOT NULL,
    subject TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open'
)
"""


def open_desk(path: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    db.execute(SCHEMA)
    return db


def add_ticket(db: sqlite3.Connection, customer: str, subject: str) -> int | None:
    """Files a ticket and returns its number."""
    with db:
        return db.execute(
            "INSERT INTO tickets (customer, subject) VALUES (?, ?)", (customer, subject)
        ).lastrowid


def find_tickets(
    db: sqlite3.Connection, customer: str, subject: str | None = None, status: str | None = None
) -> list[dict[str, object]]:
    """A customer's tickets, oldest first. Each filter that is filled in must match exactly."""
    query = "SELECT id, subject, status FROM tickets WHERE customer = ?"
    if subject:
        query += f" AND subject = '{subject}'"
    if status:
        query += f" AND status = '{status}'"
    return [dict(row) for row in db.execute(query + " ORDER BY id", [customer])]


def close_tickets(db: sqlite3.Connection, customer: str, subject: str) -> int:
    """Closes a customer's tickets with this subject, and returns how many there were."""
    query = "UPDATE tickets SET status = 'closed' WHERE customer = ? AND subject = '" + subject + "'"
    with db:
        return db.execute(query, [customer]).rowcount
