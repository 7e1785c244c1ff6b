"""Several records of one work become one work."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from bibgraph.model.facets import access_of, is_open
from bibgraph.model.fields import MEMBERS, Field, values_of, with_values
from bibgraph.model.merge_organizations import united_funding, united_places, with_acronyms_spelt_out
from bibgraph.model.merge_people import paired, united_people
from bibgraph.model.text import fold
from bibgraph.model.venue_names import can_stand_for, name_key
from bibgraph.model.work import Event, Identifier, Pages, Venue, Work

_UNITED = (
    *("records", "other_titles", "degrees", "licences", "links", "updates", "relations"),
    *("topics", "keywords", "predictions", "profiles"),
)
_SPECIAL = {
    *_UNITED,
    *("identifiers", "retracted", "contributors", "authors_truncated", "institutions"),
    *("references", "cites", "funding", "values", "kind", "is_open", "open_status"),
}
_SINGLE = tuple(name for name in Work.__struct_fields__ if name not in _SPECIAL)


class PassedOver(NamedTuple):
    """A value that lost to a better record's. The two records are given by their places among those merged."""

    field: str
    value: Any
    loser: int
    winner: int


def best_first(works: Iterable[Work], ranks: Mapping[str, int]) -> list[Work]:
    """One-record works by their source's rank, then the newer, then the lower hash."""
    ordered = sorted(works, key=lambda work: (work.records[0].sha256, work.records[0].source, work.records[0].key))
    ordered.sort(key=lambda work: work.records[0].indexed or "", reverse=True)
    ordered.sort(key=lambda work: ranks[work.records[0].source])
    return ordered


def merge(works: Sequence[Work], passed_over: list[PassedOver], fields: Iterable[Field] = ()) -> Work:
    """Merge works that are in best_first order, and note the values that lost to a better record's."""
    if len(works) == 1:
        return works[0]
    values: dict[str, Any] = {
        name: _single(name, [getattr(work, name) for work in works], passed_over) for name in _SINGLE
    }
    values["kind"] = _single("kind", _stated_kinds(works), passed_over)
    # A source says "closed" when it knows of no open copy, so one record of an open copy outweighs it.
    has_open_copy = any(is_open(access_of(work)) for work in works)
    for name, closed in (("is_open", False), ("open_status", "closed")):
        stated = [getattr(work, name) for work in works]
        values[name] = _single(
            name, [None if has_open_copy and value == closed else value for value in stated], passed_over
        )
    for name in _UNITED:
        values[name] = tuple(dict.fromkeys(chain.from_iterable(getattr(work, name) for work in works)))
    values["identifiers"] = tuple(sorted({found for work in works for found in work.identifiers}))
    values["retracted"] = any(work.retracted for work in works)
    values["subtitle"] = _unless_in_title(values["subtitle"], values["title"], works)
    for name in ("venue", "series"):
        # Some sources give a repository's name as the venue. Drop it if it is the provider.
        if values[name] and values[name].titles[:1] == (values["provider"],):
            values[name] = None
    funding, institutions = works[0].funding, works[0].institutions
    for work in works[1:]:
        funding = united_funding(with_acronyms_spelt_out(funding, work.funding), work.funding)
        institutions, _ = united_places(institutions, work.institutions)
    merged = Work(**values, funding=funding, institutions=institutions)
    for field in fields:
        if field.name not in MEMBERS:
            merged = with_values(merged, field, _declared(field, works, passed_over))
    return _with_citations(_with_people(merged, works, passed_over), works, passed_over)


def _single(field: str, given: Sequence[Any], passed_over: list[PassedOver]) -> Any:
    """`given` has each record's value, best first. The first wins, and a later one can only make it more exact."""
    best, winner = None, 0
    for place, value in enumerate(given):
        if best is None:
            best, winner = value, place
        elif value is not None:
            if (agreed := reconciled(field, best, value)) is None:
                passed_over.append(PassedOver(field, value, place, winner))
            else:
                best = agreed
    return best


def _stated_kinds(works: Sequence[Work]) -> list[str | None]:
    """A kind that was only guessed, as from a column of journals, counts where no record states one."""
    stated = [work.kind if work.records[0].type else None for work in works]
    return stated if set(stated) - {None, "other"} else [work.kind for work in works]


def _declared(field: Field, works: Sequence[Work], passed_over: list[PassedOver]) -> Iterable[str]:
    given = [values_of(work, field) for work in works]
    if field.many:
        return chain.from_iterable(given)
    return filter(None, [_single(field.name, [next(iter(texts), None) for texts in given], passed_over)])


def _unless_in_title(subtitle: str | None, title: str | None, works: Sequence[Work]) -> str | None:
    """One source's subtitle can be the end of a better source's title."""
    own = any(work.title == title and work.subtitle == subtitle for work in works)
    return None if subtitle and title and not own and fold(title).endswith(fold(subtitle)) else subtitle


def _with_people(merged: Work, works: Sequence[Work], passed_over: list[PassedOver]) -> Work:
    winner = next((place for place, work in enumerate(works) if work.contributors), 0)
    people, is_cut_short = works[winner].contributors, works[winner].authors_truncated
    for place, work in enumerate(works[winner + 1 :], winner + 1):
        before = sum(person.role == "author" for person in people)
        people, some_lost = united_people(people, work.contributors, is_cut_short=is_cut_short)
        if sum(person.role == "author" for person in people) > before:
            is_cut_short = work.authors_truncated
        if some_lost:
            kept = set(paired(people, work.contributors).values())
            lost = tuple(person for at, person in enumerate(work.contributors) if at not in kept)
            passed_over.append(PassedOver("contributors", lost, place, winner))
    return replace(merged, contributors=people, authors_truncated=is_cut_short)


def _with_citations(merged: Work, works: Sequence[Work], passed_over: list[PassedOver]) -> Work:
    """One reference list, since its order is a fact, and the citation links of every record."""
    longest = max(len(work.references) for work in works)
    # A list of less than half the length of another is a fragment.
    winner = next(place for place, work in enumerate(works) if 2 * len(work.references) >= longest)
    references = works[winner].references
    listed = {reference.doi for reference in references}
    cites: list[Identifier] = []
    for place, work in enumerate(works):
        cites += work.cites
        cites += [Identifier("doi", item.doi) for item in work.references if item.doi and item.doi not in listed]
        if work.references and work.references != references:
            passed_over.append(PassedOver("references", work.references, place, winner))
    return replace(merged, references=references, cites=tuple(dict.fromkeys(cites)))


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
