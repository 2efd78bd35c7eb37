"""Which calls are steps."""

from __future__ import annotations

from enum import Enum, auto
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

from .names import PUBLIC_MODULES, names_of, place_of_module
from .objects import known
from .values import is_path

# The parts of the standard library with which tests build inputs.
BUILDERS = frozenset(
    "argparse array collections configparser datetime decimal email fractions gzip http io ipaddress "
    "os shutil tarfile tempfile types uuid xml zipfile".split()
)
FILE_FUNCTIONS = frozenset(
    "chmod close fdopen link makedirs mkdir remove rename symlink unlink write".split()
)
# Those that make a project's object do its work.
CONSUMERS = {
    "builtins": frozenset("bytes dict getattr iter list next repr set setattr sorted str tuple".split()),
    "asyncio": frozenset({"gather", "wait_for"}),
    "copy": frozenset({"copy", "deepcopy"}),
    "json": frozenset({"dumps"}),
    "pickle": frozenset({"dumps"}),
}
EXPECTERS = frozenset({"assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "raises"})


class Callee(Enum):
    IGNORED = auto()
    RECORDED = auto()
    # Recorded if it is given what a step gave.
    CONSUMER = auto()
    # Waits for its first argument.
    RUNNER = auto()
    # Calls one of its arguments, and expects an error.
    EXPECTER = auto()
    COLLECTOR = auto()


def receiver_of(function: Any) -> Any:
    receiver = function.__self__ if type(function) in (MethodType, BuiltinMethodType) else None
    return None if type(receiver) is ModuleType else receiver


def classify_standard(module: str, name: str) -> Callee:
    package = PUBLIC_MODULES.get(module, module).partition(".")[0]
    if package == "asyncio" and name in ("run", "run_until_complete"):
        return Callee.RUNNER
    if (package, name) == ("gc", "collect"):
        return Callee.COLLECTOR
    if package in BUILDERS and (package != "os" or name in FILE_FUNCTIONS):
        return Callee.RECORDED
    return Callee.CONSUMER if name in CONSUMERS.get(package, ()) else Callee.IGNORED


def classify(function: Any) -> Callee:
    if not callable(function):
        return Callee.IGNORED
    receiver = receiver_of(function)
    is_known = id(function) in known or id(receiver) in known or is_path(receiver)
    if receiver is not None and type(function) is BuiltinMethodType:
        joins = function.__name__ == "join" and type(receiver) in (str, bytes)
        return Callee.RECORDED if is_known else Callee.CONSUMER if joins else Callee.IGNORED
    module, qualified_name = names_of(function.__func__ if receiver is not None else function)
    role, name = place_of_module(module)[0], qualified_name.rpartition(".")[2]
    if role == "test":
        # A test's helper is no step: the calls that it makes are.
        return Callee.RECORDED if issubclass(type(function), type) else Callee.IGNORED
    if is_known or role in ("source", "dependency"):
        return Callee.RECORDED
    if role == "tool":
        return Callee.EXPECTER if name in EXPECTERS else Callee.IGNORED
    found = classify_standard(module, name)
    return Callee.IGNORED if receiver is not None and found is Callee.RECORDED else found
