"""What its corrections do to a work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from bibgraph.corrections import declared, funding, people
from bibgraph.corrections.row import Correction, Unmatched
from bibgraph.errors import InputError
from bibgraph.model.problem import Problem
from bibgraph.model.work import ROLES, Venue, Work

# Several rows that set one of these fields make the whole list.
_LISTS = {"affiliation": "affiliations", "funder": "funding", "award": "funding"}


def corrected(work: Work, corrections: Iterable[Correction], problems: list[Problem]) -> Work:
    """The work with its corrections, each of which becomes a source record. Those that do nothing are reported."""
    rows = sorted((row for row in corrections if row.action != "hide"), key=lambda row: row.sha256)
    if not rows:
        return work
    for row in funding.in_order(people.in_order(_each_field_once(_with_lists_joined(people.by_new_names(rows))))):
        try:
            changed = _changed(work, row)
        except Unmatched as cause:
            problems.append(row.problem("unmatched-correction", str(cause)))
            continue
        if changed == work and row.field:
            problems.append(row.problem("needless-correction", "the sources now say the same; the row can go"))
        else:
            work = replace(changed, records=(*changed.records, row.record()))
    return work


def _changed(work: Work, row: Correction) -> Work:
    if not row.field:
        return work
    if "declared" in row.values:
        return declared.changed(work, row)
    if row.author or row.field in ROLES:
        return replace(work, contributors=people.changed(work.contributors, row))
    if row.field in funding.FIELDS:
        return replace(work, funding=funding.changed(work.funding, row))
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
