"""Uniting the affiliations of two records, so that none is lost and none listed twice."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from bibgraph.model.merging.organizations import first_match, telling_words
from bibgraph.model.text import fold
from bibgraph.model.work import Organization

_TELLING_WORDS = 4  # with fewer, York University would be found in New York University


def united_places(
    own: Sequence[Organization], others: Sequence[Organization], texts: Iterable[str] = ()
) -> tuple[tuple[Organization, ...], tuple[str, ...]]:
    """The organisations of two records, and the deposited strings of those that have a ROR id.

    `texts` are the strings known so far. A bare name becomes one of them if the other record gives it a ROR id.
    """
    kept = _once(texts)
    untied: list[list[Organization]] = [[], []]
    for found, places, opposite in ((untied[0], own, others), (untied[1], others, own)):
        tied = [place.name for place in opposite if place.ror and place.name]
        has_ror = any(place.ror for place in opposite)
        for place in places:
            name = None if place.ror or place in opposite else place.name
            if name and has_ror and _is_among(name, tied, kept):
                kept = _once((*kept, name))
            else:
                found.append(place)
    united, unmatched = untied[0], list(range(len(untied[0])))
    for place in untied[1]:
        at = first_match(unmatched, united, place, (Organization.__eq__, _same_place))
        if at is not None:
            unmatched.remove(at)
            united[at] = _fuller(united[at], place)
        elif not (place.ror and any(place.ror == known.ror for known in united)):
            united.append(place)
    return tuple(united), kept


def _is_among(name: str, tied_names: Iterable[str], texts: Iterable[str]) -> bool:
    return any(_within(tied, name) for tied in tied_names) or any(_same_text(text, name) for text in texts)


def _same_place(one: Organization, other: Organization) -> bool:
    if one.ror or other.ror:
        return one.ror == other.ror
    return _same_text(one.name or "", other.name or "")


def _same_text(one: str, other: str) -> bool:
    return _within(one, other) or _within(other, one)


def _fuller(one: Organization, other: Organization) -> Organization:
    says_more = not one.name or (not one.ror and not _within(other.name or "", one.name))
    return replace(one, name=other.name if says_more else one.name, same_as=one.same_as or other.same_as)


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    by_words: dict[str, str] = {}
    for text in texts:
        by_words.setdefault(fold(text), text)
    return tuple(by_words.values())


@lru_cache(maxsize=4096)
def _within(part: str, whole: str) -> bool:
    """Whether an affiliation says nothing that the other does not, abbreviations aside."""
    words = telling_words(part)
    if len(words) >= _TELLING_WORDS:
        return _all_among(words, telling_words(whole))
    pieces = [telling_words(piece) for piece in (whole, *re.split("[,;]", whole))]
    wanted = [found for piece in re.split("[,;]", part) if (found := telling_words(piece))]
    return bool(wanted) and all(
        any(len(one) == len(piece) and _all_among(one, piece) for piece in pieces) for one in wanted
    )


def _all_among(words: Iterable[str], others: Sequence[str]) -> bool:
    return all(word in others or any(_abbreviates(word, other) for other in others) for word in words)


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) >= 3 and short.isalpha() and long.startswith(short)
