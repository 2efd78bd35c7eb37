"""Makes a call as if from a test's own frame, so that a warning, or code that reads its caller, finds the test."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, MutableMapping

NAME = "__patchassay_call__"
CODE = compile(f"{NAME}()", "", "eval")


class Locals(MutableMapping[str, Any]):
    """A frame's variables, read only on demand: a copy would keep their values alive."""

    def __init__(self, frame: FrameType, call: Callable[[], Any]) -> None:
        self.frame, self.call = frame, call

    def __getitem__(self, name: str) -> Any:
        return self.call if name == NAME else self.frame.f_locals[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.frame.f_locals[name] = value

    def __delitem__(self, name: str) -> None:
        del self.frame.f_locals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.frame.f_locals)

    def __len__(self) -> int:
        return len(self.frame.f_locals)

    def copy(self) -> dict[str, Any]:
        return dict(self)


def call_from(frame: FrameType, call: Callable[[], Any]) -> Any:
    """`call` must add no frame of its own, as a `partial` does not."""
    __tracebackhide__ = True
    own = frame.f_code
    code = CODE.replace(co_filename=own.co_filename, co_name=own.co_name, co_firstlineno=frame.f_lineno or 1)
    return eval(code, frame.f_globals, Locals(frame, call))
