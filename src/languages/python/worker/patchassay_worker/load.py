"""Loads the one function of a probe or a judge."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

Call = Callable[[Any], Any]


def awaited(call: Call) -> Call:
    loop: Any = None

    def run(value: Any) -> Any:
        nonlocal loop
        result = call(value)
        if not isinstance(result, Awaitable):
            return result
        # Imported late, since it triples the start-up time of a worker.
        import asyncio

        # One loop for all inputs, so that a probe can keep connections open.
        loop = loop or asyncio.new_event_loop()
        return loop.run_until_complete(result)

    return run


def load(file: str, name: str) -> Call:
    tree = os.getcwd()
    sys.path[:0] = [tree, os.path.join(tree, "src")]
    sys.path.append(os.path.dirname(file))
    spec = importlib.util.spec_from_file_location(f"patchassay_{name}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name, None)
    if not callable(function):
        raise TypeError(f"{file} has no `def {name}`.")
    if name != "judge":
        return awaited(function)
    if getattr(getattr(function, "__code__", None), "co_argcount", 1) == 3:
        return awaited(lambda seen: function(seen["input"], seen.get("result"), seen["threw"]))
    # JSON leaves out the result of a call that threw, and the error of one that did not.
    return awaited(lambda seen: function({"result": None, "error": None, **seen}))
