"""Choosing one value where the records give several: the commonest, or the end of a chain of links."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeVar

Value = TypeVar("Value", str, tuple[str, ...])


def commonest(votes: Counter[Value]) -> Value | None:
    """A tie goes to the lowest value, so that the order of the records does not show."""
    return min(votes, key=lambda value: (-votes[value], value), default=None)


def commonest_names(database: sqlite3.Connection, mentions: str) -> Iterator[tuple[str, str | None]]:
    """Each person's address and name. `mentions` is a query that gives `who` and `name` for each mention of one.

    A tie goes to a name that is not turned round with a comma, and then to the longest.
    """
    rows = database.execute(
        f"""SELECT who, name FROM ({mentions}) GROUP BY who, name
        ORDER BY who, name ISNULL, count(*) DESC, instr(name, ',') > 0, length(name) DESC, name"""
    )
    return (next(same) for _, same in groupby(rows, key=lambda row: row[0]))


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
