"""Corrections of a work's funders and awards."""

from collections.abc import Sequence

from msgspec.structs import replace

from bibgraph.corrections.row import Correction, Unmatched
from bibgraph.model.merging.funding import award_key, same_funder, united_funding
from bibgraph.model.work import Funding, Organization

FIELDS = ("funder", "award")

Entries = tuple[Funding, ...]

_STEPS = ("clear", "set", "remove", "add")


def in_order(rows: Sequence[Correction]) -> list[Correction]:
    """Whole lists before single changes, and funders before their awards. Other rows keep their order."""
    return sorted(rows, key=lambda r: (_STEPS.index(r.action), FIELDS.index(r.field)) if r.field in FIELDS else (-1, 0))


def changed(entries: Entries, row: Correction) -> Entries:
    given: Entries = row.values["funding"]
    if row.action == "remove":
        return _without_funder(entries, given[0]) if row.field == "funder" else _without_award(entries, given[0])
    kept = entries
    if row.action != "add" and row.field == "funder":
        # A funder that stays keeps its awards, and takes the spelling and ids that the row gives.
        staying = tuple(entry for entry in entries if any(_same(entry.funder, other.funder) for other in given))
        kept, given = given, staying
    elif row.action != "add":
        kept = tuple(replace(entry, awards=()) for entry in entries if entry.funder)
    result = united_funding(kept, given)
    return entries if _facts(result) == _facts(entries) else result


def _facts(entries: Entries) -> set[object]:
    return {(entry.funder, award) for entry in entries for award in (None, *map(award_key, entry.awards))}


def _same(one: Organization | None, other: Organization | None) -> bool:
    return bool(one and other and same_funder(one, other))


def _without_funder(entries: Entries, unwanted: Funding) -> Entries:
    kept = tuple(entry for entry in entries if not _same(entry.funder, unwanted.funder))
    if kept == entries:
        listed = "; ".join(entry.funder.name for entry in entries if entry.funder and entry.funder.name)
        raise Unmatched(f"the work has no such funder; it has: {listed or 'none'}")
    return kept


def _without_award(entries: Entries, unwanted: Funding) -> Entries:
    key = award_key(unwanted.awards[0])
    kept = tuple(
        replace(entry, awards=tuple(award for award in entry.awards if award_key(award) != key))
        if not unwanted.funder or _same(entry.funder, unwanted.funder)
        else entry
        for entry in entries
    )
    if kept == entries:
        listed = "; ".join(award.number for entry in entries for award in entry.awards if award.number)
        raise Unmatched(f"the work has no such award; it has: {listed or 'none'}")
    return kept
