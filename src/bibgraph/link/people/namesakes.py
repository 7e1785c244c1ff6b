"""Telling namesakes apart: which identified person, if any, is each author who has no id?

Every clue is worth points. An author is linked to the person who has enough of them, if no other comes close.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.link.people.names import (
    CLASH,
    FIRST_NAME,
    INITIALS,
    WHOLE,
    ComparedName,
    Context,
    Rarity,
    agreement,
    agreement_with_person,
    name_agreement,
)
from bibgraph.link.stage import reading
from bibgraph.model.text import fold

_ENOUGH = 5.0
_LEAD = 3.0  # over the next person
_TIE = 0.5  # this many must come from co-authors or an affiliation
_SURE = 12.0  # enough to be evidence for further links, where a mistake would spread
_NEAR = 4.0  # enough to be shown for review
_ROUNDS = 2
# A clue that many namesakes share tells none of them apart, and passing over it keeps the time linear.
_MOST_SHARERS = 8
_MOST_CANDIDATES = 3
_MOST_PLACES = 5

_AGREEMENT_POINTS = {WHOLE: 0.0, FIRST_NAME: -0.5, INITIALS: -1.5}
_NAME = 0.4  # times its rarity
_CO_AUTHOR = 0.65  # times the rarity of the co-author's name
_PLACE = 3.0
_VENUE = 1.5
_WORD = 1.25  # of the title, for up to three

_LONG_WORD = re.compile(r"\w{5,}")
_decode_context = msgspec.msgpack.Decoder(Context).decode


class Namesake(NamedTuple):
    """One mention of a person. `person` is None if it has no id."""

    family: str
    given: str
    generation: int
    page: str
    node: str
    person: str | None
    places: str
    context: bytes


class Decision(NamedTuple):
    page: str
    node: str
    person: str
    method: str | None  # None for a near miss
    points: float


class _Author:
    """A mention, with its clues."""

    __slots__ = ("clues", "co_authors", "mention", "name", "places", "venue", "words")

    def __init__(self, mention: Namesake) -> None:
        context = _decode_context(mention.context)
        self.mention, self.venue = mention, context.venue
        self.name = ComparedName(mention.given, mention.family, mention.generation)
        # Given names, by family name and initial.
        self.co_authors = {f"{family} {given[:1]}": given for given, family in context.names}
        self.co_authors.pop(f"{mention.family} {mention.given[:1]}", None)
        self.places = [_place_words(text) for text in mention.places.split("\n")[:_MOST_PLACES] if text]
        self.words = frozenset(_LONG_WORD.findall((context.title or "")[:300].lower()))
        places = {"@" + word for place in self.places for word in place}
        self.clues = ["=" + mention.given, *self.co_authors, *places, *self.words]


@lru_cache(maxsize=2000)
def _place_words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


@dataclass
class _Person:
    """What the works of an identified person say."""

    names: set[ComparedName] = field(default_factory=set)  # of the mentions that have the id, or are very sure
    linked_names: set[ComparedName] = field(default_factory=set)  # of all the mentions that were linked or may be
    pages: set[str] = field(default_factory=set)
    co_authors: dict[str, str] = field(default_factory=dict)
    places: dict[frozenset[str], None] = field(default_factory=dict)
    venues: set[str | None] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def add(self, author: _Author) -> None:
        self.names.add(author.name)
        self.pages.add(author.mention.page)
        for key, given in author.co_authors.items():
            self.co_authors[key] = max(given, self.co_authors.get(key, ""), key=len)
        self.places.update(dict.fromkeys(author.places if len(self.places) < 2 * _MOST_PLACES else ()))
        self.venues.add(author.venue)
        self.words |= author.words


def decide(path: Path, groups: Sequence[Sequence[Namesake]]) -> list[Decision]:
    """For a worker. Each group has the mentions of one family name and initial."""
    with reading(path) as database:
        rarity = Rarity(database)
        return [decision for group in groups for decision in _Group(group, rarity).decisions()]


class _Group:
    def __init__(self, mentions: Sequence[Namesake], rarity: Rarity) -> None:
        self._rarity = rarity
        self._people: defaultdict[str, _Person] = defaultdict(_Person)
        self._sharers: defaultdict[str, set[str]] = defaultdict(set)  # people, by clue
        givens = {mention.given for mention in mentions if mention.person}
        self._open = [_Author(m) for m in mentions if not m.person and any(agreement(m.given, g) for g in givens)]
        for mention in mentions if self._open else ():
            if mention.person:
                self._learn(mention.person, _Author(mention))

    def decisions(self) -> Iterator[Decision]:
        """What one round links is evidence in the next."""
        near: list[Decision] = []
        for _ in range(_ROUNDS):
            found = {author: decision for author in self._open if (decision := self._decide(author))}
            linked = dict.fromkeys(self._without_rivals({author: d for author, d in found.items() if d.method}))
            near = [decision._replace(method=None) for author, decision in found.items() if author not in linked]
            for author in linked:
                if found[author].points >= _SURE:
                    self._learn(found[author].person, author)
                self._people[found[author].person].pages.add(author.mention.page)
                yield found[author]
            self._open = [author for author in self._open if author not in linked]
            if not any(found[author].points >= _SURE for author in linked):
                break
        yield from near

    def _without_rivals(self, claims: dict[_Author, Decision]) -> Iterator[_Author]:
        """Two authors of one work are not one person. Nor are Bo and Beatrix, though each fits a known B."""
        on_work = Counter((decision.person, decision.page) for decision in claims.values())
        for author, decision in claims.items():
            self._people[decision.person].linked_names.add(author.name)
        for author, decision in claims.items():
            person = self._people[decision.person]
            has_rival = any(name_agreement(author.name, name) == CLASH for name in person.linked_names)
            if on_work[decision.person, decision.page] == 1 and (author.name in person.names or not has_rival):
                yield author

    def _learn(self, person: str, author: _Author) -> None:
        self._people[person].add(author)
        for clue in author.clues:
            self._sharers[clue].add(person)

    def _decide(self, author: _Author) -> Decision | None:
        candidates = self._candidates(author)
        scored = sorted((*self._points(author, self._people[person]), person) for person in candidates)
        if not scored or scored[-1][0] < _NEAR:
            return None
        points, method, person = scored[-1]
        is_clear = method and points >= _ENOUGH and (len(scored) == 1 or points - scored[-2][0] >= _LEAD)
        return Decision(author.mention.page, author.mention.node, person, method if is_clear else None, points)

    def _candidates(self, author: _Author) -> list[str]:
        """The people who share the most clues with the author."""
        shared: dict[str, int] = {}
        for clue in author.clues:
            sharers = self._sharers.get(clue)
            if sharers and len(sharers) <= _MOST_SHARERS:
                weight = 3 if clue in author.co_authors else 1
                for person in sharers:
                    shared[person] = shared.get(person, 0) + weight
        fitting = (p for p in shared if any(name_agreement(author.name, name) for name in self._people[p].names))
        return sorted(fitting, key=lambda person: (-shared[person], person))[:_MOST_CANDIDATES]

    def _points(self, author: _Author, person: _Person) -> tuple[float, str]:
        """The points and the method. The method is empty if neither co-authors nor affiliation give enough."""
        mention = author.mention
        fit = agreement_with_person(author.name, person.names)
        if fit == CLASH or mention.page in person.pages:
            return 0, ""
        name = self._rarity.of(mention.given if fit > INITIALS else mention.given[:1], mention.family)
        co_authors = _CO_AUTHOR * _diminishing(list(self._shared_co_authors(author, person)))
        place = _PLACE * max((_overlap(one, other) for one in author.places for other in person.places), default=0)
        venue = _VENUE if author.venue and author.venue in person.venues else 0
        words = _WORD * min(3, sum(sorted(1 / len(self._sharers[word]) for word in author.words & person.words)))
        points = _NAME * name + _AGREEMENT_POINTS[fit] + co_authors + place + venue + words
        if max(co_authors, place) < _TIE:
            return points, ""
        return points, "co-authors" if co_authors >= place else "affiliation"

    def _shared_co_authors(self, author: _Author, person: _Person) -> Iterator[float]:
        for key in author.co_authors.keys() & person.co_authors.keys():
            given = author.co_authors[key]
            if fit := agreement(given, person.co_authors[key]):
                rarity = self._rarity.of(given if fit > INITIALS else given[:1], key.partition(" ")[0])
                yield rarity / len(self._sharers[key])


def _diminishing(values: list[float]) -> float:
    """A team shares its papers, so a second shared co-author says less than the first."""
    return sum(value * 0.8**place for place, value in enumerate(sorted(values, reverse=True)))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Any two affiliations share words such as `department`, so the first three tenths do not count."""
    shared = len(one & other)
    return max(0.0, shared / (len(one) + len(other) - shared) - 0.3) / 0.7
