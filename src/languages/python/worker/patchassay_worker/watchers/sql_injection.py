"""The statements that SQLite really runs, with their parameters written in as literals."""

from __future__ import annotations

import functools
from collections import deque
from typing import Any

from ..watch import Watcher

# The last ones are kept, since a probe fills its tables first.
MOST_STATEMENTS = 20
LONGEST_STATEMENT = 100_000


class SqlWatcher(Watcher):
    def __init__(self) -> None:
        self.statements: deque[str] = deque(maxlen=MOST_STATEMENTS)

    def before(self) -> None:
        self.statements.clear()

    def after(self) -> Any:
        return [sql for sql in self.statements if len(sql) <= LONGEST_STATEMENT] or None


def start(_options: dict[str, Any]) -> Watcher:
    watcher = SqlWatcher()
    try:
        import sqlite3
    except ImportError:
        return watcher
    connect = sqlite3.connect

    @functools.wraps(connect)
    def connect_traced(*arguments: Any, **settings: Any) -> Any:
        connection = connect(*arguments, **settings)
        connection.set_trace_callback(watcher.statements.append)
        return connection

    for module in (sqlite3, sqlite3.dbapi2):
        vars(module)["connect"] = connect_traced
    return watcher
