"""People's names as they are compared: their parts, and whether two spellings can be the name of one person."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

from bibgraph.model.names import is_initials
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

# The suffixes that tell a father from a son, each with its place in the line. Filho and Neto are not here, since they
# are family names too.
_GENERATIONS = {
    **dict.fromkeys(("sr", "snr", "sen", "senior", "pere", "i"), 1),
    **dict.fromkeys(("jr", "jnr", "jun", "junior", "fils", "ii", "2nd"), 2),
    **dict.fromkeys(("iii", "3rd"), 3),
    **dict.fromkeys(("iv", "4th"), 4),
}
_SUFFIX = re.compile(r",? \(?([JSjs]n?r\.?|(?:jun|sen)\.|père|fils|II|III|IV|2nd|3rd|4th)\)?\.?(?=,|$)")
_VOWEL = re.compile("[aeiouy]")
_VOWELS_AND_DOUBLES = re.compile(r"[aeiouy]|(.)(?=\1)")
# What transliterations of Arabic, Cyrillic and Korean, and German without its umlauts, write in more than one way.
_SPELLINGS = {
    **dict.fromkeys(("shch", "tsch", "tch", "sch", "sh", "sc", "ch"), "S"),
    **dict.fromkeys(("ou", "oo", "eo", "ue"), "u"),
    **dict.fromkeys(("ee", "y", "j"), "i"),
    **dict.fromkeys(("ck", "c", "q"), "k"),
    "oe": "o",
    "ae": "a",
    "kh": "h",
    "ph": "f",
    "th": "t",
    "dh": "d",
    "w": "v",
    "x": "ks",
    "abdu": "abde",
}
_SPELT = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
_SILENT = re.compile(r"(.)(?=\1)|(?<=[aeiou])h$|(?<=d)e(?=r$)|^i(?=e)")
_NEAR_VOWELS = ({"a", "e"}, {"e", "i"}, {"o", "u"})
_KOREAN_FAMILIES = {"rhee": "lee", "pak": "park", "bak": "park", "gim": "kim", "choe": "choi"}


class NameParts(NamedTuple):
    given: str
    family: str
    suffix: str = ""


@lru_cache(maxsize=4096)
def split_name(name: str) -> NameParts:
    """For a name in one piece. The family name stands before a comma, or before closing initials, or else last."""
    name, suffix = _without_suffix(name)
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.rpartition(" ")
        # "Tester AB" ends in initials. "Ann LEE" and "A. LI" do not.
        if given and is_initials(family) and (len(family) <= 2 or "." in family or not _VOWEL.search(family.lower())):
            given, family = (given, family) if is_initials(given) and "." in given else (family, given)
    return NameParts(given.strip(), family.strip(), suffix)


def name_parts(person: Contributor) -> NameParts:
    """As the record gives them, if it does."""
    if not person.family:
        return split_name(person.name or person.given or "")
    if " " not in person.family and " " not in (person.given or ""):
        return NameParts(person.given or "", person.family, person.suffix or "")
    # Publishers also deposit a suffix as the end of either part.
    (given, after_given), (family, after_family) = _without_suffix(person.given or ""), _without_suffix(person.family)
    return NameParts(given, family, person.suffix or after_family or after_given)


def _without_suffix(name: str) -> tuple[str, str]:
    found = _SUFFIX.search(name)
    if not found:
        return name, ""
    rest = name[: found.start()] + name[found.end() :]
    # Ivanov II has initials, not a suffix.
    return (name, "") if found[1].isupper() and " " not in rest else (rest, found[1])


def generation(suffix: str) -> int:
    """1 for Sr., 2 for Jr. or II, and so on. 0 if the suffix does not say."""
    return _GENERATIONS.get(fold(suffix), 0) if suffix else 0


def generations_differ(one: int, other: int) -> bool:
    return bool(one and other) and one != other


def family_name(person: Contributor) -> str:
    """Folded."""
    return fold(name_parts(person).family)


def last_word(family: str) -> str:
    """The folded word by which a name is compared, since sources differ in where a family name begins."""
    words = fold(family if family.isalpha() else split_name(family).family).split()
    return next((word for word in reversed(words) if len(word) > 1), words[-1] if words else "")


@lru_cache(maxsize=20_000)
def name_words(name: str) -> str:
    """Folded, with each initial as a word of its own: `JB` gives `j b`, and `Bo` stays."""
    return fold(" ".join(" ".join(word) if is_initials(word) else word for word in name.split()))


def whole_name(person: Contributor) -> str:
    """The folded words of the given names and then of the family name."""
    given, family, _ = name_parts(person)
    return f"{name_words(given)} {fold(family)}".strip()


def can_be_one_person(one: Contributor, other: Contributor) -> bool:
    """Whether the family names agree, and nothing in the given names or suffixes speaks against it."""
    if not one.name or not other.name or generations_differ(*(generation(name_parts(p).suffix) for p in (one, other))):
        return False
    return one.name == other.name or (
        names_agree(one.name, other.name, one.family, other.family)
        and given_names_fit(whole_name(one), whole_name(other))
    )


def is_written_otherwise(one: str, other: str) -> bool:
    """Whether two names are one, but for their script or the spaces in the family name: Al-Tester and Altester."""
    own, theirs = split_name(one.rstrip(" .")), split_name(other.rstrip(" ."))
    words, other_words = _latin_words(own), _latin_words(theirs)
    if len(words) < 2 or len(other_words) < 2 or generations_differ(generation(own.suffix), generation(theirs.suffix)):
        return False
    if script_of(one) != script_of(other):
        words, other_words = [*map(sound_of, words)], [*map(sound_of, other_words)]
    short, long = sorted((words[0], other_words[0]), key=len)
    if not (sounds_alike(short, long) or (len(short) == 1 and long.startswith(short))):
        return False
    families, other_families = (
        {"".join(some[start:]) for start in range(1, len(some))} for some in (words, other_words)
    )
    return any(len(family) > 3 for family in families & other_families)


def _latin_words(name: NameParts) -> list[str]:
    # Greek is transliterated letter by letter, which gives oy for what people write as ou.
    text = anyascii(re.sub("(?<=[οΟ])[υύ]", "u", f"{name.given} {name.family}"))
    return name_words(text.replace("'", "")).split()


def names_agree(one: str, other: str, one_family: str | None = None, other_family: str | None = None) -> bool:
    """Whether the family name (or last word) of either occurs as whole words in the other."""
    return _occurs(one_family or last_word(one), other) or _occurs(other_family or last_word(other), one)


def _occurs(family: str, name: str) -> bool:
    return bool(family) and f" {fold(family)} " in f" {fold(name)} "


def given_names_fit(one: str, other: str) -> bool:
    """For two results of `whole_name` that share the family name: whether the rest fits, as A. and Ann do."""
    words, other_words = one.split(), other.split()
    rest, other_rest = [w for w in words if w not in other_words], [w for w in other_words if w not in words]
    # Ann B. Tester and Ann C. Tester share a given name. Ann van Tester and Bo van Tester do not.
    if not rest or not other_rest or (len(words) - len(rest) > 1 and words[0] == other_words[0]):
        return True
    return any(_is_short_for(a, b) or _is_short_for(b, a) or _is_respelt(a, b) for a in rest for b in other_rest)


def _is_short_for(short: str, name: str) -> bool:
    """Some exports write the initials J. B. as Jb."""
    return name.startswith(short) or (len(short) == 2 and short[0] == name[0] and not _VOWEL.search(short))


def _is_respelt(one: str, other: str) -> bool:
    """As Mohammed and Mohamad, but not Roberto and Roberta. Names in two scripts cannot be shown to differ."""
    if script_of(one[0]) != script_of(other[0]):
        return True
    own, theirs = (name[0] + _VOWELS_AND_DOUBLES.sub("", name[1:]) for name in (one, other))
    return len(own) >= 3 and own == theirs and one.endswith("a") == other.endswith("a")


@lru_cache(maxsize=50_000)
def sound_of(word: str) -> str:
    """A folded word in Latin script, without what only one transliteration of it has."""
    return _SILENT.sub("", _SPELT.sub(lambda found: _SPELLINGS[found[0]], _KOREAN_FAMILIES.get(word, word)))


def sounds_alike(one: str, other: str) -> bool:
    """As Mohammed and Muhammad, or Sergey and Sergei. It is stricter than `given_names_fit`: Mahmoud is neither."""
    own, theirs = sound_of(one), sound_of(other)
    if own == theirs or len(own) != len(theirs) or min(len(one), len(other)) < 5 or own[-1] != theirs[-1]:
        return own == theirs
    differing = [{a, b} for a, b in zip(own, theirs, strict=True) if a != b]
    return len(differing) <= 2 and all(pair in _NEAR_VOWELS for pair in differing)


def script_of(text: str) -> str:
    """The script of most of the letters, as LATIN, CYRILLIC or CJK."""
    if text.isascii():
        return "LATIN"
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in text[:200] if letter.isalpha())
    commonest = scripts.most_common(1)[0][0] if scripts else "LATIN"
    return "CJK" if commonest in ("HIRAGANA", "KATAKANA") else commonest
