"""Taking a person out of a work and out of the problems that speak of it."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPerson, is_surely, may_be, patterns
from bibgraph.corrections.row import Correction
from bibgraph.model.identity import identity_of, key_hash
from bibgraph.model.problem import Problem
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Identifier, Reference, SourceRecord, Work

WITHHELD = "[name withheld]"

# The hash of a row would let anyone check a guess at the name.
_RECORD = SourceRecord("corrections", key_hash("hide"), "0" * 64, type="hide", note="hide a person")
_NOT_PROSE = frozenset({"doi", "url", "same_as", "in_force", "target", "notice", "id", "records", "contributors"})
_ABOUT_PEOPLE = ("bad-orcid", "bad-ror", "profile-mismatch", "ambiguous-names")


def placeholder(role: str) -> Contributor:
    """What keeps a hidden person's position."""
    return Contributor(role, None, asserted_by="corrections")


def without_hidden(work: Work, corrections: Iterable[Correction], problems: list[Problem]) -> Work:
    """The work without the people whom these rows hide. The work's problems lose them too."""
    for row in corrections:
        if row.action != "hide":
            continue
        hidden: HiddenPerson = row.values["person"]
        before, work = work, _without(work, hidden)
        is_listed = before.contributors != work.contributors
        problems[:] = [_problem_without(problem, hidden, is_listed) for problem in problems]
        if is_listed:
            problems += _doubts(before, row)
            work = replace(work, records=tuple(dict.fromkeys((*work.records, _RECORD))))
        elif row.work and work == before:
            problems.append(row.problem("unmatched-correction", "the work does not name this person"))
    return work


def text_without(text: str, corrections: Iterable[Correction]) -> str:
    """A message without the names and ids that these rows hide."""
    for row in corrections:
        if row.action == "hide":
            text = patterns(row.values["person"]).cited.sub(WITHHELD, text)
    return text


def is_named_in(row: Correction, works: Iterable[Work], corrections: Sequence[Correction]) -> bool:
    """Whether a record, or another correction, names the person whom a row hides."""
    hidden = row.values["person"]
    in_rows = any(patterns(hidden).cited.search(other.text) for other in corrections)
    return in_rows or any(_without(work, hidden) != work for work in works)


def _without(work: Work, hidden: HiddenPerson) -> Work:
    found = patterns(hidden)
    theirs = {person for person in work.contributors if is_surely(hidden, person) or may_be(hidden, person)}
    if not theirs and not _may_name(work, hidden):
        return work
    places = {fold(place.name) for person in theirs for place in person.affiliations if place.name}
    # In a work of their own, even the family name alone is theirs.
    in_notes = found.any_trace if theirs else found.cited
    work = replace(
        work,
        contributors=tuple(_listed(person, person in theirs, found.whole) for person in work.contributors),
        institutions=tuple(place for place in work.institutions if fold(place.name or "") not in places),
        records=tuple(r for r in work.records if r.source != "corrections" or not _is_about(r, in_notes, found.whole)),
        url=None if found.whole.search(work.url or "") else work.url,
        links=tuple(link for link in work.links if not found.whole.search(link.url)),
        references=tuple(_reference_without(reference, hidden) for reference in work.references),
    )
    scrubbed: Work = _scrubbed(work, found.whole)
    return _without_profiles(scrubbed, theirs)


def _without_profiles(work: Work, hidden: Iterable[Contributor]) -> Work:
    """Linking describes an organisation from these, so those of a hidden person's affiliations alone must go."""
    theirs = {place.ror for person in hidden for place in person.affiliations}
    theirs -= {place.ror for person in work.contributors for place in person.affiliations}
    return replace(work, profiles=tuple(found for found in work.profiles if found.is_funder or found.ror not in theirs))


def _may_name(work: Work, hidden: HiddenPerson) -> bool:
    """A quick test that spares most works the search through every field."""
    text = msgspec.json.encode(work).decode().lower()
    clues = [*filter(None, [hidden.orcid]), *hidden.profiles]
    for name in hidden.names:
        clues += [max(re.split("[ -]", spelling), key=len) for spelling in (name.family, fold(name.family))]
    return any(clue.lower() in text for clue in clues)


def _listed(person: Contributor, is_hidden: bool, name: re.Pattern[str]) -> Contributor:
    if is_hidden:
        return placeholder(person.role)
    # Some affiliations say whom to write to.
    places, texts = _scrubbed((person.affiliations, person.affiliation_texts), name)
    return replace(person, affiliations=places, affiliation_texts=texts)


def _is_about(record: SourceRecord, in_author: re.Pattern[str], in_value: re.Pattern[str]) -> bool:
    """Whether a correction's note, as `set orcid of Ann Tester: …`, names the person."""
    what, _, value = (record.note or "").partition(": ")
    return bool(in_author.search(what.partition(" of ")[2]) or in_value.search(value))


def _reference_without(reference: Reference, hidden: HiddenPerson) -> Reference:
    found = patterns(hidden)
    name = found.any_trace if reference.doi in hidden.dois else found.cited
    text, author = _scrubbed((reference.text, reference.author), name)
    if (text, author) == (reference.text, reference.author) and reference.doi not in hidden.dois:
        return reference
    # A key is often the first author and the year.
    in_key = any(fold(known.family) in fold(reference.key or "") for known in hidden.names)
    return replace(reference, text=text, author=author, key=None if in_key else reference.key)


def _scrubbed(value: Any, name: re.Pattern[str]) -> Any:
    """A text, or any part of a work, with the name replaced. Identifiers and addresses stay whole."""
    if isinstance(value, str):
        return name.sub(WITHHELD, value)
    if isinstance(value, tuple):
        return tuple(_scrubbed(item, name) for item in value)
    if isinstance(value, msgspec.Struct) and not isinstance(value, Identifier):
        fields = (field for field in value.__struct_fields__ if field not in _NOT_PROSE)
        return replace(value, **{field: _scrubbed(getattr(value, field), name) for field in fields})
    return value


def _problem_without(problem: Problem, hidden: HiddenPerson, is_listed: bool) -> Problem:
    found = patterns(hidden)
    said = f"{problem.field} {problem.value} {problem.message}"
    if is_listed and (problem.kind in _ABOUT_PEOPLE or found.any_trace.search(said)):
        message = "the details are left out, because they may name a hidden person; look at this place in the file"
        field = problem.field.partition(" of ")[0]
        problem = dataclasses.replace(problem, field=field, value="", message=message)
    work, field, value, message = _scrubbed((problem.work, problem.field, problem.value, problem.message), found.cited)
    return dataclasses.replace(problem, work=work, field=field, value=value, message=message)


def _doubts(work: Work, row: Correction) -> Iterable[Problem]:
    hidden, positions = row.values["person"], Counter[str]()
    for person in work.contributors:
        positions[person.role] += 1
        if may_be(hidden, person) and not is_surely(hidden, person):
            message = (
                f"{person.role} {positions[person.role]} is hidden, although only part of the name fits; "
                "if this is someone else, set that person's full name or ORCID"
            )
            yield replace(row, work=identity_of(work)).problem("hidden-by-initials", message)
