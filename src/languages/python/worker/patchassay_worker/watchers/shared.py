"""What several watchers need."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

# As in marker.ts.
MARKER = "patchassay_marker"


def listen(handlers: Mapping[str, Callable[..., None]]) -> None:
    """Calls each handler with the arguments of its audit event."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](*arguments)
            except Exception:
                # Arguments that we cannot read get the function's own error.
                pass

    sys.addaudithook(hook)


def is_importing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
