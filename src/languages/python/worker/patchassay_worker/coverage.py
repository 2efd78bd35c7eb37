"""Which lines of the patched files run."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


@contextmanager
def covering(files: list[str], covered: list[str]) -> Iterator[None]:
    """Adds the places that ran to `covered`. Tracing is slow, so it is on only where it is asked for."""
    indexes = {file: index for index, file in enumerate(files)}
    lines: set[tuple[str, int]] = set()

    def on_line(frame: FrameType, _event: str, _argument: Any) -> Any:
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
        return on_line if frame.f_code.co_filename in indexes else None

    sys.settrace(on_call if files else None)
    try:
        yield
    finally:
        sys.settrace(None)
        covered.extend(sorted(f"{indexes[file]}:{line or 0}:0" for file, line in lines))
