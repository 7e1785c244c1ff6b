"""The words of texts and names. static/words.js must split and fold them in the same way."""

import re
import unicodedata
from collections.abc import Iterable

from bibgraph.model.name_matching import name_parts
from bibgraph.model.text import PLAIN_LETTERS, abbreviates
from bibgraph.model.work import Contributor

PREFIX = 3
"""Words that share this many first letters are in one file. A shorter word is only found whole."""

SPELT_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
"""How German and Nordic letters are also written. Gössling is found as Gossling and as Goessling."""
SMALL_WORDS = frozenset(("and", "for", "in", "of", "on", "the"))
"""Nothing is looked up under these, unless its name has no other word."""
SHORT_TITLE = 6
"""Many works have all the words of a title of up to this many, so the index also notes its length."""

_SPELT_OUT = str.maketrans(SPELT_OUT | {letter.upper(): pair.title() for letter, pair in SPELT_OUT.items()})
_LETTERS = str.maketrans(PLAIN_LETTERS)
# Chinese and Japanese have no spaces, so each character is a word.
_WORD = re.compile(r"(?=\w)[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Capitals on their own, between commas, brackets or dashes.
_SET_OFF = re.compile(r"(?:^|[,;(\[]| [-–]) *([A-Z]{2,10}) *(?=$|[,;)\]]|[-–] )")
_NOT_IN_INITIALS = SMALL_WORDS | {"at", "de", "del", "der", "des", "du", "et", "fur", "la"}
_COUNTRIES = ("UK", "US", "USA")
_ADDRESS = re.compile(r"^https?://(?:www\.|dx\.)?|/?(?:#.*)?$")


def words_of(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = _NOT_ASCII.sub(_without_marks, unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.lower().translate(_LETTERS))


def _without_marks(found: re.Match[str]) -> str:
    return "".join(letter for letter in found[0] if unicodedata.category(letter)[0] != "M")


def plain(text: str) -> str:
    return " ".join(words_of(text))


def spellings_of(text: str) -> tuple[str, ...]:
    """The text, and if it has letters such as ö, the text with those spelt out."""
    if text.isascii() or (other := text.translate(_SPELT_OUT)) == text:
        return (text,)
    return text, other


def plain_address(address: str) -> str:
    return _ADDRESS.sub("", address.lower())


def name_of(person: Contributor) -> tuple[list[str], list[str]]:
    """The words of the given names, and of the family name."""
    given, family, _ = name_parts(person)
    return _given_words(given), words_of(family)


def name_spellings(person: Contributor) -> list[tuple[list[str], list[str]]]:
    """As `name_of`, in each of the name's spellings."""
    given, family, _ = name_parts(person)
    return [(_given_words(one), words_of(other)) for one in spellings_of(given) for other in spellings_of(family)]


def _given_words(given: str) -> list[str]:
    """PubMed writes initials together, as HA."""
    return words_of(" ".join(given) if len(given) <= 3 and given.isupper() else given)


def acronyms_in(written: str, names: Iterable[str]) -> list[str]:
    """DFG in `Deutsche Forschungsgemeinschaft (DFG)`. Its letters must be in one of the plain `names`, in order."""
    acronyms = (found.lower() for found in _SET_OFF.findall(written) if found not in _COUNTRIES)
    return [acronym for acronym in acronyms if any(abbreviates(acronym, name) for name in names)]


def initials_of(name: str) -> str:
    """`nih` for the plain name `national institutes of health`. Empty unless there are three to six."""
    initials = "".join(word[0] for word in name.split() if word not in _NOT_IN_INITIALS and len(word) > 1)
    return initials if 3 <= len(initials) <= 6 else ""
