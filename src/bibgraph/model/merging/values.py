"""Single values of two records: when they say the same, and when one says it more fully."""

from typing import Any

from msgspec.structs import replace

from bibgraph.model.text import fold
from bibgraph.model.work import Event, Pages, Venue

_DATES = ("issued", "printed", "online")


def reconciled(field: str, own: Any, other: Any) -> Any | None:
    """The better record's value, with what the other's adds to it. None if the two disagree."""
    if own == other:
        return own
    if field in _DATES:
        return own if own.startswith(other) else other if other.startswith(own) else None
    if isinstance(own, Pages):
        return _pages(own, other)
    if isinstance(own, Venue):
        return _venue(own, other)
    if isinstance(own, Event):
        return _event(own, other)
    if field == "language":
        return own if own.partition("-")[0] == other.partition("-")[0] else None
    return own if isinstance(own, str) and fold(own) == fold(other) else None


def _pages(own: Pages, other: Pages) -> Pages | None:
    if not own.first or own.first != other.first:
        return None
    return own if other.last in (None, own.last) else None if own.last else other


def _venue(own: Venue, other: Venue) -> Venue | None:
    numbers, other_numbers = {*own.issns, *own.isbns}, {*other.issns, *other.isbns}
    names, other_names = ({fold(title) for title in (*v.titles, *v.short_titles)} for v in (own, other))
    if numbers.isdisjoint(other_numbers) and names.isdisjoint(other_names):
        return None
    if not numbers and other_numbers:
        return replace(other, titles=own.titles or other.titles)
    if numbers.isdisjoint(other_numbers) or own.kind != other.kind:
        return own
    issns, isbns = dict.fromkeys(own.issns + other.issns), dict.fromkeys(own.isbns + other.isbns)
    return replace(own, titles=own.titles or other.titles, issns=tuple(issns), isbns=tuple(isbns))


def _event(own: Event, other: Event) -> Event | None:
    if own.name and other.name and fold(own.name) != fold(other.name):
        return None
    return replace(own, **{name: getattr(other, name) for name in Event.__struct_fields__ if not getattr(own, name)})
