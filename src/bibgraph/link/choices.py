"""Choosing one value where the records give several: the commonest, or the end of a chain of links."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple


def commonest(votes: Counter[str]) -> str | None:
    """A tie goes to the lowest value, so that the order of the records does not show."""
    return min(votes, key=lambda value: (-votes[value], value), default=None)


class Step(NamedTuple):
    target: str
    method: str


def end_of(address: str, step_from: Callable[[str], Step | None]) -> str:
    """The node that stands for the thing with this address."""
    path: dict[str, Step] = {}
    while address not in path and (step := step_from(address)):
        path[address], address = step, step.target
    if address not in path:
        return address
    # A circle: authorities.csv leads from A to B, and the records from B to A. The file wins, so B is the end.
    circle = list(path)[list(path).index(address) :]
    return min(circle, key=lambda found: (path[found].method == "authority", found))
