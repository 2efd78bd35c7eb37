"""What to record, and whose code a file is."""

from __future__ import annotations

import json
import os
from functools import lru_cache

FOLDER = os.path.dirname(os.path.dirname(__file__))
with open(os.path.join(FOLDER, "job.json"), encoding="utf-8") as job_file:
    JOB = json.load(job_file)

TREE = os.path.join(os.path.realpath(JOB["tree"]), "")
REPORTS: str = JOB["reports"]
SOURCES = frozenset(JOB["sources"])
TESTS = frozenset(JOB["tests"])
WORKDIR: str = JOB["workdir"]
OWN_TESTS = frozenset(JOB["ownTests"])
CHANGED: dict[str, list[int]] = {path: lines for path, lines in JOB["changed"].items() if path in SOURCES}
LIMITS: dict[str, int] = JOB["limits"]
STANDARD_LIBRARY = os.path.join(os.path.dirname(os.path.realpath(os.__file__)), "")


def read(file: str) -> bytes:
    with open(file, "rb") as opened:
        return opened.read()


@lru_cache(maxsize=4096)
def place_of(file: str) -> tuple[str, str]:
    """Its role (`source`, `test`, `dependency` or `standard`) and, for the first two, its path in the tree."""
    real = os.path.realpath(file)
    _, is_installed, name = real.rpartition("-packages/")
    if is_installed and real[len(TREE) :] not in SOURCES:
        # An install that is not editable runs a copy.
        alike = (path for path in CHANGED if f"/{path}".endswith(f"/{name}"))
        original = next((path for path in alike if read(TREE + path) == read(real)), None)
        return ("source", original) if original else ("dependency", "")
    if real.startswith(STANDARD_LIBRARY):
        return "standard", ""
    if not real.startswith(TREE):
        return "dependency", ""
    path = real[len(TREE) :]
    return ("test" if path in TESTS else "source"), path
