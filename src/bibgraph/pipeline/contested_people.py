"""An ORCID or a profile that one record gives to two of its people. It is at most one of theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bibgraph.model.merging.people import ids_of, without_ids
from bibgraph.model.name_matching import can_be_one_person, script_of
from bibgraph.model.work import Contributor, Work
from bibgraph.pipeline import spool
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.options import Job
from bibgraph.sources.reading import Note

_MOST_NAMES = 20  # an id that was given to a whole collaboration must not cost the square of its size
_BATCH = 500


def with_person_ids_settled(job: Job, index: Index) -> dict[int, spool.Spooled]:
    """Each such record by its offset, with the id left only to the person whom other records give it to."""
    contested = {
        offset: record for offset, record in _loaded(job, index.repeating_person_ids()) if _shared(record.work)
    }
    wanted = {found for record in contested.values() for found in _shared(record.work)}
    known_as: defaultdict[str, Counter[Contributor]] = defaultdict(Counter)
    for offset, record in _loaded(job, index.with_person_ids(wanted) if wanted else []):
        undisputed = wanted.difference(_shared(record.work)) if offset in contested else wanted
        for person in record.work.contributors:
            for found in undisputed.intersection(ids_of(person)):
                known_as[found][Contributor("author", person.name, person.given, person.family, person.suffix)] += 1
    return {offset: _settled(record, known_as) for offset, record in contested.items()}


def _loaded(job: Job, spans: Sequence[spool.Span]) -> Iterator[tuple[int, spool.Spooled]]:
    for start in range(0, len(spans), _BATCH):
        some = spans[start : start + _BATCH]
        yield from zip((offset for offset, _ in some), spool.load(job.scratch, [some])[0], strict=True)


def _shared(work: Work) -> dict[str, list[Contributor]]:
    """The ids that several people have. One person can be listed twice, as author and editor or in two scripts."""
    holders = defaultdict(list)
    for person in work.contributors:
        for found in ids_of(person) if person.name else ():
            holders[found].append(person)
    return {
        found: people
        for found, people in holders.items()
        if any(_are_two(one, other) for one in people[:_MOST_NAMES] for other in people if one is not other)
    }


def _are_two(one: Contributor, other: Contributor) -> bool:
    return script_of(one.name or "") == script_of(other.name or "") and not can_be_one_person(one, other)


def _settled(record: spool.Spooled, known_as: Mapping[str, Counter[Contributor]]) -> spool.Spooled:
    people, notes = record.work.contributors, []
    for found, holders in _shared(record.work).items():
        owner = _owner(found, holders, known_as[found])
        people = tuple(person if _is_owner(person, owner) else without_ids(person, {found}) for person in people)
        names = " and ".join(person.name or "" for person in holders[:3])
        outcome = f"only {owner.name} keeps it" if owner else "no record shows whose it is, so none of them keeps it"
        notes.append(Note("contested-person-id", "authors", found, f"{names} have the same id", outcome))
    return replace(record, work=replace(record.work, contributors=people), notes=(*record.notes, *notes))


def _is_owner(person: Contributor, owner: Contributor | None) -> bool:
    return owner is not None and can_be_one_person(person, owner)


def _owner(found: str, holders: Sequence[Contributor], known_as: Counter[Contributor]) -> Contributor | None:
    """The one whose name has the id most often elsewhere, or else the one who signed in with this ORCID."""
    support = [
        (
            sum(count for name, count in known_as.items() if can_be_one_person(person, name)),
            bool(person.orcid == found and person.orcid_authenticated),
        )
        for person in holders
    ]
    best = [person for person, points in zip(holders, support, strict=True) if points == max(support) and any(points)]
    return best[0] if best and not any(_are_two(best[0], person) for person in best) else None
