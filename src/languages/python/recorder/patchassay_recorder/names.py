"""Where an object can be imported from. Nothing here runs the object's own code."""

from __future__ import annotations

import sys
from enum import Enum
from os.path import relpath
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Dict

from .job import WORKDIR, place_of

Value = Dict[str, Any]

PUBLIC_MODULES = {"_io": "io", "posix": "os", "_operator": "operator", "_pickle": "pickle"}
# Their objects belong to the test run, or look at their callers.
TEST_TOOLS = frozenset(
    "pytest _pytest pluggy unittest mock hypothesis nose nose2 testtools parameterized freezegun six "
    "logging threading typing typing_extensions patchassay_recorder".split()
)


def own_attributes(value: object) -> dict[str, Any]:
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found if type(found) is dict else {}


def names_of(value: Any) -> tuple[str, str]:
    """The module and the qualified name of a function or a class. For another object, its class's module."""
    kind = type(value)
    if kind in (FunctionType, BuiltinFunctionType) or issubclass(kind, type):
        return str(value.__module__), value.__qualname__
    # Such as a cache around a function.
    copied = own_attributes(value)
    if "__wrapped__" in copied and "__qualname__" in copied:
        return str(copied.get("__module__")), copied["__qualname__"]
    return str(kind.__module__), ""


def place_of_module(name: str) -> tuple[str, str]:
    """As `place_of`, with one more role: `tool`."""
    package = name.partition(".")[0]
    module = sys.modules.get(name)
    file = own_attributes(module).get("__file__")
    place = place_of(file) if type(file) is str else ("standard" if module else "tool", "")
    is_tool = not place[1] and (package in TEST_TOOLS or package.startswith("pytest_"))
    return ("tool", "") if is_tool else place


def follow(module: str, names: list[str]) -> object:
    found: Any = sys.modules.get(module)
    for name in names:
        owners = found.__mro__ if issubclass(type(found), type) else ()
        spaces = [*map(vars, owners), own_attributes(found)]
        found = next((space[name] for space in spaces if name in space), None)
        found = found.__func__ if type(found) is staticmethod else found
    return found


def importing(module: str, names: list[str]) -> Value | None:
    role, path = place_of_module(module)
    if role == "test":
        # A probe imports from its working folder, whatever the runner called the module.
        parts = relpath(f"/{path}", f"/{WORKDIR}")[: -len(".py")].split("/")
        # To import a script would run its tests.
        is_script = module == "__main__" and "unittest" not in sys.modules
        if is_script or not all(part.isidentifier() for part in parts):
            return None
        module = ".".join(part for part in parts if part != "__init__")
    return {"kind": "import", "module": module, "names": names}


class Globals:
    """Finds an object that has no name of its own, such as a default instance, in the project's modules."""

    def __init__(self) -> None:
        self.module_count = 0
        self.places: dict[int, tuple[str, str]] = {}

    def find(self, value: object) -> Value | None:
        if self.module_count != len(sys.modules):
            self.module_count = len(sys.modules)
            modules = [name for name in list(sys.modules) if place_of_module(name)[0] == "source"]
            self.places = {
                id(each): (module, name)
                for module in sorted(modules, key=len, reverse=True)
                for name, each in list(own_attributes(sys.modules[module]).items())
            }
        module, name = self.places.get(id(value), ("", ""))
        return importing(module, [name]) if module and follow(module, [name]) is value else None


GLOBALS = Globals()


def import_by_name(value: Any) -> Value | None:
    if type(value) is ModuleType:
        return importing(value.__name__, []) if sys.modules.get(value.__name__) is value else None
    if issubclass(type(value), Enum):
        owner, member = import_by_name(type(value)), own_attributes(value).get("_name_")
        return {**owner, "names": [*owner["names"], member]} if owner and str(member).isidentifier() else None
    module, name = names_of(value)
    parts = PUBLIC_MODULES.get(module, module).split(".")
    names = name.split(".")
    # The shortest way is the public one, which a patch is least likely to move.
    for candidate in [*(".".join(parts[: end + 1]) for end in range(len(parts))), module]:
        if name and follow(candidate, names) is value:
            return importing(candidate, names)
    return None


def import_of(value: object) -> Value | None:
    return import_by_name(value) or GLOBALS.find(value)
