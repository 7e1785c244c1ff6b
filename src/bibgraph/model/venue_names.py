"""Whether two names can be those of one journal or conference, in full or abbreviated.

`JournalNames` is strict, since there a name alone makes a link. `venue_fit` is lenient, since there a title and
authors agree already.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal

from bibgraph.model.text import fold

# Abbreviations leave out articles, prepositions and conjunctions. `a` is kept, as in Physical Review A.
_LEFT_OUT = frozenset({"the", "of", "and", "for", "in", "on", "de", "des", "du", "et", "fur", "und", "der", "la", "y"})
FILLERS = _LEFT_OUT | {"a", "an", "annual", "d", "l", "le"}
"""What the lenient comparison ignores."""
MEETING = frozenset(
    {"conf", "conference", "congress", "meeting", "proc", "proceedings", "symp", "symposium", "workshop"}
)
JOURNAL = frozenset({"bulletin", "j", "journal", "letters", "magazine", "record", "review", "trans", "transactions"})


def name_key(name: str) -> tuple[str, ...]:
    words = fold(name).split()
    return tuple(word for word in words if word not in _LEFT_OUT) or tuple(words)


def initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


VenueFit = Literal["same", "unknown", "different"]

_LONGEST = 200
_GENERIC = MEETING | {"int", "intl", "international"}
_COUNT = re.compile(r"\d+(?:st|nd|rd|th)?")
# "Stroke; a journal of cerebral circulation", "Lancet (London, England)"
_ADDITION = re.compile(r" ?[:;(\[=]| [-\u2013\u2014] |, ")
_PREPRINT_SERVER = re.compile(r"rxiv\b|\b(?:corr|ssrn|preprints?|research square|working papers?|discussion papers?)\b")


@lru_cache(maxsize=1024)
def is_preprint_server(name: str) -> bool:
    return bool(_PREPRINT_SERVER.search(name.lower()))


@lru_cache(maxsize=4096)
def venue_fit(one: str, other: str) -> VenueFit:
    if not one or not other:
        return "unknown"
    words, other_words = _words(one), _words(other)
    if any(_abbreviates(a, b) or _abbreviates(b, a) for a in _forms(one) for b in _forms(other)):
        forms = {_form_of_publishing(words), _form_of_publishing(other_words)}
        return "different" if forms == {"meeting", "journal"} else "same"
    if MEETING.intersection(words) and MEETING.intersection(other_words):
        # A conference's short name, such as SIGMOD, need not be made of its long one.
        return "unknown" if sorted(len(_forms(name)[0]) == 1 for name in (one, other)) == [False, True] else "different"
    return "different"


def can_stand_for(short: str, full: str) -> bool:
    """Whether the whole of one name is an abbreviation of the whole of the other."""
    # PubMed writes Proc Natl Acad Sci U S A.
    words = " ".join(name_key(short)).removesuffix(" u s a").removesuffix(" usa").split()
    full_words = list(name_key(full))
    return len("".join(words)) + 2 <= len("".join(full_words)) and _abbreviates(words, full_words)


def names_venue(text: str, name: str) -> bool:
    """Whether the words of a name occur in a row in a text, in full or cut short on either side."""
    words, own = _words(text, longest=5 * _LONGEST), _forms(name)[0]
    for start in range(len(words) - len(own) + 1) if own else ():
        pairs = list(zip(own, words[start:], strict=False))
        agree = all(a.startswith(b) or b.startswith(a) for a, b in pairs)
        if agree and sum(min(len(a), len(b)) for a, b in pairs) >= max(4, 2 * len(own)):
            return True
    return False


def _words(name: str, longest: int = _LONGEST) -> list[str]:
    return [word for word in fold(name[:longest]).split() if word not in FILLERS and not _COUNT.fullmatch(word)]


def _form_of_publishing(words: list[str]) -> str:
    return "journal" if JOURNAL.intersection(words) else "meeting" if MEETING.intersection(words) else ""


@lru_cache(maxsize=4096)
def _forms(name: str) -> list[list[str]]:
    """The words of the whole name and then of its parts, each without and with generic words."""
    forms = []
    for part in (name, *_ADDITION.split(name[:_LONGEST])[:2]):
        words = _words(part)
        forms += [[word for word in words if word not in _GENERIC] or words, words]
    # A society's initials, as in "ACM SIGMOD Record", are often left out.
    acronyms = {word.lower() for word in name[:_LONGEST].split() if word.isupper()}
    forms += [forms[0][start:] for start in (1, 2) if set(forms[0][:start]) <= acronyms and len(forms[0]) > start + 1]
    return [form for number, form in enumerate(forms) if form not in forms[:number]]


def _abbreviates(short: list[str], long: list[str]) -> bool:
    """Whether each short word is a long one cut or contracted, or the initials of several."""
    return bool(short) and ("".join(short) == "".join(long) or _spells(short, long))


def _spells(short: list[str], long: list[str]) -> bool:
    if not short or not long:
        return not short and not long
    word = short[0]
    if _is_cut_from(word, long[0]) and _spells(short[1:], long[1:]):
        return True
    return len(word) > 1 and word == initials(long[: len(word)]) and _spells(short[1:], long[len(word) :])


def _is_cut_from(word: str, full: str) -> bool:
    letters = iter(full)
    return full.startswith(word) or (word[0] == full[0] and len(word) <= 5 and all(c in letters for c in word))


class JournalNames:
    def __init__(self) -> None:
        self._journals: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_initials: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)

    def add(self, journal: str, names: Iterable[str]) -> None:
        for words in map(name_key, names):
            self._journals[words].add(journal)
            self._by_initials[initials(words)].add(words)

    def find(self, name: str) -> list[str]:
        """The journals that have this name, else those that it abbreviates or writes out."""
        words = name_key(name)
        if words in self._journals:
            return sorted(self._journals[words])
        return self._fitting(
            words, lambda other: _surely_abbreviates(words, other) or _surely_abbreviates(other, words)
        )

    def in_full(self, name: str) -> list[str]:
        """The journals that this name abbreviates."""
        words = name_key(name)
        return self._fitting(words, lambda other: _surely_abbreviates(words, other))

    def _fitting(self, words: tuple[str, ...], fits: Callable[[tuple[str, ...]], bool]) -> list[str]:
        # A title of one word is never abbreviated.
        alike = self._by_initials.get(initials(words), ()) if len(words) > 1 else ()
        return sorted({journal for other in filter(fits, alike) for journal in self._journals[other]})


def _surely_abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    pairs = list(zip(short, full, strict=True))
    # Cell Research is not short for Cellular Research: a real abbreviation leaves few long words whole.
    kept = sum(one == other and len(one) > 7 for one, other in pairs)
    return kept < sum(one != other for one, other in pairs) and all(_shortens(one, other) for one, other in pairs)


def _shortens(short: str, full: str) -> bool:
    if short == full:
        return True
    if len(full) - len(short) < 2 or not short.isalpha():
        return False
    if len(short) == 1:
        return full in ("journal", "jornal", "zeitschrift")
    return full.startswith(short) or (short, full) in (("natl", "national"), ("jpn", "japanese"), ("jpn", "japan"))
