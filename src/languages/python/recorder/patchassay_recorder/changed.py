"""Which functions a patch changes: by their own lines, or by a constant that they use."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Union

from .job import CHANGED, TREE, read

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)


def lines_of(node: ast.stmt) -> set[int]:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return set(range(first, (node.end_lineno or first) + 1))


def statements_in(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Those outside any inner function, each with the names of the classes around it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield prefix, child
        if not isinstance(child, (*FUNCTIONS, ast.expr)):
            yield from statements_in(
                child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix
            )


def functions_in(node: ast.AST, outer: str = "") -> list[tuple[str, Function]]:
    found = statements_in(node, outer)
    return [(prefix + each.name, each) for prefix, each in found if isinstance(each, FUNCTIONS)]


def names_in(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {
        each.id if isinstance(each, ast.Name) else each.attr
        for each in ast.walk(node)
        if isinstance(each, (ast.Name, ast.Attribute)) and isinstance(each.ctx, context)
    }


def constants_in(module: ast.AST, lines: set[int]) -> set[str]:
    """The names that these lines assign outside functions, and those that are computed from them."""
    names: set[str] = set()
    for _, statement in statements_in(module):
        if isinstance(statement, ASSIGNMENTS) and (
            lines & lines_of(statement) or (names and names & names_in(statement, ast.Load))
        ):
            # Not a comprehension's variables, nor such as `__version__`.
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            assigned = (name for target in targets for name in names_in(target, ast.Store))
            names.update(name for name in assigned if not name.endswith("__"))
    return names


@lru_cache(maxsize=None)
def changed_constants() -> frozenset[str]:
    names: set[str] = set()
    for path, lines in CHANGED.items():
        with suppress(OSError, SyntaxError, ValueError):
            names |= constants_in(ast.parse(read(TREE + path)), set(lines))
    return frozenset(names)


def may_have_changed(path: str, source: bytes) -> bool:
    return path in CHANGED or any(name.encode() in source for name in changed_constants())


def holding(node: ast.AST, lines: set[int], outer: str = "") -> Iterator[tuple[str, Function]]:
    """The innermost function around each line."""
    for name, function in functions_in(node, outer):
        own = lines & lines_of(function)
        if own:
            yield from holding(function, own, f"{name}.")
        if own.difference(*(lines_of(inner) for _, inner in functions_in(function))):
            yield name, function


def changed_functions(module: ast.AST, path: str) -> dict[Function, str]:
    lines = set(CHANGED.get(path, []))
    functions = functions_in(module)
    constants = changed_constants()
    users = [each for each in functions if constants and constants & names_in(each[1], ast.Load)]
    found = [*users, *holding(module, lines)]
    # A constant that no function names is looked up by some other means, as the rules of a lexer are.
    if not found and constants_in(module, lines):
        found = functions
    return {function: name for name, function in found}
