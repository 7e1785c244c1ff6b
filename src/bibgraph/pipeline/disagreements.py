"""Warnings about records of one work that disagree, where no rank says which is right."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from bibgraph.errors import shortened
from bibgraph.model.merge import PassedOver
from bibgraph.model.problem import Problem, problem_at
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Event, Pages, Reference, Venue, Work
from bibgraph.pipeline.spool import Spooled

_LABELS = {"issued": "date", "kind": "type", "contributors": "authors", "as_venue": "issn or isbn"}


def disagreements(
    records: Sequence[Spooled],
    passed_over: Iterable[PassedOver],
    corrected: Container[str],
    work: str,
) -> Iterator[Problem]:
    """`corrected` are the fields that a correction has settled."""
    for field, value, loser, winner in passed_over:
        lost, kept = records[loser], records[winner]
        if field in corrected or lost.rank != kept.rank or _is_earlier_copy(lost, kept):
            continue
        published = getattr(kept.work, field, None)
        shown, instead = _shown(value), _shown(published)
        if field == "references" and shown == instead:
            continue  # two styles of one list
        if field == "title" and _whole_title(lost.work) == _whole_title(kept.work):
            continue
        advice = "mend or remove one of them"
        if field == "contributors":
            advice = "list all of a work's authors in one record, with semicolons in a sheet"
        message = (
            f'"{shortened(shown)}" was passed over: the record at {kept.place} is of the same work and rank, '
            + (f'and its "{shortened(instead)}" is published' if instead else "and its value is published")
            + f"; {advice}"
        )
        label = _LABELS.get(field, field.replace("_", " "))
        yield problem_at(lost.place, "warning", "records-disagree", message, work=work, field=label, value=shown)


def _is_earlier_copy(lost: Spooled, kept: Spooled) -> bool:
    """Whether the two exports date themselves, so that the later is known to win."""
    earlier, later = lost.work.records[0], kept.work.records[0]
    is_dated = bool(earlier.indexed and later.indexed and earlier.indexed < later.indexed)
    return is_dated and lost.is_export and earlier.source == later.source


def _whole_title(work: Work) -> str:
    """Formats differ in whether a subtitle is a field of its own."""
    return fold(f"{work.title} {work.subtitle or ''}")


def _shown(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case Pages():
            return value.range
        case Venue():
            return ", ".join((*value.titles[:1], *value.issns, *value.isbns))
        case Event():
            return value.name or ""
        case (Reference(), *_):
            return f"a list of {len(value)}"
        case (Contributor(), *_):
            return "; ".join(person.name or person.orcid or "" for person in value)
    return str(value)
