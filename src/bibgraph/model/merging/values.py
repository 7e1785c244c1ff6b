"""Single values of two records: when they say the same, and when one says it more fully."""

from typing import Any

from msgspec.structs import replace

from bibgraph.model.text import fold
from bibgraph.model.venue_names import can_stand_for, name_key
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
    names, other_names = ({name_key(title) for title in (*v.titles, *v.short_titles)} for v in (own, other))
    is_abbreviated = _is_abbreviated(own, other)
    is_named_alike = is_abbreviated or _is_abbreviated(other, own) or not names.isdisjoint(other_names)
    if numbers.isdisjoint(other_numbers) and not is_named_alike:
        return None
    if is_abbreviated:
        short_titles = dict.fromkeys((*other.short_titles, *own.short_titles, own.titles[0]))
        own = replace(own, titles=other.titles, short_titles=tuple(short_titles))
    if not numbers and (other_numbers or is_abbreviated):
        short_titles = dict.fromkeys(other.short_titles + own.short_titles)
        return replace(other, titles=own.titles or other.titles, short_titles=tuple(short_titles))
    if numbers.isdisjoint(other_numbers) or own.kind != other.kind:
        return own
    issns, isbns = dict.fromkeys(own.issns + other.issns), dict.fromkeys(own.isbns + other.isbns)
    return replace(own, titles=own.titles or other.titles, issns=tuple(issns), isbns=tuple(isbns))


def _is_abbreviated(own: Venue, other: Venue) -> bool:
    """Whether the name of `own` is a short form of the other's."""
    if not own.titles or not other.titles or len(own.titles[0]) >= len(other.titles[0]):
        return False
    name = own.titles[0]
    return fold(name) in map(fold, other.short_titles) or can_stand_for(name, other.titles[0])


def _event(own: Event, other: Event) -> Event | None:
    if own.name and other.name and fold(own.name) != fold(other.name):
        return None
    return replace(own, **{name: getattr(other, name) for name in Event.__struct_fields__ if not getattr(own, name)})
