"""Finding the works and people that corrections are about, once every record is read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from bibgraph.corrections.hidden_people import with_all_names
from bibgraph.corrections.hiding import is_named_in
from bibgraph.corrections.row import Correction
from bibgraph.errors import InputError
from bibgraph.model.identity import strength
from bibgraph.model.problem import Problem
from bibgraph.model.work import Work


class Collection(Protocol):
    """The records of a build, grouped into works."""

    corrections: Mapping[str, Sequence[Correction]]  # by identity
    for_every_work: Sequence[Correction]

    def find(self, identity: str) -> str | None: ...
    def move(self, moves: Iterable[tuple[str, str]]) -> None: ...
    def remove(self, identity: str) -> int: ...
    def records(self) -> Iterator[Work]: ...


def place_corrections(
    corrections: Sequence[Correction], collection: Collection, strict: bool
) -> tuple[int, list[Problem]]:
    """Merge and exclude works, and hand the other rows to theirs. Gives the records excluded, and the idle rows."""
    problems: list[Problem] = []

    def unmatched(row: Correction, cause: str) -> None:
        if strict and row.action in ("exclude", "hide"):
            raise InputError(
                f"{row.place}: nothing was published, because the build is strict and {cause}, "
                f"so there is nothing to {row.action}; mend or remove the row"
            )
        problems.append(row.problem("unmatched-correction", f"{cause}; the row does nothing"))

    def found(row: Correction, identity: str) -> str | None:
        if not (work := collection.find(identity)):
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
    by_work = defaultdict(list)
    for row in [*kept, *(row for row in corrections if row.action != "merge" and row.work)]:
        if work := found(row, row.work):
            by_work[work].append(row)
    collection.corrections = by_work
    collection.for_every_work = with_all_names([row for row in corrections if not row.work], collection.records)
    for row in collection.for_every_work:
        if not is_named_in(row, collection.records(), corrections):
            unmatched(row, "no record names this person")
    excluded = [work for work, rows in by_work.items() if any(row.action == "exclude" for row in rows)]
    return sum(map(collection.remove, excluded)), sorted(problems, key=lambda problem: problem.line or 0)
