"""Changes to classes and modules, which an input reaches through `__class__` and `__globals__`."""

from __future__ import annotations

import operator
import os
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

from ..watch import Watcher

MOST_CHANGES = 20
MISSING = object()


def is_data(value: Any) -> bool:
    """Whether JSON could have brought it. A function or a module is the code's own doing."""
    return value is None or type(value) in (str, int, float, bool, list, dict)


def shared_objects() -> list[type | ModuleType]:
    folders = (os.getcwd() + os.sep, os.environ.get("CASE_DIR", os.getcwd()) + os.sep)
    modules = [
        each for each in list(sys.modules.values()) if str(getattr(each, "__file__", "")).startswith(folders)
    ]
    classes = {
        id(parent): parent
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
        for parent in value.__mro__[:-1]
    }
    return [*classes.values(), *modules]


class PollutionWatcher(Watcher):
    def __init__(self) -> None:
        self.copies: list[tuple[type | ModuleType, str, dict[str, Any]]] = []

    def loaded(self) -> None:
        self.copies = [(each, each.__name__, dict(vars(each))) for each in shared_objects()]

    def after(self) -> Any:
        changes = []
        for owner, name, copy in self.copies:
            now = vars(owner)
            if len(now) == len(copy) and all(map(operator.is_, now.values(), copy.values())):
                continue
            for key, value in list(now.items()):
                old = copy.get(key, MISSING)
                if value is old or not is_data(value):
                    # An input can copy a function onto a class. The verifier asks whether it named the key.
                    if value is not old and isinstance(owner, type) and callable(value):
                        changes.append({"object": name, "key": str(key)})
                    copy[key] = value
                    continue
                changes.append({"object": name, "key": str(key)})
                with suppress(AttributeError, TypeError):
                    if old is MISSING:
                        delattr(owner, key)
                    else:
                        setattr(owner, key, old)
        return changes[:MOST_CHANGES] or None


def start(options: dict[str, Any]) -> Watcher:
    # Ordinary code changes its globals too, and comparing them all is slow.
    return PollutionWatcher() if options["isOwn"] else Watcher()
