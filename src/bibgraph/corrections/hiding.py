"""Taking a person out of a work and out of the problems that speak of it."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote, unquote_plus

import msgspec
from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPerson, holds_name, is_surely, may_be, patterns, spellings
from bibgraph.corrections.row import Correction
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Problem
from bibgraph.model.text import fold
from bibgraph.model.work import Award, Contributor, FieldValue, Identifier, Reference, Relation, SourceRecord, Work

WITHHELD = "[name withheld]"

# The hash of a row would let anyone check a guess at the name.
_RECORD = SourceRecord("corrections", key_hash("hide"), "0" * 64, type="hide", note="hide a person")
_NOT_PROSE = frozenset({"doi", "target", "notice", "id", "records", "contributors"})
_ADDRESSES = frozenset({"url", "same_as", "in_force"})
_ABOUT_PEOPLE = ("bad-orcid", "bad-ror", "profile-mismatch", "ambiguous-names", "unmatched-orcid", "name-with-note")
_IRI = re.compile(r"(?:https?|ftp|urn):\S+", re.IGNORECASE)


def placeholder(role: str) -> Contributor:
    """What keeps a hidden person's position."""
    return Contributor(role, None, asserted_by="corrections")


def without_hidden(work: Work, identity: str, corrections: Sequence[Correction], problems: list[Problem]) -> Work:
    """The work without the people whom these rows hide. The work's problems lose them too."""
    for row in corrections:
        if row.action != "hide":
            continue
        hidden: HiddenPerson = row.values["person"]
        before, work = work, _without(work, hidden)
        is_listed = before.contributors != work.contributors
        work = replace(work, records=_records_without(work.records, hidden, corrections, is_listed))
        problems[:] = [_problem_without(problem, hidden, is_listed) for problem in problems]
        if is_listed:
            problems += _doubts(before, replace(row, work=identity))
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
    theirs = {person for person in work.contributors if _is_hidden(hidden, person)}
    if not theirs and not _may_name(work, hidden):
        return work
    places = {fold(place.name) for person in theirs for place in person.affiliations if place.name}
    work = replace(
        work,
        contributors=tuple(_listed(person, person in theirs, found.whole) for person in work.contributors),
        institutions=tuple(place for place in work.institutions if fold(place.name or "") not in places),
        links=tuple(link for link in work.links if not _in_address(found.whole, link.url)),
        relations=_relations_without(work.relations, found.whole),
        values=_values_without(work.values, found.cited if theirs else found.whole),
        references=tuple(_reference_without(reference, hidden) for reference in work.references),
    )
    scrubbed: Work = _scrubbed(work, found.whole)
    return _without_profiles(_without_emptied(scrubbed), theirs)


def _is_hidden(hidden: HiddenPerson, person: Contributor) -> bool:
    return is_surely(hidden, person) or may_be(hidden, person) or holds_name(hidden, person)


def _in_address(name: re.Pattern[str], address: str) -> bool:
    return bool(name.search(unquote_plus(address)))


def _values_without(values: Iterable[FieldValue], name: re.Pattern[str]) -> tuple[FieldValue, ...]:
    """A link with the name replaced would be no link, so it goes whole."""
    kept = (value for value in values if not (_IRI.fullmatch(value.text) and _in_address(name, value.text)))
    return tuple(dict.fromkeys(replace(value, text=name.sub(WITHHELD, value.text)) for value in kept))


def _relations_without(relations: Iterable[Relation], name: re.Pattern[str]) -> tuple[Relation, ...]:
    return tuple(one for one in relations if one.target.scheme == "doi" or not _in_address(name, one.target.value))


def _without_emptied(work: Work) -> Work:
    """Drop the licences and awards that had nothing but an address with the name."""
    return replace(
        work,
        licences=tuple(licence for licence in work.licences if licence.url or licence.name),
        funding=tuple(
            replace(entry, awards=tuple(award for award in entry.awards if award != Award(None)))
            for entry in work.funding
        ),
    )


def _without_profiles(work: Work, hidden: Iterable[Contributor]) -> Work:
    """Drop the profiles of organisations that only a hidden person is at, since linking would publish them."""
    theirs = {place.ror for person in hidden for place in person.affiliations}
    theirs -= {place.ror for person in work.contributors for place in person.affiliations}
    return replace(work, profiles=tuple(found for found in work.profiles if found.is_funder or found.ror not in theirs))


def _may_name(work: Work, hidden: HiddenPerson) -> bool:
    """A quick test that spares most works the search through every field."""
    text = unquote(msgspec.json.encode(work).decode()).lower()
    clues = [*filter(None, [hidden.orcid]), *hidden.profiles]
    for name in hidden.names:
        clues += [max(re.split("[ -]", spelling), key=len) for spelling in spellings(name.family)]
    return any(clue.lower() in text for clue in clues)


def _listed(person: Contributor, is_hidden: bool, name: re.Pattern[str]) -> Contributor:
    if is_hidden:
        return placeholder(person.role)
    # Some affiliations say whom to write to.
    places, texts = _scrubbed((person.affiliations, person.affiliation_texts), name)
    return replace(person, affiliations=places, affiliation_texts=texts)


def _records_without(
    records: Iterable[SourceRecord], hidden: HiddenPerson, corrections: Iterable[Correction], is_listed: bool
) -> tuple[SourceRecord, ...]:
    """Without the corrections whose notes name the person, in full or as a row's author."""
    found = patterns(hidden)
    # In a work that lists the person, the family name alone is enough to identify them.
    as_author = found.any_trace if is_listed else found.cited
    authors = [row.author for row in corrections if row.action != "hide" and as_author.search(row.author)]

    def is_named(note: str) -> bool:
        return _in_address(found.whole, note) or any(author in note for author in authors)

    return tuple(record for record in records if record.source != "corrections" or not is_named(record.note or ""))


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
    """A text, or any part of a work, with the name replaced. Identifiers stay, and an address with the name goes."""
    if isinstance(value, str):
        return name.sub(WITHHELD, value)
    if isinstance(value, tuple):
        return tuple(_scrubbed(item, name) for item in value)
    if isinstance(value, msgspec.Struct) and not isinstance(value, Identifier):
        fields = (field for field in value.__struct_fields__ if field not in _NOT_PROSE)
        return replace(value, **{field: _scrubbed_field(field, getattr(value, field), name) for field in fields})
    return value


def _scrubbed_field(field: str, value: Any, name: re.Pattern[str]) -> Any:
    if field in _ADDRESSES:
        return None if value and _in_address(name, value) else value
    return _scrubbed(value, name)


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
        if is_surely(hidden, person):
            continue
        if may_be(hidden, person):
            message = (
                f"{person.role} {positions[person.role]} is hidden, although only part of the name fits; "
                "if this is someone else, set that person's full name or ORCID"
            )
            yield row.problem("hidden-by-initials", message)
        elif holds_name(hidden, person):
            message = (
                f"{person.role} {positions[person.role]} is hidden, as the name stands in it among other words; "
                "if those name someone else, mend the record or add that person"
            )
            yield row.problem("hidden-in-longer-name", message)
