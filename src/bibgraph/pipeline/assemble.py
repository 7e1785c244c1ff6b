"""From the spooled records of some works to the works that will be published, with warnings where they disagree."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from bibgraph.corrections.apply import corrected
from bibgraph.corrections.hidden_people import load_hidden
from bibgraph.corrections.hiding import without_hidden
from bibgraph.errors import shortened
from bibgraph.link.staff.mistaken_institutions import MistakenInstitutions, mistaken_institutions
from bibgraph.model.facets import access_of, is_open
from bibgraph.model.identity import content_key, detailed_key, identity_of, key_hash, label
from bibgraph.model.merge import PassedOver, best_first, merge
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Event, Identifier, Pages, Reference, Venue, Work
from bibgraph.pipeline import spool
from bibgraph.pipeline.index import Group, Resolved, look_up
from bibgraph.pipeline.settings import Job
from bibgraph.pipeline.spool import Spooled

_COPY = "repository copy"


@dataclass(frozen=True, slots=True)
class Assembled:
    work: Work
    identity: str
    former: list[str]  # the identities that its records would have had alone
    label: str
    place: Place  # of its best record
    records: int
    problems: list[Problem]
    origins: list[tuple[Place, object]]  # what each correction and record gave, the best first

    def place_of(self, value: str) -> Place:
        """Where a published value stands. For one that no record spells so, the best record's place."""
        return next((place for place, given in self.origins if value and _holds(given, value)), self.place)


def _holds(given: object, value: str) -> bool:
    members = astuple(given) if isinstance(given, Struct) else given
    return any(_holds(member, value) for member in members) if isinstance(members, tuple) else given == value


def assemble(job: Job, groups: Sequence[Group], passed_over: Counter[str]) -> list[Assembled]:
    loaded = spool.load(job.scratch, (group.spans for group in groups))
    cited = {f"{found.scheme}:{found.value}" for records in loaded for record in records for found in record.work.cites}
    merged = (record.work for records in loaded if len(records) > 1 for record in records)
    sought = cited | {detailed_key(work) for work in merged if not work.doi}
    known = look_up(job.scratch, [group.identity for group in groups], sought, (r.copy for rs in loaded for r in rs))
    mistaken = mistaken_institutions(job.units, job.tables) if job.units else None
    pairs = zip(groups, loaded, strict=True)
    return [_assembled(job, group, records, known, passed_over, mistaken) for group, records in pairs]


def _assembled(
    job: Job,
    group: Group,
    records: list[spool.Spooled],
    known: Resolved,
    passed_over: Counter[str],
    mistaken: MistakenInstitutions | None,
) -> Assembled:
    identity = group.identity
    records = [_without_closing_dot(record, identity) for record in records]
    if len(records) > 1:
        by_work = {id(record.work): record for record in records}
        records = [by_work[id(work)] for work in best_first((record.work for record in records), job.tables.ranks)]
        records = _named_apart(sorted(records, key=lambda record: record.rank))
        # Where a correction has merged two DOIs, the records of the one that stays come first.
        records.sort(key=lambda record: bool(record.work.doi) and f"doi:{record.work.doi}" != identity)
    lost: list[PassedOver] = []
    work = merge(_without_days_of_deposit(_with_licences_of_copies(records)), lost, job.tables.fields.values())
    passed_over.update(value.field for value in lost)
    if work.cites:
        cites = (
            known.identities.get(f"{found.scheme}:{found.value}") or f"{found.scheme}:{found.value}"
            for found in work.cites
        )
        work = replace(work, cites=tuple(Identifier(*cited.split(":", 1)) for cited in cites))
    own_notices = (update for update in work.updates if update.target in (None, work.doi))
    if identity in known.retracted or any(job.tables.effect(update.type) == "retracts" for update in own_notices):
        work = replace(work, retracted=True)
    work, not_named = mistaken.removed_from(work) if mistaken else (work, [])
    idle: list[Problem] = []
    work = corrected(work, group.corrections, idle)
    name, place = label(identity, work), records[0].place
    problems = [
        problem_at(record.place, "warning", note.kind, note.message, work=name, field=note.field, value=note.value)
        for record in records
        for note in record.notes
        if note.kind != "no-type" or not work.kind
    ]
    for record in records:
        if record.copy in known.differing:
            message = (
                "another copy of this record differs, and neither is dated later; "
                "this one is published. Remove the older"
            )
            problems.append(problem_at(record.place, "warning", "differing-copies", message, work=name))
    # Whoever declares two works one expects their records to differ.
    if lost and not any(row.action == "merge" for row in group.corrections):
        settled = {field for row in group.corrections for field in row.values}
        problems += disagreements(records, lost, settled, name)
    problems += idle
    for institution in not_named:
        message = f"the source took the name of your institution or unit for {institution.name}, abroad; left out"
        problems.append(problem_at(place, "warning", "mistaken-institution", message, work=name, value=institution.ror))
    if identity.startswith("key:"):
        message = (
            f"has no identifier, and was merged with the record at {place}, whose type, title, "
            "year, first contributor, container, volume, issue and first page are the same"
        )
        problems += [
            problem_at(record.place, "warning", "merged-by-description", message, work=name)
            for record in records[1:]
            if identity_of(record.work) == identity_of(records[0].work)
        ]
    if identity in known.several_dois:
        message = (
            "has no DOI, and its other ids lead to several, so it joins none; declare the right one in corrections.csv"
        )
        problems.append(
            problem_at(place, "warning", "several-dois", message, work=name, value=known.several_dois[identity])
        )
    work = without_hidden(work, identity, group.corrections, load_hidden(job.hidden), problems)
    former = sorted({_own_identity(record.work, identity, known) for record in records} - {identity})
    origins: list[tuple[Place, object]] = [(row.place, row.text) for row in group.corrections if row.field]
    origins += [(record.place, record.work) for record in records]
    return Assembled(work, identity, former, label(identity, work), place, len(records), problems, origins)


def _with_licences_of_copies(records: list[spool.Spooled]) -> list[spool.Spooled]:
    """Beside the publisher's record, a repository's licence covers only its copy, unless it names the version."""
    # What DataCite registers is the repository's copy itself.
    publishers = [r.work for r in records if not r.is_export and r.work.records[0].source != "datacite"]
    if not publishers or not any(record.is_deposit for record in records):
        return records
    confirmed = {term.in_force for work in publishers for term in work.licences if term.in_force}

    def of_copy(work: Work) -> Work:
        terms = (
            term if term.version or term.in_force in confirmed else replace(term, version=_COPY, in_force=None)
            for term in work.licences
        )
        # An open licence on the copy still makes the work open.
        return replace(work, licences=tuple(terms), is_open=is_open(access_of(work)) or work.is_open)

    return [replace(record, work=of_copy(record.work)) if record.is_deposit else record for record in records]


def _without_days_of_deposit(records: Sequence[spool.Spooled]) -> list[Work]:
    """A lesser record may make a date more exact. A repository's may not, as its day can be that of the deposit."""
    best = next((record for record in records if record.work.issued), None)
    if not best or best.is_export or not (date := best.work.issued):
        return [record.work for record in records]
    return [
        replace(r.work, issued=date) if r.is_deposit and (r.work.issued or "").startswith(date) else r.work
        for r in records
    ]


def _without_closing_dot(record: spool.Spooled, identity: str) -> spool.Spooled:
    """For a record that the index has put with the work of the same DOI without the dot."""
    if not record.is_export or f"doi:{record.work.doi}" != identity + ".":
        return record
    outcome = "read without it, as another record has that DOI; remove the dot"
    notes = tuple(n._replace(outcome=outcome) if n.kind == "doubtful-doi" and n.outcome else n for n in record.notes)
    return replace(record, work=replace(record.work, doi=identity.removeprefix("doi:")), notes=notes)


def _own_identity(record: Work, identity: str, known: Resolved) -> str:
    """What the record was known by before it joined the work. A key that it shares with other works does not count."""
    alone = identity_of(record)
    if alone == identity or not alone.startswith("key:"):
        return alone
    if identity in (content_key(record), detailed := detailed_key(record)):
        return identity
    return detailed if known.identities.get(detailed) == identity else alone


def _named_apart(records: list[spool.Spooled]) -> list[spool.Spooled]:
    """Two files can give one id to their records. The better keeps it, and the other is keyed by its content."""
    taken, result = set(), []
    for record in records:
        source = record.work.records[0]
        while source.name in taken:
            source = replace(source, key=key_hash("content", source.key, source.sha256))
        taken.add(source.name)
        result.append(replace(record, work=replace(record.work, records=(source,))))
    return result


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


_WHAT_IT_LACKS = ("no-type", "work-date", "work-title")
_UNMATCHED = "no other record has this identifier, so it may be mistyped; correct it, or add the work's record"


def with_likely_cause(item: Assembled, problems: list[Problem]) -> list[Problem]:
    """For a work that nothing describes, one warning takes the place of those about its type, date and title."""
    work = item.work
    if work.title or work.kind or work.issued or work.contributors or item.identity.startswith("key:"):
        return problems
    others = [problem for problem in problems if problem.kind not in _WHAT_IT_LACKS or problem.severity != "warning"]
    return [problem_at(item.place, "warning", "unmatched-identifier", _UNMATCHED, work=item.label), *others]
