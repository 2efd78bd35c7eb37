"""Shipping prices, from each seller's own formula."""

from __future__ import annotations

import math

FUNCTIONS = {"min": min, "max": max, "round": round, "ceil": math.ceil}
SAMPLE_ORDER = {"weight": 1.5, "items": 2, "total": 30.0}
MAX_LENGTH = 300


class FormulaError(ValueError):
    """The formula gives no price."""


def check_formula(formula: str) -> str | None:
    """What is wrong with a formula, in words for the seller, or None if it can be saved."""
    if len(formula) > MAX_LENGTH:
        return "The formula is too long."
    try:
        price = eval(formula, {**FUNCTIONS, **SAMPLE_ORDER})
    except Exception as error:
        return f"The formula does not work: {error}"
    if not isinstance(price, (int, float)):
        return "The formula must give a number."
    return None


def quote(formula: str, weight: float, items: int, total: float) -> float:
    """The shipping price of an order, to the cent. It is never negative."""
    order = {"weight": weight, "items": items, "total": total}
    try:
        price = float(eval(formula, {**FUNCTIONS, **order}))
    except Exception as error:
        raise FormulaError(str(error)) from error
    return round(max(price, 0.0), 2)
