"""Whether the marker function ran, and what else evaluated code called."""

from __future__ import annotations

import builtins
import sys
from types import CodeType, FrameType
from typing import Any

from ..watch import Watcher
from .shared import MARKER, is_importing, listen

MOST_DEEDS = 100


def is_evaluated(code: CodeType) -> bool:
    return code.co_filename.startswith("<") and not code.co_filename.startswith("<frozen")


class CodeWatcher(Watcher):
    def __init__(self) -> None:
        self.deeds: dict[str, None] = {}
        self.is_profiling = False

    def note(self, deed: str) -> None:
        self.deeds[deed] = None

    def on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if len(self.deeds) >= MOST_DEEDS:
            return
        if event == "c_call" and is_evaluated(frame.f_code):
            self.note(f"called {function.__name__}")
        elif event == "call" and frame.f_back and is_evaluated(frame.f_back.f_code):
            self.note(f"called {frame.f_code.co_name}")

    def on_exec(self, code: CodeType) -> None:
        # Profiling is slow, so it starts only once text is evaluated.
        if is_evaluated(code) and not self.is_profiling and not is_importing():
            self.is_profiling = True
            sys.setprofile(self.on_call)

    def loaded(self) -> None:
        self.after()

    def after(self) -> Any:
        if self.is_profiling:
            sys.setprofile(None)
            self.is_profiling = False
        if not self.deeds:
            return None
        deeds, self.deeds = self.deeds, {}
        return list(deeds)


def start(options: dict[str, Any]) -> Watcher:
    watcher = CodeWatcher()

    def patchassay_marker(*_arguments: Any) -> str:
        watcher.note(f"called {MARKER}")
        return ""

    setattr(builtins, MARKER, patchassay_marker)
    if options["isOwn"]:
        listen({"exec": watcher.on_exec})
    return watcher
