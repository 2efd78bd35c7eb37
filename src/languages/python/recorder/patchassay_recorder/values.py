"""Arguments as `RecordedValue`s, as they are before the call."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping
from types import BuiltinMethodType, MethodType
from typing import Any

from .definitions import definition_of
from .job import LIMITS, TREE
from .names import Value, import_of
from .objects import known, remember
from .steps import Made, Step

# Of all of one step's values.
MOST_VALUES = 2000
LARGEST_INTEGER = 2**53
MOST_TEMPORARY_PATHS = 64
SEQUENCES = (list, tuple, set, frozenset)
# By their public names. The last is that of pytest's `tmpdir`.
PATH_CLASSES = {
    "PosixPath": "pathlib.Path",
    "PurePosixPath": "pathlib.PurePath",
    "LocalPath": "py.path.local",
}
TEMPORARY_FOLDER = os.path.join(os.environ.get("TMPDIR") or "/tmp", "")
TEMPORARY_PATH = re.compile(
    re.escape(TEMPORARY_FOLDER) + r"(?:(pytest-of-[^/]+/pytest-\d+/(?:popen-gw\d+/)?[\w.-]+)|[\w.-]+)"
)

# Temporary files and folders by path. A probe makes its own.
temporary: dict[str, Made] = {}


def remember_temporary(path: str, made: Made) -> None:
    temporary[path] = made
    if len(temporary) > MOST_TEMPORARY_PATHS:
        del temporary[next(iter(temporary))]


def is_path(value: object) -> bool:
    return type(value).__name__ in PATH_CLASSES and hasattr(type(value), "__fspath__")


def scalar(value: object) -> Value:
    return {"kind": "scalar", "value": value}


def calling(module: str, name: str, *args: Value) -> dict[str, Any]:
    return {"action": "call", "target": {"kind": "import", "module": module, "names": [name]}, "args": args}


def number(value: float) -> Value:
    """JSON has neither large integers nor infinity, and takes 1.0 for 1."""
    if isinstance(value, int):
        return scalar(value) if abs(value) < LARGEST_INTEGER else {"kind": "expression", "source": hex(value)}
    if not math.isfinite(value):
        return {"kind": "expression", "source": f'float("{value}")'}
    return {"kind": "expression", "source": repr(value)} if value.is_integer() else scalar(value)


class Capture:
    """Reads the values of one step."""

    def __init__(self, defining: tuple[int, ...] = ()) -> None:
        self.defining = defining
        self.uses: list[Made] = []
        self.is_storable = True
        self.room = MOST_VALUES

    def step(
        self,
        action: str,
        target: Value,
        member: str | None,
        args: Iterable[object],
        keywords: Mapping[str, object],
    ) -> Step:
        use: dict[str, Any] = {
            "action": action,
            "target": target,
            "args": [self.value(each) for each in args],
        }
        if member is not None:
            use["member"] = member
        if keywords:
            use["keywords"] = {name: self.value(each) for name, each in keywords.items()}
        if max(len(use["args"]), len(keywords)) > LIMITS["items"]:
            use.update(args=[self.unstorable(args)], keywords={})
        return Step(use, self.uses, self.is_storable)

    def using(self, made: Made) -> Value:
        self.uses.append(made)
        return made.value()

    def unstorable(self, value: object) -> Value:
        self.is_storable = False
        return {"kind": "unstorable", "type": type(value).__name__[:100]}

    def value(self, value: Any, depth: int = 1) -> Value:
        kind = type(value)
        self.room -= 1
        if value is None or kind is bool:
            return scalar(value)
        if kind is int or kind is float:
            return number(value) if kind is float or value.bit_length() < 2**16 else self.unstorable(value)
        is_collection = kind is dict or kind in SEQUENCES
        made = known.get(id(value))
        if made and (made.origin.is_storable or not (is_collection or kind is bytes)):
            return self.using(made)
        if kind is str or kind is bytes:
            if len(value) > LIMITS["characters"]:
                return self.unstorable(value)
            return self.text(value) if kind is str else {"kind": "bytes", "latin1": value.decode("latin-1")}
        return self.collection(value, depth) if is_collection else self.other(value)

    def collection(self, value: Any, depth: int) -> Value:
        if depth >= LIMITS["depth"] or len(value) > min(LIMITS["items"], self.room):
            return self.unstorable(value)
        if type(value) is dict:
            entries = [[self.value(each, depth + 1) for each in entry] for entry in list(value.items())]
            return {"kind": "mapping", "entries": entries}
        items = [self.value(each, depth + 1) for each in list(value)]
        if isinstance(value, (set, frozenset)):
            items.sort(key=repr)
        return {
            "kind": "list",
            "items": items,
            **({} if type(value) is list else {"type": type(value).__name__}),
        }

    def text(self, value: str) -> Value:
        found = TEMPORARY_PATH.search(value)
        if not found or TREE.startswith(f"{found[0]}/"):
            return scalar(value)
        if found[1] and found[0] not in temporary:
            remember_temporary(found[0], Made(Step(calling("tempfile", "mkdtemp"), [])))
        made = temporary.get(found[0])
        if not made:
            return scalar(value)
        before, after = value[: found.start()], value[found.end() :]
        if after:
            made = Made(Step(calling("operator", "add", made.value(), scalar(after)), [made]), made)
        if before:
            made = Made(Step(calling("operator", "add", scalar(before), made.value()), [made]), made)
        return self.using(made)

    def other(self, value: Any) -> Value:
        kind = type(value)
        if is_path(value):
            return self.rebuilt(PATH_CLASSES[kind.__name__], value.__fspath__())
        if kind is re.Pattern:
            return self.rebuilt("re.compile", value.pattern, int(value.flags))
        if kind is slice or kind is range:
            return self.rebuilt(f"builtins.{kind.__name__}", value.start, value.stop, value.step)
        if kind is bytearray:
            return self.rebuilt(f"builtins.{kind.__name__}", bytes(value))
        if kind is complex:
            return self.rebuilt(f"builtins.{kind.__name__}", value.real, value.imag)
        is_data_method = kind is BuiltinMethodType and type(value.__self__) in (str, bytes, dict, *SEQUENCES)
        if is_data_method or (kind is MethodType and hasattr(value.__func__, "__name__")):
            inner = Capture(self.defining)
            return self.using(Made(inner.step("get", inner.value(value.__self__), value.__name__, (), {})))
        return self.defined(value) or import_of(value) or self.unstorable(value)

    def defined(self, value: object) -> Value | None:
        # Two definitions may use each other.
        found = id(value) not in self.defining and definition_of(value)
        if not found:
            return None
        source, args = found
        inner = Capture((*self.defining, id(value)))
        step = inner.step("call", {"kind": "expression", "source": source}, None, args, {})
        if not step.is_storable:
            return None
        remember(value, Made(step))
        return self.using(known[id(value)])

    def rebuilt(self, maker: str, *args: object) -> Value:
        """By a step that the test did not take in that form."""
        inner = Capture(self.defining)
        module, *names = maker.split(".")
        step = inner.step("call", {"kind": "import", "module": module, "names": names}, None, args, {})
        return self.using(Made(step, next(iter(step.uses), None)))
