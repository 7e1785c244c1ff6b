"""What its corrections do to a work. Those of its contributors are in people.py."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from bibgraph.corrections import people
from bibgraph.corrections.row import CLAIMS, TIES, Correction, Unmatched
from bibgraph.errors import InputError
from bibgraph.model.fields import values_of, with_values
from bibgraph.model.merge_organizations import award_key, same_funder, united_funding
from bibgraph.model.problem import Problem
from bibgraph.model.text import fold
from bibgraph.model.work import ROLES, Funding, Organization, Venue, Work

# Several rows that set one of these fields make the whole list.
_LISTS = {"affiliation": "affiliations", "funder": "funding", "award": "funding"}


def corrected(work: Work, corrections: Sequence[Correction], problems: list[Problem]) -> Work:
    """The work with its corrections, each of which becomes a source record. Those that do nothing are reported."""
    rows = sorted(
        (row for row in corrections if row.action not in ("hide", *CLAIMS, *TIES)), key=lambda row: row.sha256
    )
    if not corrections:
        return work
    for row in _funding_in_order(people.in_order(_each_field_once(_with_lists_joined(people.by_new_names(rows))))):
        try:
            changed = _changed(work, row)
        except Unmatched as cause:
            problems.append(row.problem("unmatched-correction", str(cause)))
            continue
        if changed == work and row.field:
            problems.append(row.problem("needless-correction", "the sources now say the same; the row can go"))
        else:
            work = replace(changed, records=(*changed.records, row.record()))
    for row in sorted(people.by_new_names(corrections), key=lambda row: row.sha256):
        if row.action == "reject" and (rest := people.without_ids(work.contributors, row)) != work.contributors:
            work = replace(work, contributors=rest, records=tuple(dict.fromkeys((*work.records, row.record()))))
    return work


def _changed(work: Work, row: Correction) -> Work:
    if not row.field:
        return work
    if "declared" in row.values:
        return _with_own_field(work, row)
    if row.author or row.field in ROLES:
        return replace(work, contributors=people.changed(work.contributors, row))
    if row.field in _FUNDING_FIELDS:
        return replace(work, funding=_changed_funding(work.funding, row))
    return _with_values(work, row.values)


def _with_lists_joined(rows: Sequence[Correction]) -> Iterator[Correction]:
    lists = defaultdict(list)
    for row in rows:
        if _sets_a_list(row):
            lists[row.field, people.name_key(row.author)].append(row)
    for row in rows:
        if not _sets_a_list(row):
            yield row
        elif same := lists.pop((row.field, people.name_key(row.author)), None):
            items = tuple(item for other in same for item in other.values[_LISTS[row.field]])
            text = "; ".join(filter(None, (other.text for other in same)))
            yield replace(row, text=text, values=row.values | {_LISTS[row.field]: items})


def _sets_a_list(row: Correction) -> bool:
    return row.field in _LISTS and row.action in ("set", "clear")


def _each_field_once(rows: Iterable[Correction]) -> list[Correction]:
    settled: dict[tuple[str, str], Correction] = {}
    kept = []
    for row in rows:
        is_single = row.action in ("set", "clear")
        other = settled.setdefault((row.field, people.name_key(row.author)), row) if is_single else row
        if other is row:
            kept.append(row)
        elif other.values != row.values:
            raise InputError(
                f"{row.place}: line {other.place.line} gives this field another value; keep one of the two"
            )
    return kept


def _with_values(work: Work, values: dict[str, Any]) -> Work:
    if venue := values.get("venue"):
        return _with_venue(work, venue)
    in_force = {licence.in_force for licence in work.licences} - {None}
    if values.get("licences") and in_force == {values["licences"][0].in_force}:
        return work
    # A plain yes leaves the kind of open access as it is.
    if values.get("is_open") and not values["open_status"] and work.is_open:
        return work
    return replace(work, **values)


def _with_venue(work: Work, venue: Venue) -> Work:
    """The old venue goes whole. With its ISSNs or ISBNs, the work would stay in it."""
    if work.venue and work.venue.titles[:1] == venue.titles and set(venue.issns) <= set(work.venue.issns):
        return work
    if not venue.issns:
        kind = work.venue.kind if work.venue else "journal" if work.kind == "journal-article" else venue.kind
        venue = replace(venue, kind=kind)
    return replace(work, venue=venue)


def _with_own_field(work: Work, row: Correction) -> Work:
    field, texts = row.values["declared"], row.values["texts"]
    had = values_of(work, field)
    if row.action == "add":
        return with_values(work, field, (*had, *(text for text in texts if fold(text) not in map(fold, had))))
    if row.action == "remove":
        kept = [text for text in had if fold(text) not in map(fold, texts)]
        if len(kept) == len(had):
            raise Unmatched(f"the work does not have this {field.name}; it has: {'; '.join(had) or 'none'}")
        return with_values(work, field, kept)
    return with_values(work, field, texts)


_FUNDING_FIELDS = ("funder", "award")

Entries = tuple[Funding, ...]

_FUNDING_STEPS = ("clear", "set", "remove", "add")


def _funding_in_order(rows: Sequence[Correction]) -> list[Correction]:
    """Whole lists before single changes, and funders before their awards. Other rows keep their order."""
    return sorted(
        rows,
        key=lambda r: (
            (_FUNDING_STEPS.index(r.action), _FUNDING_FIELDS.index(r.field)) if r.field in _FUNDING_FIELDS else (-1, 0)
        ),
    )


def _changed_funding(entries: Entries, row: Correction) -> Entries:
    given: Entries = row.values["funding"]
    if row.action == "remove":
        return _without_funder(entries, given[0]) if row.field == "funder" else _without_award(entries, given[0])
    kept = entries
    if row.action != "add" and row.field == "funder":
        # A funder that stays keeps its awards, and takes the spelling and ids that the row gives.
        staying = tuple(
            entry for entry in entries if any(_is_same_funder(entry.funder, other.funder) for other in given)
        )
        kept, given = given, staying
    elif row.action != "add":
        kept = tuple(replace(entry, awards=()) for entry in entries if entry.funder)
    result = united_funding(kept, given)
    return entries if _funders_and_awards(result) == _funders_and_awards(entries) else result


def _funders_and_awards(entries: Entries) -> set[object]:
    return {(entry.funder, award) for entry in entries for award in (None, *map(award_key, entry.awards))}


def _is_same_funder(one: Organization | None, other: Organization | None) -> bool:
    return bool(one and other and same_funder(one, other))


def _without_funder(entries: Entries, unwanted: Funding) -> Entries:
    kept = tuple(entry for entry in entries if not _is_same_funder(entry.funder, unwanted.funder))
    if kept == entries:
        listed = "; ".join(entry.funder.name for entry in entries if entry.funder and entry.funder.name)
        raise Unmatched(f"the work has no such funder; it has: {listed or 'none'}")
    return kept


def _without_award(entries: Entries, unwanted: Funding) -> Entries:
    key = award_key(unwanted.awards[0])
    kept = tuple(
        replace(entry, awards=tuple(award for award in entry.awards if award_key(award) != key))
        if not unwanted.funder or _is_same_funder(entry.funder, unwanted.funder)
        else entry
        for entry in entries
    )
    if kept == entries:
        listed = "; ".join(award.number for entry in entries for award in entry.awards if award.number)
        raise Unmatched(f"the work has no such award; it has: {listed or 'none'}")
    return kept
