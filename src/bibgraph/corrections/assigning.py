"""Finding the works and people that corrections are about, once every record is read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Protocol

from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPeople, with_all_names
from bibgraph.corrections.row import TIES, Correction
from bibgraph.corrections.safeguards import Safeguards
from bibgraph.errors import InputError
from bibgraph.model.identity import short_name, strength
from bibgraph.model.problem import Problem
from bibgraph.model.work import Work


class GroupedRecords(Protocol):
    """The records of a build, grouped into works."""

    corrections: Mapping[str, Sequence[Correction]]  # by identity
    hidden: HiddenPeople  # in every work

    def find(self, identity: str) -> str | None: ...
    def move(self, moves: Iterable[tuple[str, str]]) -> None: ...
    def remove(self, identity: str) -> int: ...
    def records(self, identity: str | None = None) -> Iterator[Work]: ...


MergeDuplicates = Callable[[Set[tuple[str, str]]], Mapping[str, str]]
"""Takes the pairs of works to keep apart, and gives the work that each merged one went to."""


def assign_corrections(
    corrections: Sequence[Correction],
    collection: GroupedRecords,
    strict: bool,
    merge_duplicates: MergeDuplicates,
    find: Callable[[str], str | None],
    safeguards: Safeguards,
) -> tuple[int, list[Problem]]:
    """Merge and exclude works, and hand the other rows to theirs. Gives the records excluded, and the idle rows.

    `find` is as GroupedRecords.find, and also knows the identities that works once had.
    """
    problems: list[Problem] = []

    def unmatched(row: Correction, cause: str) -> None:
        if strict and row.action in ("exclude", "hide"):
            raise InputError(
                f"{row.place}: nothing was published, because the build is strict and {cause}, "
                f"so there is nothing to {row.action}; mend or remove the row"
            )
        problems.append(row.problem("unmatched-correction", f"{cause}; the row does nothing"))

    def found(row: Correction, identity: str) -> str | None:
        if not (work := find(identity)):
            unmatched(row, f"no single work here is {identity}")
        return work

    kept = []
    for row in sorted((row for row in corrections if row.action == "merge"), key=lambda row: row.sha256):
        one, other = found(row, row.work), found(row, row.text)
        if one and one == other:
            problems.append(row.problem("needless-correction", "these are one work already; the row can go"))
        elif one and other:
            # The row's own work keeps its IRI, unless the other has a stronger kind of id.
            stays, goes = sorted((one, other), key=lambda identity: strength(identity)[0])
            collection.move([(goes, stays)])
            kept.append(row)
    # Duplicates are sought after the declared merges, so that the two together cannot join two DOIs.
    separate = set()
    for row in (row for row in corrections if row.action == "separate"):
        one, other = found(row, row.work), row.text and found(row, row.text)
        if one and one == other:
            message = "these are one work by a shared identifier or a merge row, which separate does not undo"
            problems.append(row.problem("unmatched-correction", message))
        elif one and other is not None:
            separate.add((one, other))
    moves = merge_duplicates(separate)
    by_work, lost = defaultdict(list), []
    for row in [*kept, *(row for row in corrections if row.action not in ("merge", "separate") and row.work)]:
        if not (work := found(row, row.work)):
            lost.append(row)
        elif row.action not in TIES or not row.text:
            by_work[work].append(row)
        elif (other := found(row, row.text)) == work:
            unmatched(row, "these are one work, and not two versions")
        elif other:
            by_work[work].append(replace(row, text=other))
    collection.corrections = by_work
    collection.hidden = with_all_names([row for row in corrections if not row.work], collection.records)
    safeguards.check_works(collection.records, collection.find, by_work, lost)
    for row in safeguards.check_people(collection.records, by_work, collection.hidden):
        unmatched(row, "the work does not name this person" if row.work else "no record names this person")
    problems += _excluded_duplicates(by_work, moves)
    excluded = [work for work, rows in by_work.items() if any(row.action == "exclude" for row in rows)]
    return sum(map(collection.remove, excluded)), sorted(problems, key=lambda problem: problem.line or 0)


def _excluded_duplicates(by_work: Mapping[str, Sequence[Correction]], moves: Mapping[str, str]) -> Iterator[Problem]:
    """An exclusion takes the whole work, which surprises whoever meant to drop just one of its records."""
    members: defaultdict[str, set[str]] = defaultdict(set)
    for gone, kept in moves.items():
        if kept in by_work:
            members[kept] |= {gone, kept}
    for work, identities in members.items():
        rows = [row for row in by_work[work] if row.action == "exclude"]
        if rows and (unnamed := sorted(identities - {row.work for row in rows})):
            names = ", ".join(map(short_name, unnamed))
            message = f"this also excludes its duplicate {names}; to publish that, add a separate row for the two"
            yield rows[0].problem("excluded-duplicate", message)
