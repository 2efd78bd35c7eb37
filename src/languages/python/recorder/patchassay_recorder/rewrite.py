"""Puts calls of `hooks` into code. Each line keeps its number, and each expression its order of evaluation."""

from __future__ import annotations

import ast
import builtins
import warnings
from types import CodeType
from typing import Any

from . import hooks
from .callees import CONSUMERS
from .changed import Function, changed_functions, may_have_changed

HOOKS = "__patchassay__"
PLAIN_BUILTINS = frozenset(vars(builtins)) - CONSUMERS["builtins"] - {"open"}
TEST_STARTS = ("test", "setUp", "asyncSetUp", "tearDown", "asyncTearDown")
# An annotation may be kept as text, and a pattern holds no calls.
UNTOUCHED_FIELDS = frozenset({"annotation", "returns", "pattern", "type_params", "ctx"})
LITERALS = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp)


def hook(name: str, at: ast.AST, *args: ast.expr) -> ast.expr:
    module = ast.copy_location(ast.Name(HOOKS, ast.Load()), at)
    function = ast.copy_location(ast.Attribute(module, name, ast.Load()), at)
    return ast.copy_location(ast.Call(function, list(args), []), at)


def around(name: str, value: ast.expr) -> ast.expr:
    return value if isinstance(value, LITERALS) else hook(name, value, value)


def start_with(function: Function, name: str, texts: list[str], variables: list[ast.arg]) -> None:
    args = [*map(ast.Constant, texts), *(ast.Name(each.arg, ast.Load()) for each in variables)]
    at = ast.Pass(lineno=function.lineno, col_offset=0, end_lineno=function.lineno, end_col_offset=0)
    statement = ast.fix_missing_locations(ast.copy_location(ast.Expr(hook(name, at, *args)), at))
    function.body.insert(int(ast.get_docstring(function, clean=False) is not None), statement)


def is_from_pytest(node: ast.AST) -> bool:
    """What pytest adds to explain a failed assertion is most of a module, and uses no project."""
    if isinstance(node, ast.Assign):
        return getattr(node.targets[0], "id", "").startswith("@py_format")
    owner = getattr(node.func, "value", None) if isinstance(node, ast.Call) else None
    return getattr(owner, "id", "") in ("@pytest_ar", "@py_builtins")


def needs_no_hook(callee: ast.expr) -> bool:
    if isinstance(callee, ast.Attribute):
        return callee.attr.startswith("assert") and not callee.attr.startswith(
            ("assertRaises", "assert_raises")
        )
    return isinstance(callee, ast.Name) and callee.id in PLAIN_BUILTINS


def add_hooks(node: ast.AST) -> None:
    if isinstance(node, ast.Call):
        node.func = node.func if needs_no_hook(node.func) else around("callee", node.func)
    elif isinstance(node, (ast.Attribute, ast.Subscript)):
        node.value = around("subject", node.value)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Div, ast.Mod)):
        node.left = around("subject", node.left)
    elif isinstance(node, ast.Compare) and isinstance(node.ops[-1], (ast.In, ast.NotIn)):
        node.comparators[-1] = around("subject", node.comparators[-1])
    elif isinstance(node, (ast.For, ast.comprehension)) and not getattr(node, "is_async", False):
        node.iter = around("iterated", node.iter)
    elif isinstance(node, (ast.With, ast.AsyncWith)):
        for item in node.items:
            item.context_expr = around("entered", item.context_expr)
    elif isinstance(node, ast.Await):
        node.value = around("awaited", node.value)
    elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        node.decorator_list = [around("callee", each) for each in node.decorator_list]
        if node.name.startswith(TEST_STARTS):
            start_with(node, "begin", [node.name], node.args.args[:1])


def rewrite_test(node: Any) -> None:
    if isinstance(node, list):
        for each in node:
            rewrite_test(each)
        for index in reversed([at for at, each in enumerate(node) if isinstance(each, ast.Delete)]):
            node.insert(index + 1, ast.copy_location(ast.Expr(hook("release", node[index])), node[index]))
    elif (
        isinstance(node, ast.AST)
        and not isinstance(node, (ast.Name, ast.Constant))
        and not is_from_pytest(node)
    ):
        for field in node._fields:
            if field not in UNTOUCHED_FIELDS:
                rewrite_test(getattr(node, field, None))
        add_hooks(node)


def rewrite_source(module: ast.AST, path: str) -> None:
    for function, name in changed_functions(module, path).items():
        listed = function.args
        parameters = [*listed.posonlyargs, *listed.args, listed.vararg, *listed.kwonlyargs, listed.kwarg]
        start_with(function, "reach", [path, name], [each for each in parameters if each])


def compile_rewritten(source: bytes | ast.Module, file: str, path: str, is_test: bool) -> CodeType | None:
    with warnings.catch_warnings():
        # A cached module gives no warnings, and a project's settings may make them errors.
        warnings.simplefilter("ignore")
        if not is_test and isinstance(source, bytes) and not may_have_changed(path, source):
            return None
        module = ast.parse(source, file) if isinstance(source, bytes) else source
        setattr(builtins, HOOKS, hooks)
        if is_test:
            rewrite_test(module)
        else:
            rewrite_source(module, path)
        return compile(module, file, "exec", dont_inherit=True)
