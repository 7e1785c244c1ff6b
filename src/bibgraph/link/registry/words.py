"""Cuts a name or an address into the words by which it is compared."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import msgspec
from anyascii import anyascii

from bibgraph.config.tables import Tables

# These scripts have no spaces, so each character is a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TO_TRANSLITERATE = re.compile(f"[^\x00-\x7f{_IDEOGRAPHS}]+")
_WORD = rf"[A-Za-z]+(?:\?+[a-z]+)*|[0-9]+(?:st|nd|rd|th)\b|[0-9]+|[{_IDEOGRAPHS}]"
_PUNCTUATION = r"[,;:()\[\]|/&]|\s-+\s|--|\s\s|(?<=[a-z]{8})\.\s"
_TOKEN = re.compile(f"{_WORD}|{_PUNCTUATION}")
_INITIALS = re.compile(r"\b(?:[A-Za-z]\. ?){1,5}[A-Za-z]\b\.?(?![a-z])")
_GLUED = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{3})(?=[A-Z][a-z]{3})")
_APOSTROPHE = re.compile(r"(?<=[A-Za-z]{2})['`](?=(?:[a-z]{1,2}|S)\b)")
# Web of Science writes "Univ S Florida", which must not be taken for the University of Florida.
_COMPASS = re.compile(r"(?<![\w'/])([NSEW])\.? (?=[A-Z][a-z])|(?<=\bUNIV )([NSEW]) ")
_DIRECTIONS = {"N": "North ", "S": "South ", "E": "East ", "W": "West "}
# I and V are also joining words, and X is an initial. They are numbers in "Montpellier I," and "Paris V Descartes".
_SHORT_NUMERAL = re.compile(
    r"(?<=[A-Za-z]{3}[ -])(?:XI|[IVX])(?=\.?(?:\s*[,;:()]|\s+-|$))|(?<=[a-z]{3}[ -])(?:XI|[VX])(?= )"
)
_NUMERALS = {"I": "1", "V": "5", "X": "10", "XI": "11"}

BREAKS = ("comma", "legal form")


class WordLists(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """[words] in organisations.toml."""

    joining: str
    conjunctions: str
    legal_forms: str
    units: str
    kinds: str
    grants: str


class Wording(msgspec.Struct, frozen=True):
    """All of organisations.toml. An index keeps the one that it was made with."""

    words: WordLists
    stems: dict[str, str]
    countries: dict[str, list[str]]
    also_in: dict[str, str]


def wording_of(tables: Tables) -> Wording:
    return Wording(
        tables.table("organisations", "words", WordLists),
        tables.table("organisations", "stems", dict[str, str]),
        tables.table("organisations", "countries", dict[str, list[str]]),
        tables.table("organisations", "also_in", dict[str, str]),
    )


class Word(NamedTuple):
    stem: str
    written: str
    before: str
    """What precedes it: "comma" (any punctuation), "legal form", "and", "of" (any joining word) or "space"."""


class Stemmer:
    def __init__(self, wording: Wording) -> None:
        self.units = frozenset(wording.words.units.split())
        self.kinds = frozenset(wording.words.kinds.split())
        self.grants = frozenset(wording.words.grants.split())
        self._gaps = {
            **dict.fromkeys(wording.words.joining.split(), "of"),
            **dict.fromkeys([*wording.words.conjunctions.split(), "&"], "and"),
            **dict.fromkeys(wording.words.legal_forms.split(), "legal form"),
        }
        self._table = {
            word: tuple(stem.split()) for stem, words in wording.stems.items() for word in (stem, *words.split())
        }
        self.stems = lru_cache(maxsize=50_000)(self._stems)

    def words(self, text: str) -> list[Word]:
        found: list[Word] = []
        before = "comma"
        for token in tokens(text):
            lower = token.lower()
            gap = self._gaps.get(lower) or (None if token[0].isalnum() else "comma")
            if gap is None:
                for stem in self.stems(lower):
                    found.append(Word(stem, token, before))
                    before = "space"
            elif before in ("space", "of") or gap == "legal form" or (gap, before) == ("comma", "and"):
                before = gap
        return found

    def _stems(self, word: str) -> tuple[str, ...]:
        if word[0].isdigit():
            return (word.rstrip("stndrh").lstrip("0") or "0",)  # 03 and 3rd are 3
        if word in self._table:
            return self._table[word]
        for length in range(min(len(word), 24), 3, -1):
            if stems := self._table.get(word[:length] + "*"):
                return stems
        singular = word.removesuffix("s") if len(word) > 4 else word
        return self._table.get(singular, (singular,))


def tokens(text: str) -> list[str]:
    """Words and punctuation in ASCII. U.S.A. is one word, and "PhysicsUniversity" two."""
    if not text.isascii():
        text = _TO_TRANSLITERATE.sub(lambda match: anyascii(match[0]), text.replace("\ufffd", "?"))
    if "." in text:
        text = _INITIALS.sub(lambda match: match[0].replace(".", "").replace(" ", "") + "'", text)
    text = _COMPASS.sub(lambda match: _DIRECTIONS[match[1] or match[2]], text)
    text = _SHORT_NUMERAL.sub(lambda match: _NUMERALS[match[0]], text)
    return _TOKEN.findall(_GLUED.sub(" ", _APOSTROPHE.sub("", text)))


def has_glued_words(text: str) -> bool:
    return bool(_GLUED.search(text))


@lru_cache(maxsize=50_000)
def stem_key(stem: str) -> int:
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=7).digest()) >> 2


def name_key(stems: Iterable[str]) -> int:
    """A sum, so that order does not count, and a word is added or left out with one addition."""
    return sum(map(stem_key, stems))
