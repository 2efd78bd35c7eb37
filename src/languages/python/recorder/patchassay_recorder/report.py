"""Picks the steps of each recording, and writes it."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import accumulate
from json import JSONEncoder

# Bound now, since a test may replace them.
from os import close, getpid, mkdir, urandom, write
from os import open as open_file
from os.path import normpath

from .job import LIMITS, OWN_TESTS, REPORTS, WORKDIR
from .steps import Made, Step

MOST_LATER_STEPS = 12


def needed_by(step: Step, test: int) -> set[Step]:
    """The step, those that gave its objects, and those that changed them before it."""
    needed, waiting = {step}, [step]
    while waiting and len(needed) <= LIMITS["steps"]:
        for made in waiting.pop().uses:
            earlier = {made.origin, *(each for each in made.changes_for(test) if each.order < step.order)}
            waiting.extend(earlier - needed)
            needed |= earlier
    return needed


def with_later_steps(main: Step, later: list[Step]) -> set[Step]:
    """Adds the steps that use what it gave, or what it was given, since its effect may show only there."""
    chosen = needed_by(main, main.test)
    shared: set[Made] = {owner for made in main.uses for owner in made.with_owners()}
    following = {main}
    for step in later:
        used = [owner for made in step.uses for owner in made.with_owners()]
        if not any(made.origin in following for made in used):
            if shared.isdisjoint(used):
                continue
            if step.reached:
                # From here on, these objects show the effect of another input.
                shared.clear()
                continue
        more = chosen | needed_by(step, main.test)
        if step.is_storable and len(more) <= LIMITS["steps"]:
            chosen = more
            following.add(step)
        if len(following) > MOST_LATER_STEPS:
            break
    return chosen


class Report:
    """One process's file."""

    def __init__(self) -> None:
        self.file = f"{REPORTS}/{getpid()}-{urandom(4).hex()}.jsonl"
        self.written: set[int] = set()
        self.count = 0
        self.size = 0

    def has_room(self, is_own: bool, size: int = 0) -> bool:
        # Half is kept for the patch's own tests, which may run last.
        if is_own:
            return self.size + size <= LIMITS["reportBytes"]
        return self.count < LIMITS["recordings"] and self.size + size <= LIMITS["reportBytes"] // 2

    def add_test(self, name: str | None, steps: list[Step]) -> None:
        is_own_test = normpath(f"{WORKDIR}/{name}".partition("::")[0]) in OWN_TESTS
        for index, step in enumerate(steps):
            is_own = is_own_test or (step.at or {}).get("file") in OWN_TESTS
            if step.reached and self.has_room(is_own):
                chosen = with_later_steps(step, steps[index + 1 :])
                if len(chosen) <= LIMITS["steps"]:
                    self.add(name, sorted(chosen, key=lambda each: each.order), is_own)

    def add(self, name: str | None, steps: list[Step], is_own: bool) -> None:
        encode = JSONEncoder(default=steps.index, separators=(",", ":")).encode
        key = hash((is_own, encode([step.use for step in steps])))
        if key in self.written:
            return
        recorded = [
            {
                **step.use,
                **({"at": step.at} if step.at else {}),
                **step.outcome,
                "reached": [
                    {"file": file, "name": function, "texts": list(texts)}
                    for (file, function), texts in step.reached.items()
                ],
            }
            for step in steps
        ]
        line = f"{encode({**({'test': name} if name else {}), 'steps': recorded})}\n".encode()
        if self.has_room(is_own, len(line)):
            self.written.add(key)
            self.count += not is_own
            self.size += len(line)
            self.append(line)

    def append(self, line: bytes) -> None:
        if self.size == len(line):
            for folder in accumulate(REPORTS.split("/"), "{}/{}".format):
                with suppress(OSError):
                    mkdir(folder)
        # Not kept open, since a test may count or close descriptors.
        descriptor = open_file(self.file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        try:
            while line:
                line = line[write(descriptor, line) :]
        finally:
            close(descriptor)
