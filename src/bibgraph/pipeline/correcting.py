"""Finding the works that corrections are about, before pass 2."""

from collections import defaultdict
from collections.abc import Sequence

from bibgraph.corrections.apply import Correction
from bibgraph.errors import InputError
from bibgraph.model.identity import strength
from bibgraph.model.problem import Problem, problem_at
from bibgraph.pipeline.index import Index


def place_corrections(
    corrections: Sequence[Correction], index: Index, strict: bool = False
) -> tuple[int, list[Problem]]:
    """Merge and exclude works, and hand the other rows to theirs. Gives the records excluded, and the idle rows."""
    problems: list[Problem] = []

    def found(row: Correction, identity: str) -> str | None:
        if not (work := index.find(identity)):
            message = f"no single work here is {identity}; the row does nothing"
            problems.append(correction_problem(row, "unmatched-correction", message))
        return work

    kept = []
    for row in sorted((row for row in corrections if row.action == "merge"), key=lambda row: row.sha256):
        one, other = found(row, row.work), found(row, row.text)
        if one and one == other:
            problems.append(
                correction_problem(row, "needless-correction", "these are one work already; the row can go")
            )
        elif one and other:
            # The row's own work keeps its IRI, unless the other has a stronger kind of id.
            stays, goes = sorted((one, other), key=lambda identity: strength(identity)[0])
            index.move([(goes, stays)])
            kept.append(row)
    by_work = defaultdict(list)
    for row in [*kept, *(row for row in corrections if row.action != "merge")]:
        if work := found(row, row.work):
            by_work[work].append(row)
        elif strict and row.action == "exclude":
            raise InputError(
                f"{row.place}: nothing was published, because the build is strict and no single work here is "
                f"{row.work.removeprefix('doi:')}, which this row excludes; mend or remove the row"
            )
    index.corrections = by_work
    excluded = sum(index.remove(work) for work, rows in by_work.items() if any(row.action == "exclude" for row in rows))
    return excluded, sorted(problems, key=lambda problem: problem.line or 0)


def correction_problem(row: Correction, kind: str, message: str) -> Problem:
    field = f"{row.field} of {row.author}" if row.author else row.field
    return problem_at(
        row.place, "warning", kind, message, work=row.work.removeprefix("doi:"), field=field, value=row.text
    )
