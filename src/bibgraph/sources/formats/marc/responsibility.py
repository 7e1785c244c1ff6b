"""What the title page (245 $c) says that someone did. Older records name people in 700 with no relator."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from bibgraph.model.text import fold
from bibgraph.model.work import Contributor
from bibgraph.sources.flat.deep import DeepRecord
from bibgraph.sources.flat.record import FieldTarget, tags

_BY = ("by", "von", "par", "por", "di", "door", "av", "af", "de")
_AND = ("and", "und", "et", "y", "e", "en", "och", "og", "i", "with")
_AND_OTHERS = re.compile(r"\bet al\b|\band (?:\w+ ){0,2}others\b|\bu a\b|\bi dr\b|\bweitere\b")
_LONGEST = 3000


class _Word(NamedTuple):
    text: str  # folded
    is_lower: bool


class Statement:
    def __init__(self, record: DeepRecord, text: str, names: str, *, has_one_author: bool) -> None:
        """`names` has the record's names, whose words say nothing of a role."""
        self._record, self._has_one_author = record, has_one_author
        self._parts = [words for part in text[:_LONGEST].split(";") if (words := list(_words(part)))]
        self._is_cut = bool(_AND_OTHERS.search(fold(text))) or len(text) > _LONGEST
        self._names = set(fold(names).split()) if self._parts else set()
        self._roles = tags(record.reading.tables, "responsibility")

    def field_of(self, name: Contributor) -> str:
        if found := self._place_of(name):
            doubt = "245 $c has words before the name that are not understood"
            field = self._stated(*found)
        elif self._has_one_author:
            doubt, field = "a thesis has one author", None
        elif self._is_cut:
            doubt, field = "245 $c is cut short", self._stated(self._parts[0], len(self._parts[0]))
        else:
            doubt, field = "245 $c does not have the name", None if self._parts else "authors"
        if not field:
            outcome = "published as a contributor, not an author; give the role in $e or $4"
            fault = f"{name.name} has no relator, and {doubt}"
            self._record.reading.warn("doubtful-role", "700", name.name or "", fault, outcome)
        return field or "contributors"

    def _place_of(self, name: Contributor) -> tuple[list[_Word], int] | None:
        """Where the family name stands. Of two places, the one after the given name or its initial."""
        family = max(fold(name.family or name.name or "").split(), key=len, default="")
        written = [word.text for part in self._parts for word in part]
        spelt = [family] if family in written else get_close_matches(family, written, 1, 0.85)
        places = [(part, n) for part in self._parts for n, word in enumerate(part) if word.text in spelt]
        # DeGroot in a heading is de Groot on the title page.
        pairs = ((part, n) for part in self._parts for n in range(len(part) - 1))
        places = places or [(part, n) for part, n in pairs if part[n].text + part[n + 1].text == family]
        given = fold(name.given or "").partition(" ")[0]

        def likeness(place: tuple[list[_Word], int]) -> tuple[bool, bool]:
            before = [word.text for word in place[0][max(place[1] - 3, 0) : place[1]]]
            return given in before, given[:1] in before

        return max(places, key=likeness, default=None)

    def _stated(self, part: list[_Word], place: int) -> str | None:
        """By the last role before the place, else by one at the end, as in `Ada Tester, editor`."""
        role: FieldTarget | None = None
        is_plain, is_joined = True, False
        for word in part[:place]:
            if found := self._role(word):
                # Of `written and illustrated by`, the one that stands first in tags.toml counts.
                role = role if role and is_joined and role.rank < found.rank else found
            elif word.is_lower and not self._is_filler(word.text):
                is_plain = False
            is_joined = bool(found) or (is_joined and word.text not in _BY and word.text not in self._names)
        if not role and part[0].text not in _BY:
            role = self._role(part[-1])
        return role.field if role else "authors" if is_plain else None

    def _role(self, word: _Word) -> FieldTarget | None:
        return None if word.text in self._names else self._roles.get(word.text)

    def _is_filler(self, text: str) -> bool:
        known = (_BY, _AND, ("al", "others"), self._names, self._record.words.particles)
        return any(text in words for words in known)


def _words(text: str) -> Iterator[_Word]:
    for word in text.split():
        yield from (_Word(piece, word.lstrip("[(")[:1].islower()) for piece in fold(word).split())
