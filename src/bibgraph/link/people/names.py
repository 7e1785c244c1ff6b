"""People's names as the matcher compares them: how well two agree, and how much a shared one says."""

import math
import sqlite3
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from bibgraph.model.name_matching import generation, generations_differ, name_parts, name_words
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

# How well two sets of given names agree.
CLASH, INITIALS, FIRST_NAME, WHOLE = range(4)


class ComparedName(NamedTuple):
    given: str
    family: str
    generation: int  # 1 for Sr., 2 for Jr., and 0 where the name does not say


class Context(NamedTuple):
    """What a work says about all of its people."""

    names: list[tuple[str, str]]  # given and family, as they are compared
    venue: str | None
    title: str | None


NAME_KEY = "replace(given, ' ', '') || family"
"""In SQL, for the table `person`: the key under which authorities.csv has a name."""


def compared_name(person: Contributor) -> ComparedName:
    """Sources split names differently, so all but the last word counts as given: `jose garcia` and `lopez`."""
    given, family, suffix = name_parts(person)
    given = given.lower() if _is_one_plain_word(given) and not given.isupper() else name_words(given)
    if _is_one_plain_word(family):
        return ComparedName(given, family.lower(), generation(suffix))
    *more, last = fold(family).split() or [""]
    return ComparedName(" ".join([given, *more]).lstrip(), last, generation(suffix))


def _is_one_plain_word(text: str) -> bool:
    """Most names are, and they need no folding."""
    return text.isascii() and text.isalpha()


def name_agreement(one: ComparedName, other: ComparedName) -> int:
    """For two names with one family name."""
    return CLASH if generations_differ(one.generation, other.generation) else agreement(one.given, other.given)


def agreement_with_person(name: ComparedName, known: Collection[ComparedName]) -> int:
    """How well a name agrees with all the spellings under which a person is known.

    One spelling that clashes rules the name out: Ann C. is not someone who is known as Ann and as Ann B. The exception
    is a person with two different names, as Bill and William, one of which agrees.
    """
    fits = {spelling: name_agreement(name, spelling) for spelling in known}
    agreeing = [spelling for spelling, fit in fits.items() if fit > INITIALS]
    for clashing in (spelling for spelling, fit in fits.items() if fit == CLASH):
        if all(name_agreement(clashing, spelling) != CLASH for spelling in agreeing):
            return CLASH
    return max(fits.values())


@lru_cache(maxsize=20_000)
def agreement(given: str, other: str) -> int:
    words, other_words = given.split(), other.split()
    if not words or not other_words:
        return INITIALS if given == other else CLASH
    if given.replace(" ", "") == other.replace(" ", ""):
        return WHOLE if max(map(len, words)) > 1 and max(map(len, other_words)) > 1 else INITIALS
    # A middle name is often left out, and any name can be cut to its initial.
    if not all(a == b or a == b[0] or a[0] == b for a, b in zip(words, other_words, strict=False)):
        return CLASH
    if len(words[0]) == 1 or len(other_words[0]) == 1:
        return INITIALS
    # Jun and Jun Ho are more often two people than Ann and Ann B. are.
    shared = min(len(words), len(other_words))
    return INITIALS if any(len(word) > 1 for word in (*words[shared:], *other_words[shared:])) else FIRST_NAME


# The commonest family names of science. A small collection cannot tell by itself that they are common.
_LISTED = """
    wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang xie song tang han
    feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai du ye cheng su wei lu ding ren shen yao cui zhong
    tan fan jin shi liao jia xia fu fang bai yan chang chan wong cheung ng ho hsu tsai kim lee park choi jung jeong
    kang cho yoon jang lim shin oh seo kwon hwang ahn hong nguyen tran le pham kumar singh sharma gupta patel das
    khan ali ahmed ahmad hussain sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi kato smith
    johnson williams brown jones miller davis wilson taylor anderson thomas martin garcia rodriguez martinez lopez
    gonzalez hernandez fernandez sanchez perez silva santos oliveira souza costa pereira muller schmidt
"""
COMMON_FAMILIES = frozenset(_LISTED.split())


class Rarity:
    """How unlikely it is that two people have one name, judged by the names of the whole collection."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._known: dict[tuple[str, str], float] = {}
        # A small collection counts as a sample of a larger one.
        self._names = max(database.execute("SELECT sum(names) FROM family_name").fetchone()[0], 20_000)

    def of(self, given: str, family: str) -> float:
        """From 0, for a name that many share, to about 10."""
        if (given, family) not in self._known:
            families, givens = self._count("family_name", family), self._count("given_name", given)
            if family in COMMON_FAMILIES:
                families = max(families, self._names // 100)
                givens = max(givens, self._names // 1000 if len(given) <= 4 else 1)
            if len(given.partition(" ")[0]) <= 1:
                givens = self._names // 20
            self._known[given, family] = min(10, max(0, math.log(self._names / (families * givens))))
        return self._known[given, family]

    def _count(self, table: str, name: str) -> int:
        row = self._database.execute(f"SELECT names FROM {table} WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 1
