"""People's names as they are compared: a last word, and the words before it."""

from functools import lru_cache

from bibgraph.model.names import is_initials
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

# How well two sets of given names agree.
CLASH, INITIALS, FIRST_NAME, WHOLE = range(4)


def compared_name(person: Contributor) -> tuple[str, str]:
    """Sources split names differently, so all but the last word counts as given: `jose garcia` and `lopez`."""
    given, family = (person.given or "", person.family) if person.family else _split(person.name or "")
    given = given.lower() if _is_one_plain_word(given) and not given.isupper() else _given_words(given)
    if _is_one_plain_word(family):
        return given, family.lower()
    *more, last = fold(family).split() or [""]
    return " ".join([given, *more]).lstrip(), last


def _split(name: str) -> tuple[str, str]:
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.rpartition(" ")
        if given and is_initials(family):
            return family, given
    return given, family


def _is_one_plain_word(text: str) -> bool:
    """Most names are, and they need no folding."""
    return text.isascii() and text.isalpha()


@lru_cache(maxsize=20_000)
def _given_words(given: str) -> str:
    return fold(" ".join(" ".join(word) if is_initials(word) else word for word in given.split()))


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
