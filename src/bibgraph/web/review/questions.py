"""What the queues ask, when a question is still open, and the rows that each answer comes to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bibgraph.corrections.people import name_and_position, name_key
from bibgraph.corrections.row import CLAIMS, TIES, Correction
from bibgraph.errors import InputError, counted
from bibgraph.link.authorities import NOT, PERSON, STAFF, UNKNOWN, Authorities
from bibgraph.link.authorities_file import address_of, text_key
from bibgraph.link.duplicates.listing import DoubtfulPair
from bibgraph.link.review import Unlinked, is_turned_down
from bibgraph.link.staff.private_lists import Authorship, Candidate, Spelling, StaffMember, staff_member
from bibgraph.link.staff.roster import Roster
from bibgraph.model.identity import identity_named, short_name
from bibgraph.model.names import NameWords
from bibgraph.model.text import fold
from bibgraph.rdf import iris
from bibgraph.web.review.sheet import Row


class Rows(NamedTuple):
    """What an answer comes to."""

    said: str  # in words
    authorities: Sequence[Row] = ()
    corrections: Sequence[Row] = ()
    replaced: Sequence[int] = ()  # the lines of corrections.csv that say the opposite


class Answer(NamedTuple):
    """As the page sends it."""

    choice: str  # a candidate; empty rejects them all
    name: str = ""  # what the page called that candidate
    works: Sequence[str] = ()  # the authorships that were ticked
    is_for_everyone: bool = False  # of the spelling, also in works that were not shown


class Decided:
    """What the project's two sheets say now."""

    def __init__(
        self, authorities: Authorities, corrections: Iterable[Correction], roster: Roster | None, words: NameWords
    ) -> None:
        self.authorities, self.roster, self.words = authorities, roster, words
        self.on_work: defaultdict[str, list[Correction]] = defaultdict(list)  # by page
        for row in corrections:
            if row.action in (*CLAIMS, *TIES, "merge", "separate", "exclude"):
                self.on_work[iris.work_page(row.work)].append(row)

    def statements(self) -> set[tuple[str, ...]]:
        """One for each row, beginning with its subject: the key or page that it is about."""
        on_works = ((page, row) for page, rows in self.on_work.items() for row in rows)
        return {
            *((key, kind, *row.targets) for (kind, key), row in self.authorities.rows.items()),
            *((key, kind, NOT, *sorted(targets)) for (kind, key), targets in self.authorities.refused.items()),
            *((page, row.sha256, row.values.get("staff", "")) for page, row in on_works),
        }

    def is_excluded(self, page: str) -> bool:
        return any(row.action == "exclude" for row in self.on_work.get(page, ()))

    def claims(self, page: str, author: str) -> list[Correction]:
        """The claim and reject rows about one author, who is given with the position."""
        name, position = name_and_position(author)
        rows = ((row, *name_and_position(row.author)) for row in self.on_work.get(page, ()) if row.action in CLAIMS)
        return [row for row, named, at in rows if name_key(named) == name_key(name) and at in (None, position)]

    def place(self, reference: str) -> int | None:
        """In the staff list."""
        return self.roster.find(reference) if self.roster else None

    def member(self, reference: str) -> StaffMember:
        if self.roster is None or (place := self.place(reference)) is None:
            raise InputError("nothing was saved, because that person is no longer in the staff list; apply, and go on")
        return staff_member(self.roster, self.roster.members[place])


def work_name(iri: str, base: str) -> str:
    """As corrections.csv takes it."""
    identity = iris.identity_at(iri, base)
    return short_name(identity) if identity else iri


def about_author(decided: Decided, action: str, work: str, page: str, author: str, reference: str) -> Rows:
    """A claim or a rejection. It takes the place of the rows that would contradict it."""
    member, place = decided.member(reference), decided.place(reference)
    earlier = [(row, decided.place(row.values["staff"]) == place) for row in decided.claims(page, author)]
    if any(is_same and row.action == action for row, is_same in earlier):
        raise InputError("the corrections say that already, so nothing was saved")
    replaced = [row.place.line or 0 for row, is_same in earlier if is_same or row.action == action == "claim"]
    row = {"action": action, "work": work, "author": author, "value": member.reference, "note": member.name}
    said = f"{name_and_position(author)[0]} is {'' if action == 'claim' else 'not '}{member.name} in {work}"
    return Rows(said, (), [row], replaced)


@dataclass
class StaffQuestion:
    """Whose are the bylines of one spelling?"""

    spelling: Spelling
    base: str
    id: str = field(init=False)
    title: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = self.title = self.spelling.name

    def subjects(self) -> set[str]:
        return {subject for work in self.spelling.works for subject in (work.key, work.page)}

    def works_left(self, decided: Decided) -> int:
        return len({work.page for work in self.open_works(decided)})

    def open_works(self, decided: Decided) -> list[Authorship]:
        return [work for work in self.spelling.works if self._is_open(work, decided)]

    def open_elsewhere(self, decided: Decided) -> list[Authorship]:
        """These are offered too, and do not keep the question open."""
        return [work for work in self.spelling.elsewhere if self._is_open(work, decided)]

    def open_candidates(self, decided: Decided) -> list[Candidate]:
        works = self.open_works(decided)
        return [one for one in self.spelling.candidates if any(_may_be(work, one, decided) for work in works)]

    def _is_open(self, work: Authorship, decided: Decided) -> bool:
        rows, authorities = decided.claims(work.page, work.author), decided.authorities
        if decided.is_excluded(work.page) or any(row.action == "claim" for row in rows):
            return False
        if (PERSON, work.key) in authorities.rows and not work.orcid:
            return False
        if not self.spelling.candidates:
            return not rows and not authorities.has_turned_down(PERSON, work.key, ())
        return any(_may_be(work, candidate, decided) for candidate in self.spelling.candidates)

    def others(self, reference: str | None) -> int:
        """The bylines that a row about the spelling would give to this member, beside those that are asked about."""
        bylines = self.spelling.bylines
        return sum(bylines.values()) - len(self.spelling.works) - (bylines.get(reference, 0) if reference else 0)

    def rows(self, answer: Answer, decided: Decided) -> Rows:
        every = self.open_works(decided)
        works = [work for work in every if work.page + work.author in answer.works]
        takes_all = answer.is_for_everyone and bool(answer.choice)
        more = [work for work in self.open_elsewhere(decided) if takes_all or work.page + work.author in answer.works]
        if not works + more:
            raise InputError("nothing was saved, because no work was ticked")
        if not answer.choice:
            return self._rejected(works + more, len(works) == len(every), decided)
        covers_no_more = answer.is_for_everyone or self.others(answer.choice) <= len(more)
        return self._accepted(answer, works + more, len(works) == len(every) and covers_no_more, decided)

    def _accepted(self, answer: Answer, works: Sequence[Authorship], is_general: bool, decided: Decided) -> Rows:
        """One row for the spelling, if that changes no byline that was not ticked. Else a claim for each work."""
        member, key = decided.member(answer.choice), self.spelling.works[0].key
        is_free = (PERSON, key) not in decided.authorities.rows and key == text_key(PERSON, self.title, decided.words)
        is_general = is_general and is_free
        general = [_authority(PERSON, self.title, STAFF + member.reference, member.name)] if is_general else []
        claims = [
            self._about(decided, "claim", work, member.reference)
            for work in works
            if not is_general or work.orcid or work.key != key or decided.claims(work.page, work.author)
        ]
        return _together(f"{self.title} is {member.name} in {counted(len(works), 'work')}", general, claims)

    def _rejected(self, works: Sequence[Authorship], are_all: bool, decided: Decided) -> Rows:
        """A row for each work keeps it from the member. One for the spelling spares the question in later works."""
        candidates = self.open_candidates(decided)
        # A key is its own spelling, for the few names that a sheet's reader would part otherwise than their source did.
        texts = [self.title if key == text_key(PERSON, self.title, decided.words) else key for key in _keys(works)]
        if not candidates:
            general = [_authority(PERSON, text, UNKNOWN, "not in the staff list") for text in texts]
            return Rows(f"{self.title} is not in the staff list", general)
        members = [candidate.member for candidate in candidates]
        general = [_authority(PERSON, text, NOT + STAFF + one.reference, one.name) for one in members for text in texts]
        rejections = [
            self._about(decided, "reject", work, candidate.member.reference)
            for candidate in candidates
            for work in works
            if _may_be(work, candidate, decided)
        ]
        said = f"{self.title} is not {' or '.join(one.name for one in members)} in {counted(len(works), 'work')}"
        return _together(said, general if are_all else [], rejections)

    def _about(self, decided: Decided, action: str, work: Authorship, reference: str) -> Rows:
        return about_author(decided, action, work_name(work.work, self.base), work.page, work.author, reference)


def _may_be(work: Authorship, candidate: Candidate, decided: Decided) -> bool:
    place = decided.place(candidate.member.reference)
    if place is None or decided.authorities.refuses(PERSON, work.key, f"{STAFF}{place}"):
        return False
    return all(decided.place(row.values["staff"]) != place for row in decided.claims(work.page, work.author))


def _keys(works: Iterable[Authorship]) -> list[str]:
    return sorted({work.key for work in works})


def _authority(kind: str, text: str, target: str, note: str) -> Row:
    return {"kind": kind, "text": text, "target": target, "note": note}


def _together(said: str, authorities: Sequence[Row], parts: Sequence[Rows]) -> Rows:
    corrections = [row for part in parts for row in part.corrections]
    return Rows(said, authorities, corrections, [line for part in parts for line in part.replaced])


@dataclass
class NameQuestion:
    """Which institution, funder or journal does a name stand for?"""

    unlinked: Unlinked
    id: str = field(init=False)
    title: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = self.title = self.unlinked.text

    def subjects(self) -> set[str]:
        return {self._key()}

    def _key(self) -> str:
        may_be_id = " " not in self.title or self.title[-1] in "0123456789X"
        return (may_be_id and address_of(self.unlinked.kind, self.title)) or fold(self.title)

    def works_left(self, decided: Decided) -> int:
        kind, text, target, works, *_ = self.unlinked
        is_answered = (kind, self._key()) in decided.authorities.rows
        return 0 if is_answered or is_turned_down(decided.authorities, kind, text, target) else works

    def rows(self, answer: Answer, decided: Decided) -> Rows:
        kind, text, target, works, _, _, name = self.unlinked
        if answer.choice:
            said = f"{text} is {answer.name or answer.choice} in {counted(works, 'work')}"
            return Rows(said, [_authority(kind, text, answer.choice, answer.name)])
        if target:
            return Rows(f"{text} is not {name or target}", [_authority(kind, text, NOT + target, name)])
        return Rows(f"{text} stays unlinked", [_authority(kind, text, UNKNOWN, "")])


@dataclass
class PairQuestion:
    """Are two works one, or versions of one?"""

    pair: DoubtfulPair
    id: str = field(init=False)
    title: str = field(init=False)
    pages: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.id, self.title = f"{self.pair.work} {self.pair.other}", self.pair.in_words[0] or self.pair.work
        self.pages = [iris.work_page(identity_named(name)) for name in (self.pair.work, self.pair.other)]

    def subjects(self) -> set[str]:
        return set(self.pages)

    def works_left(self, decided: Decided) -> int:
        """Any row about the two settles both questions, so that a pair does not pass from one queue to the other."""
        parting = "separate" if self.pair.action == "merge" else "untie"
        for page, other in (self.pages, self.pages[::-1]):
            for row in decided.on_work.get(page, ()):
                if row.action == "exclude" or (
                    iris.work_page(row.text) == other if row.text else row.action == parting
                ):
                    return 0
        return 2

    def rows(self, answer: Answer, decided: Decided) -> Rows:
        """A choice is a row's action, work and value, parted by spaces."""
        action, work, other, *_ = self.pair
        parted = {"action": "separate" if action == "merge" else "untie", "work": work, "value": other}
        if not answer.choice:
            return Rows(f"{work} and {other} are {'two works' if action == 'merge' else 'not versions'}", (), [parted])
        row = dict(zip(("action", "work", "value"), answer.choice.split(" "), strict=False))
        if row["action"] not in ("merge", "tie") or len(row) < 3:
            raise InputError("that is no answer to this question")
        said = f"{row['work']} is {'the same work as' if row['action'] == 'merge' else 'a version of'} {row['value']}"
        return Rows(said, (), [row] if {row["work"], row["value"]} == {work, other} else [parted, row])


Question = StaffQuestion | NameQuestion | PairQuestion


class Queue:
    """Its questions come in the order of the works that an answer settles."""

    def __init__(self, label: str, questions: Iterable[Question]) -> None:
        self.label = label
        self.questions = {question.id: question for question in questions}
        self._by_subject: defaultdict[str, list[str]] = defaultdict(list)
        for id, question in self.questions.items():
            for subject in question.subjects():
                self._by_subject[subject].append(id)
        self.closed: set[str] = set()

    def update(self, decided: Decided, subjects: Iterable[str]) -> None:
        """Look again at the questions about these subjects."""
        for id in {id for subject in subjects for id in self._by_subject.get(subject, ())}:
            (self.closed.discard if self.questions[id].works_left(decided) else self.closed.add)(id)

    @property
    def left(self) -> int:
        return len(self.questions) - len(self.closed)

    def open_from(self, id: str | None) -> list[str]:
        """The open ones, from this one on and round to those before it."""
        ids = list(self.questions)
        start = ids.index(id) if id in self.questions else 0
        return [one for one in ids[start:] + ids[:start] if one not in self.closed]
