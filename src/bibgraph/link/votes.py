"""Choosing among the values that records give for one thing."""

from collections import Counter


def commonest(votes: Counter[str]) -> str | None:
    """A tie goes to the lowest value, so that the order of the records does not show."""
    return min(votes, key=lambda value: (-votes[value], value), default=None)
