"""Finding any of many people's names in a text, at a cost that depends on the text and not on how many they are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from bibgraph.model.text import fold

WITHHELD = "[name withheld]"

# Chinese and Japanese have no spaces between words, so outside Latin, Greek and Cyrillic each letter counts as a word.
_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u052f\u1e00-\u1eff]+|[^\W_]")
_INSIDE_A_NAME = re.compile(r'[^,;:"/()\[\]|&]{0,3}')
_AFTER_A_FAMILY_NAME = re.compile(r",?[ ._-]?")
_ORCID = re.compile(r"(?:https?://orcid\.org/)?([0-9]{4}(?:-[0-9]{4}){2}-[0-9]{3}[0-9X])")
_ADDRESS = re.compile(r"""https?://[^\s"<>]*[^\s"<>.,;)]""")
_TITLE_BEFORE = re.compile(r"\b(?:Dr|Dre|Dra|Prof|Professor|Mr|Mrs|Ms|Mme|Frau|Herr)\.? $")
_PERSON_AFTER = re.compile(r" et al\b|['’]s\b| (?:[Ll]ab|[Ll]aboratory|[Gg]roup)\b|教授|先生|博士")
_PLACE_BEFORE = re.compile(r"\b(?:University|College|Institute) of $")
_PLACE_AFTER = re.compile(r" (?:University|College|Hospital|Street|Road|Avenue)\b")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MOST_WORDS = 18  # of one part of a name; in some scripts each is a letter
_SHORT = 3  # a family name of so few letters is often a word too: An, He, May


class Name(NamedTuple):
    given: str
    family: str


class Form(IntEnum):
    """How much of a name a text must have. Each takes in those before it."""

    IN_FULL = 0  # Ada Tester, or an id
    DOTTED = 1  # A. Tester; Tester, A.
    CITED = 2  # Tester A. In a title this is too often something else, as in "A Green Roof".


class Wanted(NamedTuple):
    form: Form
    families: Set[str] = frozenset()  # these also count alone, unless they look like a word, a place or a namesake
    in_any_use: bool = False  # they count even then


class Mention(NamedTuple):
    start: int
    end: int
    people: Sequence[int]


def is_initials(given: str) -> bool:
    return given.isupper() and bool(re.fullmatch(r"(?:\w(?:[. -]+|$))+|[A-Z]{2,3}", given))


def spellings(name: str) -> set[str]:
    """The keys of a name: its words run together, without accents, and also with ue for ü."""
    return {"".join(words) for words in _spelt(name)}


def _spelt(name: str) -> list[list[str]]:
    return [words for text in (name, name.lower().translate(_UMLAUTS)) if (words := _words(text))]


def _words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text.lower())
    return [word.lower() if word.isascii() else fold(word) for word in _WORD.findall(text)]


class NameSearch:
    """People are numbers of the caller's choice."""

    def __init__(self) -> None:
        self._beginnings: set[str] = set()  # of family names, word by word
        self._unfinished: set[str] = set()  # those of them that go on
        self._given_words: set[str] = set()
        self._families: set[str] = set()
        self._alone: defaultdict[str, list[int]] = defaultdict(list)  # names that need no word beside them
        self._with_given: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._with_initial: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._ids: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, person: int, names: Iterable[Name], ids: Iterable[str]) -> None:
        for id in ids:
            self._ids[id].append(person)
        for name in names:
            in_full = name.given and not is_initials(name.given)
            givens = spellings(name.given) | spellings(name.given.split()[0]) if in_full else set()
            self._given_words.update(givens, *(_spelt(name.given) if in_full else ()))
            for words in _spelt(name.family):
                family = "".join(words)
                self._families.add(family)
                whole = [*(given + family for given in givens), *(family + given for given in givens)]
                self._beginnings.update(accumulate(words), whole)
                self._unfinished.update(accumulate(words[:-1]))
                for key in whole if name.given else [family]:
                    self._alone[key].append(person)
                for given in givens:
                    self._with_given[family, given].append(person)
                if name.given:
                    self._with_initial[family, fold(name.given[0])].append(person)

    def has(self, text: str, wanted: Wanted) -> bool:
        return any(self.mentions(text, wanted))

    def without(self, text: str, wanted: Wanted) -> str:
        pieces, done = [], 0
        for start, end in sorted(mention[:2] for mention in self.mentions(text, wanted)):
            if start >= done:
                pieces += [text[done:start], WITHHELD]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def mentions(self, text: str, wanted: Wanted) -> Iterator[Mention]:
        if self._ids:
            orcids = _ORCID.finditer(text) if "-000" in text else ()  # every ORCID has that in it
            for found in (*orcids, *_ADDRESS.finditer(text)):
                if people := self._ids.get(found[found.lastindex or 0]):
                    yield Mention(found.start(), found.end(), people)
        words = _words(text)
        if self._beginnings.isdisjoint(words):
            return
        firsts = [
            at for at, word in enumerate(words) if word in self._beginnings and self._may_begin(words, at, wanted)
        ]
        if not firsts:
            return
        passage = _Passage(text, words)
        for first in firsts:
            for last, key in passage.runs(first, 1):
                if key not in self._beginnings:
                    break
                if key in self._alone:
                    yield passage.mention(first, last, self._alone[key])
                if key in self._families:
                    yield from self._around(passage, first, last, key, wanted)

    def _may_begin(self, words: Sequence[str], place: int, wanted: Wanted) -> bool:
        """A quick test by the words alone, which passes over most namesakes."""
        word = words[place]
        if word in self._alone or word in self._unfinished or word in wanted.families:
            return True
        beside = (*words[max(0, place - 4) : place], *words[place + 1 : place + 2])
        return not self._given_words.isdisjoint(beside) or any(
            len(other) <= 3 and (word, other[:1]) in self._with_initial for other in beside
        )

    def _around(self, passage: "_Passage", first: int, last: int, family: str, wanted: Wanted) -> Iterator[Mention]:
        """The mentions that have their family name in the words from `first` to `last`."""
        before = passage.initials(first - 1, -1) if passage.is_joined(first) else []
        goes_on = passage.is_joined(last + 1, _AFTER_A_FAMILY_NAME)
        after = passage.initials(last + 1, 1) if goes_on else []
        for following in (first, *before):  # middle initials may stand between
            for start, given in passage.runs(following - 1, -1) if passage.is_joined(following) else ():
                if people := self._with_given.get((family, given)):
                    yield passage.mention(start, last, people)
        for end, given in passage.runs(last + 1, 1) if goes_on else ():
            if people := self._with_given.get((family, given)):
                yield passage.mention(first, end, people)
        for initial in (*before, *after[:1]):
            people = self._with_initial.get((family, passage.words[initial][0]))
            form = Form.DOTTED if passage.has_dot(initial) else Form.CITED
            if people and (form <= wanted.form or family in wanted.families):
                if initial < first:
                    yield passage.mention(initial, last, people)
                else:
                    yield passage.mention(first, after[-1], people, with_dot=True)
        if family in wanted.families:
            is_namesake = after or (before and passage.has_dot(before[0]))
            if wanted.in_any_use or (not is_namesake and passage.is_about_a_person(first, last)):
                yield passage.mention(first, last, ())


class _Passage:
    """A text, word by word. A step is 1 to the right, or -1 to the left."""

    def __init__(self, text: str, words: list[str]) -> None:
        self.text, self.words = text, words
        self._spans = [word.span() for word in _WORD.finditer(text)]

    def is_joined(self, place: int, gap: re.Pattern[str] = _INSIDE_A_NAME) -> bool:
        """Whether this word can be in one name with the word before it."""
        spans = self._spans
        return 0 < place < len(spans) and bool(gap.fullmatch(self.text, spans[place - 1][1], spans[place][0]))

    def runs(self, place: int, step: int) -> Iterator[tuple[int, str]]:
        """Ever longer runs of words from this one: where each ends, and its key."""
        key = ""
        for end in range(place, place + step * _MOST_WORDS, step):
            key = key + self.words[end] if step > 0 else self.words[end] + key
            yield end, key
            if not self.is_joined(max(end, end + step)):
                return

    def initials(self, place: int, step: int) -> list[int]:
        found: list[int] = []
        for end, _ in self.runs(place, step):
            word = self.text[slice(*self._spans[end])]
            if not word.isupper() or len(word) > (3 if step > 0 and not found else 2) or len(found) == 3:
                break
            found.append(end)
        return found

    def has_dot(self, place: int) -> bool:
        return len(self.words[place]) == 1 and self.text.startswith(".", self._spans[place][1])

    def is_about_a_person(self, first: int, last: int) -> bool:
        start, end = self._spans[first][0], self._spans[last][1]
        before = self.text[max(0, start - 20) : start]
        if _TITLE_BEFORE.search(before) or _PERSON_AFTER.match(self.text, end):
            return True
        is_place = _PLACE_BEFORE.search(before) or _PLACE_AFTER.match(self.text, end)
        return end - start > _SHORT and not self.text[start:end].islower() and not is_place

    def mention(self, first: int, last: int, people: Sequence[int], with_dot: bool = False) -> Mention:
        end = self._spans[last][1]
        return Mention(self._spans[first][0], end + (with_dot and self.text.startswith(".", end)), people)
