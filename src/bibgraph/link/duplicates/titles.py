"""Titles as they are compared, and the words that matter in them."""

import re
from typing import Literal

from rapidfuzz.distance import Indel

from bibgraph.model.text import fold


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLE_FILLERS = _word_set("a an and of the")
KEY_FILLERS = TITLE_FILLERS | _word_set("as at by for from in is on to with")
NEGATIONS = _word_set("no non not without")
# A title that has no other words heads a section of every issue.
HEADING = _word_set(
    """about abstract abstracts acknowledgement acknowledgements acknowledgment acknowledgments advertisement
    afterword announcement announcements annual appendix author authors back bibliography board book books
    brief calendar call calls chair chairs chief column comment commentary comments committee conclusion
    conclusions content contents contributors copyright corner correction corrections correspondence
    corrigendum cover desk discussion editor editorial editorials editors einleitung epilogue errata erratum
    events for foreword from front glossary guest highlights in index information inhalt inside instructions
    introduccion introduction issue keynote letter letters list masthead matter meeting meetings memoriam
    message news no note notes notice notices obituaries obituary opening page panel papers preface
    presentacion presentation president prologue publications publisher received references remarks reply
    report reports response retraction review reviewers reviews s section special subject summary table this
    to untitled volume vorwort welcome"""
)


TitleFit = Literal["equal", "close", "part", "different"]

_LONGEST = 400
# Databases add notes such as "[Review] [45 refs]", "[Chinese]" and "(Extended Abstract)".
_NOTE = re.compile(r"(?<=\S)\[[^\[\]]{1,60}\]\.?$|(?<=\S )(?:\[[^\[\]]{1,60}\]|\([^()]{1,60}\))(?![\w-])")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_COUNTED = {"one": "1", "two": "2", "three": "3", "four": "4", "first": "1", "second": "2", "third": "3"}
NUMBER_WORDS = _ROMAN | _COUNTED
_BREAK = re.compile(r"[:;,?!()/=：，。（）\u2013\u2014]|\. | - |--")
# What some databases add to a title, and others do not: "(Extended Abstract)", "Tutorial:".
_GENRES = frozenset({"abstract", "demo", "extended", "invited", "panel", "paper", "session", "summary", "tutorial"})
_GENRE_FIRST = re.compile(r"^(?:an? )?(?:panel|report|tutorial) on ", re.I)
_DIGITS = re.compile(r"\d+")
_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retract(?:ion|ed)|withdrawn|expression of concern|"
    r"corrections? (?:to|for)|^(?:author |publisher )?corrections?|correction$|repl(?:y|ies)|rejoinder|^re|"
    r"^(?:authors? (?:s )?)?response to|^comment(?:s|ary)? on|^discussion of|^(?:book )?review of|supplement(?:ary|al)|"
    r"reprint(?:ed)?|vol \d+ (?:pg|art))\b"
)
# Databases differ in what they call one, and Web of Science only adds "(vol 12, pg 45, 2021)".
_CORRECTION = re.compile("errat|corr|^vol ")
# Scopus and Embase only add "(Journal of Kites (2021) 12 (45-52))".
_TARGET_IN_BRACKETS = re.compile(r" \([^()]+\([^()]*\d{4}\) \d[^()]*\([^()]*\d\)\)\.?$")
# MEDLINE says in a work's own title that a notice about it exists.
_HAS_NOTICE = re.compile(r"\[(?:published )?(?:erratum|correction|retraction|comment)s? (?:appears? )?in\b.*", re.I)


def title_words(title: str) -> list[str]:
    """The words, without those that databases drop or spell as a sign."""
    return _words(_own_part(title))


def _words(text: str) -> list[str]:
    return [word for word in fold(text).split() if word not in TITLE_FILLERS]


def title_parts(title: str) -> tuple[str, ...]:
    """The words between one mark of punctuation and the next, without the notes that databases add."""
    own = _TARGET_IN_BRACKETS.sub("", _own_part(title))
    own = _NOTE.sub(lambda note: "" if note[0][0] == "[" else note[0], own) if "[" in own else own
    parts = (_words(part) for part in _BREAK.split(_GENRE_FIRST.sub("", own)) if part.strip())
    return tuple(" ".join(words) for words in parts if not _GENRES.issuperset(words))


def without_notes(title: str) -> str:
    own = _own_part(title)
    return _NOTE.sub("", _TARGET_IN_BRACKETS.sub("", own)) if "(" in own or "[" in own else own


def is_heading(words: list[str]) -> bool:
    """Whether this is a title such as "Editorial" or "Letter from the Editor"."""
    return bool(words) and all(word in HEADING or word.isdigit() for word in words)


def notice_words(title: str) -> str:
    """The words that make a title that of an erratum, a reply or the like. They repeat their target's title."""
    found = _NOTICE.findall(fold(_own_part(title)))
    if _TARGET_IN_BRACKETS.search(title[-_LONGEST:]):
        found.append("correction")
    return " ".join(sorted({"correction" if _CORRECTION.search(words) else words[:4] for words in found}))


def numbers(words: list[str]) -> list[str]:
    """They tell "Part I" from "Part II", and one year's report from the next."""
    return sorted(digits for word in words for digits in _DIGITS.findall(NUMBER_WORDS.get(word, word)))


def title_fit(one: str, other: str) -> TitleFit:
    """For two titles' words, joined by spaces."""
    letters, other_letters = sorted((one.replace(" ", ""), other.replace(" ", "")), key=len)
    if letters == other_letters:
        return "equal"
    if Indel.normalized_similarity(letters, other_letters) >= 0.9 and _differ_by_slips(one.split(), other.split()):
        return "close"
    if letters and (other_letters.startswith(letters) or other_letters.endswith(letters)):
        return "part"
    return "different"


def _own_part(title: str) -> str:
    return _HAS_NOTICE.sub("", title[:_LONGEST]) if "[" in title else title[:_LONGEST]


def _differ_by_slips(words: list[str], other_words: list[str]) -> bool:
    """A misspelt or missing word is a slip. A word in the place of another, as "women" for "men", is not."""
    if numbers(words) != numbers(other_words):
        return False
    own, others = (
        "".join([NUMBER_WORDS.get(word, word) for word in these if word not in those])
        for these, those in ((words, other_words), (other_words, words))
    )
    if not own or not others:
        return NEGATIONS.isdisjoint((own, others))
    return Indel.normalized_similarity(own, others) >= 0.8
