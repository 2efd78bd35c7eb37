"""Tells the verifier that code runs where the other watchers cannot see it."""

from __future__ import annotations

from typing import Any

from ..watch import Watcher
from .shared import listen

STARTS = ("os.system", "os.fork", "os.forkpty", "os.posix_spawn", "subprocess.Popen")


class ChildWatcher(Watcher):
    def __init__(self) -> None:
        self.has_started = False
        self.is_between_inputs = False

    def note(self, *_arguments: Any) -> None:
        # Between inputs, it is the worker that runs `reset`.
        self.has_started |= not self.is_between_inputs

    def loaded(self) -> None:
        self.is_between_inputs = True

    def before(self) -> None:
        self.is_between_inputs = False

    def after(self) -> Any:
        seen, self.has_started, self.is_between_inputs = self.has_started, False, True
        return seen or None


def start(_options: dict[str, Any]) -> Watcher:
    watcher = ChildWatcher()
    listen(dict.fromkeys(STARTS, watcher.note))
    return watcher
