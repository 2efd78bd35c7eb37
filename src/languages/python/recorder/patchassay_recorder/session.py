"""The test that is running, and its steps."""

from __future__ import annotations

import atexit
import os
from _thread import get_ident
from contextlib import suppress
from itertools import chain, islice
from os import environ
from types import FrameType

from .job import place_of
from .objects import release
from .report import Report
from .seen import DEEPEST_TEXT, texts_in
from .steps import Step

# A loop in a test soon runs at full speed.
MOST_USES_OF_A_SITE = 200
MOST_WAITING_STEPS = 400
MOST_REACHES = 500
MOST_FUNCTIONS = 32
MOST_TEXTS = 32


class Session:
    def __init__(self) -> None:
        # Other threads' calls are no steps, though what they reach counts for the step that waits for them.
        self.thread = get_ident()
        self.report = Report()
        self.name: str | None = None
        self.number = 0
        self.is_in_body = False
        self.pytest_phase: str | None = None
        self.steps: list[Step] = []
        self.running: list[Step] = []
        self.site_uses: dict[tuple[int, int], int] = {}

    def is_open(self, frame: FrameType) -> bool:
        """Whether what this frame does next is a step. Within a step that cannot be taken again, it is."""
        if (self.running and self.running[-1].is_storable) or get_ident() != self.thread:
            return False
        site = id(frame.f_code), frame.f_lasti
        uses = self.site_uses[site] = self.site_uses.get(site, 0) + 1
        return uses <= MOST_USES_OF_A_SITE

    def flush(self) -> None:
        steps, self.steps = self.steps, []
        with suppress(Exception):
            self.report.add_test(self.name, steps)

    def begin(self, name: str | None) -> None:
        self.flush()
        self.name = name
        self.number += 1
        self.running.clear()
        self.site_uses.clear()
        release()

    def follow_pytest(self) -> bool:
        """Whether pytest is telling which test runs."""
        phase = environ.get("PYTEST_CURRENT_TEST")
        if phase and phase != self.pytest_phase:
            self.pytest_phase = phase
            # Before version 4, pytest names a class's instance here, and not in its report.
            name, _, part = phase.replace("::()::", "::").rpartition(" ")
            self.is_in_body = part == "(call)"
            if name != self.name or part == "(teardown)":
                self.begin(name)
        return self.pytest_phase is not None

    def place(self, step: Step, frame: FrameType) -> None:
        self.follow_pytest()
        step.test, step.is_in_body = self.number, self.is_in_body
        step.at = {"file": place_of(frame.f_code.co_filename)[1], "line": frame.f_lineno or 1}

    def add(self, step: Step) -> None:
        if step.test == self.number:
            self.steps.append(step)
        if len(self.steps) >= MOST_WAITING_STEPS:
            self.flush()

    def reach(self, step: Step, function: tuple[str, str], args: tuple[object, ...]) -> None:
        if function in step.reached or len(step.reached) < MOST_FUNCTIONS:
            texts = step.reached.setdefault(function, {})
            # Whole arguments first, so that a table of settings does not crowd them out.
            found = chain(texts_in(args, DEEPEST_TEXT - 1), texts_in(args))
            for text in islice(found, 2 * MOST_TEXTS if len(texts) < MOST_TEXTS else 0):
                if len(texts) < MOST_TEXTS:
                    texts[text] = None

    def continue_in_child(self) -> None:
        """The parent writes what was waiting."""
        self.steps, self.running, self.report = [], [], Report()


session = Session()
atexit.register(session.flush)
os.register_at_fork(after_in_child=session.continue_in_child)
