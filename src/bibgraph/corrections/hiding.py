"""Taking people out of a work and out of the problems that speak of it."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any
from urllib.parse import unquote_plus

from msgspec.structs import replace

from bibgraph.corrections.hidden_people import HiddenPeople, name_of, with_all_names
from bibgraph.corrections.name_search import Form, Wanted, spellings
from bibgraph.corrections.people import listed_people
from bibgraph.corrections.row import Correction
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Problem
from bibgraph.model.rewriting import TextRules, all_text, rewritten
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Reference, SourceRecord, Work

# The hash of a row would let anyone check a guess at the name.
_RECORD = SourceRecord("corrections", key_hash("hide"), "0" * 64, type="hide", note="hide a person")
_ABOUT_PEOPLE = (
    *("bad-orcid", "bad-ror", "profile-mismatch", "ambiguous-names", "unmatched-orcid", "name-with-note"),
    "mistaken-institution",
)
# Many works share these, so a family name in one is chance, as in Green Chemistry.
_SHARED = ("venue", "series", "as_venue", "publisher", "provider", "place", "event", "topics", "predictions")


def placeholder(role: str) -> Contributor:
    """What keeps a hidden person's position."""
    return Contributor(role, None, asserted_by="corrections")


def without_hidden(
    work: Work, identity: str, corrections: Sequence[Correction], everywhere: HiddenPeople, problems: list[Problem]
) -> Work:
    """The work without the people who are hidden everywhere or by its own rows. Its problems lose them too."""
    rows, listed = [row for row in corrections if row.action == "hide"], [work]
    for hidden in filter(None, (everywhere, with_all_names(rows, lambda: listed) if rows else None)):
        hiding = _Hiding(work, hidden)
        problems[:] = map(hiding.problem_without, problems)
        records = hiding.records_without(work.records, corrections)
        if hiding.theirs:
            problems += _doubts(work, hidden, identity)
            records = tuple(dict.fromkeys((*records, _RECORD)))
        work = replace(hiding.work_without(work), records=records)
    return work


class _Hiding:
    """What to take out of one work. Where the work lists a hidden person, their family name alone identifies them."""

    def __init__(self, work: Work, hidden: HiddenPeople) -> None:
        self._hidden, self._search = hidden, hidden.search
        self.theirs = {person for person in work.contributors if person in hidden}
        families: set[str] = set()
        for person in (person for person in self.theirs if not person.is_organization):
            families.update(spellings(name_of(person).family), *map(hidden.families_of, hidden.surely(person)))
        self._any_trace = Wanted(Form.CITED, frozenset(families), in_any_use=True)
        for person in work.contributors if families else ():
            if person not in self.theirs:  # a relative, whose name is published
                families -= spellings(name_of(person).family)
        self._families = families

    def work_without(self, work: Work) -> Work:
        references = work.references
        cites_them = any(reference.doi in self._hidden.families_by_doi for reference in references)
        if references and (cites_them or self._families or self._names_anyone(references)):
            references = tuple(map(self._reference_without, references))
        if not self.theirs and not self._names_anyone(replace(work, references=())):
            return replace(work, references=references)
        places = {fold(place.name) for person in self.theirs for place in person.affiliations if place.name}
        anywhere = self._rules(frozenset())
        shared = {field: rewritten(getattr(work, field), anywhere) for field in _SHARED}
        work = replace(
            work,
            contributors=tuple(placeholder(one.role) if one in self.theirs else one for one in work.contributors),
            institutions=tuple(place for place in work.institutions if fold(place.name or "") not in places),
            references=(),
        )
        own = replace(self._rules(self._families), identified=anywhere, keeps_names=True)
        work = replace(rewritten(work, own), references=references, **shared)
        return _without_profiles(work, self.theirs)

    def _names_anyone(self, part: object) -> bool:
        """One search, which spares most parts a search of each field."""
        text = all_text(part).decode().replace("null,", "")
        return self._search.has(f"{text} {_decoded_addresses(text)}" if "://" in text else text, self._any_trace)

    def _rules(self, families: Set[str], form: Form = Form.DOTTED, in_any_use: bool = False) -> TextRules:
        in_text = Wanted(form, families, in_any_use)
        in_address = Wanted(Form.IN_FULL, {family for family in families if len(family) > 3}, in_any_use=True)
        return TextRules(
            text=lambda text: self._search.without(text, in_text),
            is_private=lambda address: self._search.has(unquote_plus(address), in_address),
        )

    def _reference_without(self, reference: Reference) -> Reference:
        authors = self._hidden.families_by_doi.get(reference.doi or "", set())
        changed = reference
        if authors or self._names_anyone(reference):
            changed = rewritten(reference, self._rules(authors or self._families, Form.CITED, bool(authors)))
        # A key is often the first author and the year.
        key = fold(reference.key or "").replace(" ", "")
        in_key = any(family in key for family in (*authors, *self._families))
        if in_key or (changed != reference and any(word in key for word in _words_lost(reference, changed))):
            return replace(changed, key=None)
        return changed

    def records_without(self, records: Sequence[SourceRecord], rows: Iterable[Correction]) -> tuple[SourceRecord, ...]:
        """Without the corrections whose notes name a hidden person, as a value or as a row's author."""
        authors = [row.author for row in rows if self._search.has(row.author, self._any_trace)]

        def is_named(note: str) -> bool:
            return self._search.has(unquote_plus(note), self._any_trace) or any(name in note for name in authors)

        return tuple(record for record in records if record.source != "corrections" or not is_named(record.note or ""))

    def problem_without(self, problem: Problem) -> Problem:
        said = f"{problem.field} {problem.value} {problem.message}"
        if self.theirs and (problem.kind in _ABOUT_PEOPLE or self._search.has(said, self._any_trace)):
            message = "the details are left out, because they may name a hidden person; look at this place in the file"
            problem = dataclasses.replace(problem, field=problem.field.partition(" of ")[0], value="", message=message)
        wanted = Wanted(Form.CITED, self._families)
        texts: dict[str, Any] = {
            name: self._search.without(getattr(problem, name), wanted) for name in ("work", "field", "value", "message")
        }
        return dataclasses.replace(problem, **texts)


def _decoded_addresses(text: str) -> str:
    return " ".join(unquote_plus(address) for address in re.findall(r'://[^\s"]*', text) if re.search("[%+]", address))


def _words_lost(before: Reference, after: Reference) -> set[str]:
    had, has = (set(fold(f"{one.text} {one.author} {one.key}").split()) for one in (before, after))
    return {word for word in had - has if len(word) > 1}


def _without_profiles(work: Work, hidden: Iterable[Contributor]) -> Work:
    """Drop the profiles of organisations that only a hidden person is at, since linking would publish them."""
    theirs = {place.ror for person in hidden for place in person.affiliations}
    theirs -= {place.ror for person in work.contributors for place in person.affiliations}
    return replace(work, profiles=tuple(found for found in work.profiles if found.is_funder or found.ror not in theirs))


def _doubts(work: Work, hidden: HiddenPeople, identity: str) -> Iterator[Problem]:
    for person, listed in zip(work.contributors, listed_people(work.contributors), strict=True):
        if hidden.surely(person):
            continue
        if (number := next(hidden.by_part_of_name(person), None)) is not None:
            kind, cause = "hidden-by-initials", "although only part of the name fits"
            advice = "if this is someone else, set that person's full name or ORCID"
        elif (number := next(hidden.in_longer_name(person), None)) is not None:
            kind, cause = "hidden-in-longer-name", "as the name stands in it among other words"
            advice = "if those name someone else, mend the record or add that person"
        else:
            continue
        message = f"{person.role} {listed.position} is hidden, {cause}; {advice}"
        yield replace(hidden.rows[number], work=identity).problem(kind, message)
