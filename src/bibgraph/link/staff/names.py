"""How well a byline fits a name of the staff list. The two often differ in order, spelling and completeness."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from anyascii import anyascii

from bibgraph.model.name_matching import generation, generations_differ, name_parts, name_words, sound_of, sounds_alike
from bibgraph.model.names import is_pinyin
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor

# A fit begins with all its points, and each difference takes some away.
EXACT = 10
ENOUGH = 5  # for an authorship at home; with fewer points, a person decides
_MIDDLE_NAME, _RESPELT, _SWAPPED, _PART_OF_FAMILY, _INITIALS, _DOUBTFUL = 1, 2, 2, 2, 3, 6

FAMILY_FIRST = "the family name comes first"
_MOST_WORDS = 12

_LISTED_PARTICLES = "al el ul ur bin ben ibn bint abu van von der den de del la da das do dos di du le y i"
_PARTICLES = frozenset(_LISTED_PARTICLES.split())
_ONE_VOWEL = str.maketrans("eiou", "aaaa")
_JOINED_ARTICLE = re.compile("^(?:al|el)(?=.{4})")
# One Cyrillic or Greek letter can be two in Latin script, as in Yu. A. Gagarin.
_LONG_INITIAL = re.compile(r"\b(?:Y[uaeo]|I[ua]|[ZKCSTP]h|[CTZ]s|Gy|Sz)\.")
# Many who have this first name are called by their second, and shorten or drop the first.
_MUHAMMAD = re.compile("m[ou]h?amm?[ae]d|md|mohd|muhd")
_SYLLABLE = re.compile("[^aeiou]{0,3}[aeiouy]{1,3}(?:ng|[nmkl])?")


class Name(NamedTuple):
    """Folded words in Latin script, with each initial as a word."""

    given: tuple[str, ...]
    family: tuple[str, ...]
    generation: int = 0


class Fit(NamedTuple):
    points: int
    reason: str
    given: tuple[str, ...] = ()  # the byline's given names, as the fit reads them


def name_of(person: Contributor) -> Name:
    given, family, suffix = name_parts(person)
    if (given + family).isupper() and len(given) > 3:
        given = given.title() if any(vowel in given for vowel in "AEIOU") else given
    given = _LONG_INITIAL.sub(lambda initial: initial[0][0] + ".", _latin(given))
    return Name(tuple(name_words(given).split()), tuple(fold(_latin(family)).split()), generation(suffix))


def _latin(text: str) -> str:
    return (text if text.isascii() else anyascii(text)).replace("'", "").replace("`", "")


class NameIndex:
    """Finds the people whom a byline may fit, without comparing it with them all."""

    def __init__(self) -> None:
        self._by_key: defaultdict[tuple[str, str], set[tuple[int, Name, int, str]]] = defaultdict(set)
        self._families: set[str] = set()

    def add(self, person: int, name: Name, cost: int = 0, reason: str = "") -> None:
        """A name that is not in the list costs points, for a reason."""
        letters = {_letter(word) for word in (*name.given, *name.family)}
        last_given = name.given[-1:] if len(name.given) > 1 else ()  # may be the first of two family names
        whole = ("".join(name.family + name.given), "".join(name.given + name.family))
        for word in ("".join(name.family), *name.family, *last_given, *whole):
            if word not in _PARTICLES or len(name.family) == 1:
                self._families.add(key := _key(word))
                for letter in letters:
                    self._by_key[key, letter].add((person, name, cost, reason))

    def fits(self, byline: Name) -> dict[int, Fit]:
        words = byline.given + byline.family if byline.family else ()
        runs = {*words, *map("".join, pairwise(words)), "".join(byline.family), "".join(words)}
        runs.add("".join(byline.family + byline.given))
        keys = self._families.intersection(map(_key, runs))
        letters = set(map(_letter, words)) if keys else ()
        found: dict[int, Fit] = {}
        names = {one for key in keys for letter in letters for one in self._by_key.get((key, letter), ())}
        for person, name, cost, reason in names:
            if (new := fit(name, byline)) and new.points > cost:
                new = Fit(new.points - cost, reason or new.reason, new.given)
                found[person] = max(new, found.get(person, new))
        return found


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """Equal for two words that can be one family name."""
    return sound_of(_JOINED_ARTICLE.sub("", word)).translate(_ONE_VOWEL)


def _letter(word: str) -> str:
    return _key(word[0])


def fit(listed: Name, byline: Name) -> Fit | None:
    """None if they are not one person's names."""
    if generations_differ(listed.generation, byline.generation):
        return None
    if "".join(listed.given + listed.family) == "".join(byline.given + byline.family):
        has_only_initials = all(len(word) == 1 for word in byline.given)
        return Fit(EXACT - _INITIALS * has_only_initials, "the same name", listed.given)
    if not (byline.given and listed.given):  # a name in Chinese or Korean script is one word
        is_same = "".join(listed.family + listed.given) == "".join(byline.family + byline.given)
        return Fit(EXACT - _RESPELT, "the same name", byline.given or listed.given) if is_same else None
    return max(_readings(listed, byline), default=None)


def _readings(listed: Name, byline: Name) -> Iterator[Fit]:
    """A fit for each place in the byline at which the family name can stand."""
    words = byline.given + byline.family
    for own_given, family, lost in _divisions(listed):
        for start, end in combinations(range(min(len(words), _MOST_WORDS) + 1), 2):
            if (respelt := _family_difference(family, words[start:end])) is None:
                continue
            given, rest = _without_particles(words[:start]), words[end:]
            differences = [(lost, "part of the family name"), (respelt, "the family name is spelt otherwise")]
            if not given and rest:
                # Martin T. is Thomas Martin, but Wei Li and Li Wei can be two people.
                given = rest
                differences.append((_SWAPPED * (len(rest[-1]) > 1), FAMILY_FIRST))
            elif rest:
                # The listed family name can be the first of two, or someone else's middle name: Ann Lee Smith.
                is_family = start >= len(byline.given) or len(words[start]) > 4
                differences.append((_PART_OF_FAMILY if is_family and not lost else _DOUBTFUL, "a further family name"))
            elif lost and start > 1 and _names_other_family(words[start - 1], listed):
                continue
            if not given or not (found := _given_difference(own_given, given, family)):
                continue
            is_swapped = (_SWAPPED, FAMILY_FIRST) in differences
            # Two names that have only one word in common, and that in another place, are not worth a look.
            if rest and (
                found[0] >= _DOUBTFUL or (is_swapped and found[0] >= _INITIALS and (respelt or len(rest) > 1))
            ):
                continue
            # Initials are too little to make up for a doubt about the family name.
            is_vague = found[0] >= _INITIALS and (respelt > 1 or is_swapped)
            points = EXACT - sum(cost for cost, _ in (*differences, found)) - _RESPELT * is_vague
            reasons = ", ".join(reason for cost, reason in (*differences, found) if cost)
            yield Fit(max(1, points), reasons or "the same name", given)


def _divisions(name: Name) -> Iterator[tuple[tuple[str, ...], str, int]]:
    """Given names, a family name as one word, and the points that it costs to take the name so."""
    yield name.given, "".join(name.family), 0
    parts = [word for word in name.family if word not in _PARTICLES]
    if len(parts) == 1 < len(name.family):
        yield name.given, parts[0], 0
    elif len(parts) > 1:
        # A Spanish name is cut to its first family name, and a Portuguese one to its last.
        is_spanish = any(part.endswith("ez") for part in parts)
        yield name.given, parts[0], _PART_OF_FAMILY
        yield name.given, parts[-1], _DOUBTFUL if is_spanish else _PART_OF_FAMILY + 1
    elif len(name.given) > 1 and len(name.given[-1]) > 3:
        yield name.given[:-1], name.given[-1], _PART_OF_FAMILY + 1


def _names_other_family(word: str, listed: Name) -> bool:
    """José Pérez López is not José García López."""
    is_known = any(own == word or own == word[0] for own in (*listed.given, *listed.family))
    return len(word) > 3 and not is_known


def _without_particles(words: tuple[str, ...]) -> tuple[str, ...]:
    """In Xiao Bin, the second word is a syllable of the given name."""
    is_chinese = all(len(word) > 1 and is_pinyin(word) for word in words)
    while len(words) > 1 and len(words[-1]) > 1 and words[-1] in _PARTICLES and not is_chinese:
        words = words[:-1]
    return words


def _family_difference(family: str, words: Sequence[str]) -> int | None:
    written = "".join(words)
    if written == family:
        return 0
    if len(words[0]) == 1 or len(words[-1]) == 1 or _key(written) != _key(family):
        return None
    bare, own_bare = _JOINED_ARTICLE.sub("", written), _JOINED_ARTICLE.sub("", family)
    return 1 if bare == own_bare else _RESPELT if _is_respelt(bare, own_bare) else None


def _is_respelt(one: str, other: str) -> bool:
    """In pinyin every letter counts: Zhang is not Zheng."""
    return not (is_pinyin(one) and is_pinyin(other)) and sounds_alike(one, other)


def _given_difference(own: Sequence[str], written: Sequence[str], family: str) -> tuple[int, str] | None:
    """The points that the given names cost, and why. None if they are plainly another person's."""
    if not _same_word(own[0], written[0]):
        own, written = (
            name[1:] if len(name) > 1 and len(name[1]) > 1 and _MUHAMMAD.fullmatch(name[0]) else name
            for name in (own, written)
        )
    joined, own_joined = "".join(written), "".join(own)
    is_initial = len(written[0]) == 1 or len(own[0]) == 1
    if joined == own_joined:
        return (_INITIALS, "only initials") if max(map(len, written)) == 1 else (0, "")
    if not is_initial and _is_respelt(joined, own_joined):
        return _RESPELT, "the given name is spelt otherwise"
    if len(own) > 1 and "".join(own[:2]) == written[0]:
        own = (written[0], *own[2:])
    elif len(written) > 1 and "".join(written[:2]) == own[0]:
        written = (own[0], *written[2:])
    if not _same_word(own[0], written[0]):
        if len(written[0]) > 2 and written[0] in own[1:]:
            return _DOUBTFUL, "a middle name in the place of the first"
        if len(written) > 1 and len(own[0]) > 2 and own[0] in written[1:]:
            return (_INITIALS if len(written[0]) == 1 else _DOUBTFUL), "another name before the given name"
        if not is_initial and (own[0][0] == written[0][0] or written[0] in own[0]):
            return EXACT - 1, "the first name differs"
        return None
    if not given_names_agree(own, written):
        return EXACT - 2, "the middle name differs"
    if is_initial and own[0] != written[0]:
        if (
            len(own) == 1 < len(written)
            and len(own[0]) > 1
            and is_pinyin(own[0])
            and _SYLLABLE.fullmatch(family)
            and is_pinyin(family)
        ):
            return (
                (_INITIALS, "only initials")
                if _has_syllables(own[0], written)
                else (_DOUBTFUL, "the second initial differs")
            )
        return _INITIALS + (len(written) > len(own)), "only initials"
    # Min Kim and Min Jun Kim are two people: the second syllable is no middle name.
    extra = [word for word in (*own[len(written) :], *written[len(own) :]) if len(word) > 1]
    if extra and all(_SYLLABLE.fullmatch(word) for word in (own[0], extra[0], family)):
        return _DOUBTFUL, "the given name has a syllable more or less"
    if own[0] != written[0]:
        return _RESPELT + (len(own) != len(written)), "the given name is spelt otherwise"
    return _MIDDLE_NAME + _INITIALS * is_initial, "a middle name is left out or cut short"


def given_names_agree(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the first names agree, and the fewer middle names are among the others."""
    if not one or not other or "".join(one) == "".join(other):
        return True
    fewer, more = sorted((one, other), key=len)
    if len(more) > 1 and more[0] + more[1] == fewer[0]:
        return True
    rest = iter(more[1:])
    return _same_word(one[0], other[0]) and all(any(_same_word(word, found) for found in rest) for word in fewer[1:])


def _has_syllables(given: str, initials: Sequence[str]) -> bool:
    """Whether a Chinese given name has a second syllable that begins with the second initial."""
    cuts = (at for at in range(1, len(given)) if given[at] == initials[1][0])
    return any(is_pinyin(given[:at]) and is_pinyin(given[at:]) for at in cuts)


def _same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) == 1:
        return long.startswith(short) or (short in "yi" and long.startswith(("yu", "ya", "iu", "ia")))
    return one == other or bool(_MUHAMMAD.fullmatch(one) and _MUHAMMAD.fullmatch(other)) or _is_respelt(one, other)
