"""Steps, and the objects that link them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from .job import LIMITS
from .names import Value

ORDER = count()


class Step:
    """In its values, a `result` holds the step itself. It gets a number when a recording is written."""

    def __init__(self, use: dict[str, Any], uses: list[Made], is_storable: bool = True) -> None:
        # The fields of a `CallStep`.
        self.use = use
        self.uses = uses
        self.is_storable: bool = is_storable and all(each.origin.is_storable for each in uses)
        self.depth: int = 1 + max((each.origin.depth for each in uses), default=0)
        self.order = next(ORDER)
        # The number of the test that took it, and whether the test's own body did, as opposed to a fixture.
        self.test = 0
        self.is_in_body = False
        self.at: dict[str, Any] | None = None
        self.outcome: dict[str, Any] = {}
        self.reached: dict[tuple[str, str], dict[str, None]] = {}
        self.reach_count = 0


class Made:
    """An object that a step gave. It does not hold the object."""

    def __init__(self, origin: Step, owner: Made | None = None) -> None:
        self.origin = origin
        # What changes when this changes, as an environment does with its table of filters.
        self.owner = owner
        self.changes: list[Step] = []

    def value(self) -> Value:
        return {"kind": "result", "step": self.origin}

    def with_owners(self) -> Iterator[Made]:
        made: Made | None = self
        while made:
            yield made
            made = made.owner

    def changes_for(self, test: int) -> list[Step]:
        """Those of that test, and those that set the object up. Tests should not depend on each other."""
        return [
            step
            for step in self.changes
            if step.test == test or (step.test == self.origin.test and not step.is_in_body)
        ]

    def add_change(self, step: Step) -> None:
        # One past the limit is enough to tell that no recording can hold them.
        self.changes = [*self.changes_for(step.test), step][: LIMITS["steps"] + 1]


def part_of(made: Made, use: dict[str, Any]) -> Made:
    """What a step that the test did not take by itself gets from an object."""
    step = Step({"target": made.value(), **use}, [made])
    step.test = made.origin.test
    return Made(step, made)
