"""What follows from a finished step: the objects that it gave, and those that it changed."""

from __future__ import annotations

from itertools import islice
from types import BuiltinMethodType, MethodType
from typing import Any

from .job import LIMITS
from .names import import_by_name, names_of, place_of_module
from .objects import known, remember
from .seen import as_result, state_of
from .steps import Made, Step, part_of
from .values import TEMPORARY_FOLDER, TEMPORARY_PATH, is_path, remember_temporary, scalar

PLAIN = (type(None), bool, int, float, complex, str, bytes)
READERS = ("__getitem__", "__contains__")
MOST_ITEMS = 20
LONGEST_ERROR = 500


def is_method(value: object) -> bool:
    return type(value) in (MethodType, BuiltinMethodType)


def is_standard(value: object) -> bool:
    """Its state is mostly out of sight, as that of a file is."""
    return place_of_module(str(type(value).__module__))[0] == "standard"


def track(value: Any, made: Made, has_items: bool = True) -> None:
    kind, earlier = type(value), known.get(id(value))
    if kind is str and value.startswith(TEMPORARY_FOLDER) and TEMPORARY_PATH.fullmatch(value):
        if made.origin.uses or made.origin.use["target"].get("module") == "tempfile":
            remember_temporary(value, made)
    if made.origin.depth > LIMITS["steps"] or (earlier and earlier.origin.is_storable):
        return
    # An archive that was built in memory can be built again from other names.
    is_built = kind is bytes and len(value) > 1 and made.origin.use.get("member") == "getvalue"
    if (kind in PLAIN and not is_built) or is_path(value) or (kind is tuple and not value):
        return
    if not is_method(value) and (place_of_module(names_of(value)[0])[0] == "tool" or import_by_name(value)):
        return
    remember(value, made)
    # Unpacking takes items with no step.
    if has_items and issubclass(kind, (list, tuple)):
        base: Any = list if issubclass(kind, list) else tuple
        for index, item in enumerate(islice(base.__iter__(value), MOST_ITEMS)):
            if type(item) not in PLAIN or (type(item) is str and item.startswith(TEMPORARY_FOLDER)):
                track(item, item_of(made, index), has_items=False)


def item_of(made: Made, index: int) -> Made:
    return part_of(made, {"action": "call", "member": "__getitem__", "args": [scalar(index)]})


def note_error(step: Step, error: BaseException) -> None:
    step.outcome = {"threw": type(error).__name__}
    step.outcome = {"threw": f"{type(error).__name__}: {error}"[:LONGEST_ERROR]}


class Effects:
    """Looks at a step's objects before it, to tell afterward whether later steps depend on it."""

    def __init__(self, step: Step, values: list[object]) -> None:
        self.step = step
        self.is_read = step.use["action"] == "get" or step.use.get("member") in READERS
        self.objects = [] if self.is_read else [each for each in values if id(each) in known]
        self.before = [state_of(each) for each in self.objects]

    def has_changed(self, result: object) -> bool:
        if self.is_read:
            return False
        if result is None or type(result) is int or any(result is each for each in self.objects):
            return True
        # It answers an input of its own.
        if self.step.reached:
            return False
        is_answer = type(result) in (bool, str, list, tuple, dict)
        # With no object, it uses a temporary path.
        if not is_answer and all(map(is_standard, self.objects)):
            return True
        return self.before != [state_of(each) for each in self.objects]

    def note_result(self, result: object) -> None:
        step = self.step
        if step.use["action"] != "set":
            step.outcome = as_result(result)
        if step.uses and self.has_changed(result):
            for made in {owner for used in step.uses for owner in used.with_owners()}:
                made.add_change(step)
        # What is written to an archive is written to its file.
        is_part = self.is_read or step.use.get("member") == "__enter__" or is_standard(result)
        track(result, Made(step, step.uses[0] if step.uses and is_part else None))
