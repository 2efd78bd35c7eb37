"""Hands the code of tests and of changed files to `rewrite`, however it is loaded."""

from __future__ import annotations

import importlib
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from .job import FOLDER, place_of, read

PYTEST_LOADER = "_pytest.assertion.rewrite"


def rewritten(file: str, tree: Any = None) -> CodeType | None:
    """None where the file is to run as it is. That includes one with an error, which Python then reports."""
    with suppress(Exception):
        role, path = place_of(file)
        if role in ("source", "test"):
            # Imported late, since most processes that a test starts need none of it.
            from .rewrite import compile_rewritten

            return compile_rewritten(tree or read(file), file, path, is_test=role == "test")
    return None


def hook_pytest(loader: Any) -> None:
    """pytest compiles test modules by itself. What we rewrite must neither come from its cache nor go there."""
    read_cache, write_cache = loader._read_pyc, loader._write_pyc

    def is_test(file: object) -> bool:
        return place_of(str(file))[0] == "test"

    def compile_module(tree: Any, file: str, *more: Any, **options: Any) -> Any:
        return (is_test(file) and rewritten(file, tree)) or compile(tree, file, *more, **options)

    loader._read_pyc = lambda file, *more: None if is_test(file) else read_cache(file, *more)
    loader._write_pyc = lambda state, code, *more: (
        is_test(code.co_filename) or write_cache(state, code, *more)
    )
    loader.compile = compile_module


def hook_imports() -> None:
    get_code = SourceFileLoader.get_code

    def get_rewritten_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        pytest_loader = sys.modules.get(PYTEST_LOADER)
        if hasattr(pytest_loader, "_read_pyc") and not hasattr(pytest_loader, "compile"):
            with suppress(AttributeError):
                hook_pytest(pytest_loader)
        return rewritten(loader.path) or get_code(loader, name)

    setattr(SourceFileLoader, "get_code", get_rewritten_code)  # noqa: B010


def replace_script(frame: FrameType, event: str, _argument: object) -> None:
    """No loader compiles a script. So as it is about to start, its rewritten code runs in its place."""
    if event != "call" or frame.f_globals.get("__name__") != "__main__":
        return
    sys.setprofile(None)
    code = rewritten(frame.f_code.co_filename)
    if code:
        sys.call_tracing(exec, (code, frame.f_globals))
        raise SystemExit


def load_hidden_module() -> None:
    """Runs the `sitecustomize` that ours hides, if there is one."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    own = sys.modules.pop("sitecustomize")
    try:
        with suppress(ImportError):
            importlib.import_module("sitecustomize")
    finally:
        sys.modules.setdefault("sitecustomize", own)


def start() -> None:
    hook_imports()
    load_hidden_module()
    script = getattr(sys, "argv", [""])[0]
    if script.endswith(".py") and place_of(script)[0] == "test":
        sys.setprofile(replace_script)
