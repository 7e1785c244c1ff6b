"""People's names as they are compared: a last word, and the words before it."""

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
