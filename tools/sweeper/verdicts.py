"""Decides whether a fused run has stock's thermo output."""

import math

from .trials import Rows

# A difference may be this many times the largest one between stock and its twins.
SPREAD = 6.0


def distance(a: float, b: float) -> float:
    if a == b or (math.isnan(a) and math.isnan(b)):
        return 0.0
    return abs(a - b) if math.isfinite(a - b) else math.inf


def disagreement(ours: Rows, stock: Rows, tolerance: float, twins: list[Rows]) -> str:
    """The first value that is too far from stock's, in words, or nothing.

    `tolerance` is a part of the largest value in a column. Where sums cancel, rounding grows, or
    there is noise, only stock runs that were disturbed as much can tell what is to be expected.
    """
    if len(ours) != len(stock) and all(len(twin) == len(stock) for twin in twins):
        return f"there are {len(ours)} lines of thermo output, against {len(stock)}"
    sizes: dict[str, float] = {}
    for row in stock:
        for name, value in row.items():
            sizes[name] = max(sizes.get(name, 0.0), abs(value) if math.isfinite(value) else 0.0)

    spreads = dict.fromkeys(sizes, 0.0)
    for number, (mine, theirs) in enumerate(zip(ours, stock, strict=False)):
        for name, value in theirs.items():
            others = [twin[number].get(name, value) for twin in twins if number < len(twin)]
            spreads[name] = max([spreads[name], *(distance(other, value) for other in others)])
            found = mine.get(name, math.inf)
            if distance(found, value) > tolerance * sizes[name] + SPREAD * spreads[name]:
                return f"{name} on line {number + 1} is {found:.12g} against {value:.12g}"
    return ""
