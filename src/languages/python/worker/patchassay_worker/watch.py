"""Watchers see, from inside the worker, effects that no result shows."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any


class Watcher:
    """`watchers/NAME.py` has a `start(options)` that returns one. It is called before the probe is loaded."""

    def loaded(self) -> None:
        """The probe has been loaded, and no input has run yet."""

    def before(self) -> None:
        """An input is about to run."""

    def after(self) -> Any:
        """What the input did, or None. It must undo that, so that the next input starts clean."""


def start_watchers(wanted: dict[str, Any]) -> dict[str, Watcher]:
    modules = {name: f"{__package__}.watchers.{name.replace('-', '_')}" for name in wanted}
    return {
        name: importlib.import_module(module).start(wanted[name])
        for name, module in modules.items()
        if importlib.util.find_spec(module)
    }
