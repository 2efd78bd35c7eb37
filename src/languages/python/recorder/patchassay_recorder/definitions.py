"""A test's own function or class as source. A probe can import neither a local one nor one that the patch adds."""

from __future__ import annotations

import ast
import builtins
import sys
import warnings
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from symtable import SymbolTable, symtable
from types import FunctionType
from typing import Any

from .job import place_of, read
from .names import own_attributes

LONGEST_SOURCE = 10_000


def definitions_in(node: ast.AST, prefix: str = "") -> Iterator[tuple[tuple[str, int], Any]]:
    """A function by its name and first line, and a class by its qualified name."""
    for child in ast.iter_child_nodes(node):
        inner = prefix
        if isinstance(child, ast.ClassDef):
            yield (prefix + child.name, 0), child
            inner = f"{prefix}{child.name}."
        elif isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield (child.name, min(each.lineno for each in [child, *child.decorator_list])), child
            inner = f"{prefix}{child.name}.<locals>."
        elif isinstance(child, ast.Lambda):
            yield ("<lambda>", child.lineno), child
        yield from definitions_in(child, inner)


@lru_cache(maxsize=2)
def definitions_of(file: str) -> dict[tuple[str, int], Any]:
    """None stands for two that cannot be told apart."""
    found: dict[tuple[str, int], Any] = {}
    for key, node in definitions_in(ast.parse(read(file))):
        found[key] = None if key in found else node
    return found


def outer_names(table: SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced())
    for inner in table.get_children():
        yield from outer_names(inner)


def maker_source(node: Any, parameters: list[str]) -> str:
    """Code for a function that takes what the definition uses from outside, and returns the definition."""
    if isinstance(node, ast.Lambda):
        return f"lambda {', '.join(parameters)}: {ast.unparse(node)}"
    maker: Any = ast.parse(f"def define({', '.join(parameters)}): return {node.name}").body[0]
    maker.body.insert(0, node)
    return ast.unparse(maker)


@lru_cache(maxsize=256)
def source_of(file: str, key: tuple[str, int]) -> tuple[Any, list[str]] | None:
    # What Python says of the file's code must not reach the test that is running.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        node = copy(definitions_of(file).get(key))
    if not node or any(isinstance(each, (ast.Global, ast.Nonlocal)) for each in ast.walk(node)):
        return None
    # The function at hand is the one that its decorators were given.
    if not isinstance(node, ast.ClassDef):
        node.decorator_list = []
    source = maker_source(node, [])
    names = sorted(set(outer_names(symtable(source, file, "exec"))))
    return (node, names) if len(source) <= LONGEST_SOURCE else None


def definition_of(value: Any) -> tuple[str, list[object]] | None:
    """A maker's source, and its arguments."""
    if type(value) is FunctionType:
        code = value.__code__
        key, cells = (code.co_name, code.co_firstlineno), dict(zip(code.co_freevars, value.__closure__ or ()))
        variables = value.__globals__
    elif issubclass(type(value), type):
        key, cells = (value.__qualname__, 0), {}
        variables = own_attributes(sys.modules.get(value.__module__))
    else:
        return None
    file = variables.get("__file__")
    # Python 3.8 cannot write code.
    found = file and place_of(file)[0] == "test" and hasattr(ast, "unparse") and source_of(file, key)
    if not found:
        return None
    node, names = found
    used = [name for name in names if name in cells or name in variables or name not in vars(builtins)]
    try:
        args = [cells[name].cell_contents if name in cells else variables[name] for name in used]
    except (KeyError, ValueError):
        return None
    return maker_source(node, used), args
