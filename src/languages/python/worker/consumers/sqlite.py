"""Asks SQLite whether text is SQL. It has no tables, and runs nothing."""

from __future__ import annotations

import re
import sqlite3

MALFORMED = re.compile("syntax error|unrecognized token|incomplete input")

database = sqlite3.connect(":memory:")
database.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)


def parses(statement: str) -> bool:
    try:
        database.execute(f"EXPLAIN {statement}")
    except (sqlite3.Error, sqlite3.Warning) as error:
        return not MALFORMED.search(str(error))
    return True


def probe(sql: str) -> bool:
    # Drivers of other engines spell a parameter as %s.
    text = re.sub(r"%s\b", "?", sql.split("\0")[0])
    return parses(text.encode(errors="replace").decode())
