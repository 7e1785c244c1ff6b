"""Uniting the affiliations, funders and awards of two records, so that none is lost and none listed twice."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from bibgraph.model.text import fold
from bibgraph.model.work import Award, Funding, Organization

_FILLERS = frozenset({"of", "the", "and", "for", "in", "at", "de", "la", "du", "des", "der", "di", "fur", "und", "y"})
_CONTRACTIONS = {"dept": "department", "natl": "national", "ctr": "center", "centre": "center", "intl": "international"}


def first_match(
    among: Iterable[int],
    known: Sequence[Organization | None],
    wanted: Organization,
    tests: Iterable[Callable[[Organization, Organization], bool]],
) -> int | None:
    """The index of the organisation that passes the earliest test."""
    candidates = [(at, found) for at in among if (found := known[at])]
    return next((at for test in tests for at, found in candidates if test(found, wanted)), None)


def telling_words(text: str) -> list[str]:
    return [_CONTRACTIONS.get(word, word) for word in fold(text).split() if word not in _FILLERS]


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


# A name with its acronym: Wellcome Trust (WT); Wellcome Trust, WT; WT (Wellcome Trust); DOE U.S. Department of Energy.
_BESIDE_ACRONYM = [
    re.compile(pattern)
    for pattern in (
        r"(?P<name>.+) \([A-Z]{2,10}\)",
        r"(?P<name>.+), [A-Z]{2,10}",
        r"[A-Z]{2,10} \((?P<name>.+)\)",
        r"[A-Z]{3,10} (?P<name>\S+ \S+ .+)",
    )
]
_ACRONYM = re.compile(r"[A-Z][A-Z.]{1,11}")
_STEM = 8  # University, Université and Universität
_TELLING_AWARD = 5  # a shorter number can be two funders' by chance


def united_funding(own: Sequence[Funding], others: Sequence[Funding]) -> tuple[Funding, ...]:
    """The funders and awards of two records. A funder that both name gets the ids and awards of both."""
    if not own or not others:
        return (*own, *others)
    funders = [entry.funder for entry in own]
    awards = [list(entry.awards) for entry in own]
    places = [first_match(range(len(own)), funders, e.funder, _FUNDER_TESTS) if e.funder else None for e in others]
    # If two unmatched funders have the same award, they are likely one funder under two names. List the award once.
    elsewhere = {
        key
        for at, entry in enumerate(own)
        for award in entry.awards
        if entry.funder and at not in places and len(key := award_key(award)) >= _TELLING_AWARD
    }
    for entry, at in zip(others, places, strict=True):
        if at is None:
            funders.append(entry.funder)
            awards.append([award for award in entry.awards if award_key(award) not in elsewhere])
        else:
            awards[at] += entry.awards
            matched = funders[at]
            funders = [_with_ids(f, entry.funder) if f == matched else f for f in funders]
    funded = {award_key(award) for funder, listed in zip(funders, awards, strict=True) if funder for award in listed}
    by_funder: dict[Organization | None, list[Award]] = {}
    for funder, listed in zip(funders, awards, strict=True):
        by_funder.setdefault(funder, []).extend(a for a in listed if funder or award_key(a) not in funded)
    return tuple(Funding(funder, _each_award_once(listed)) for funder, listed in by_funder.items() if funder or listed)


def with_acronyms_spelt_out(own: Sequence[Funding], others: Sequence[Funding]) -> list[Funding]:
    """A funder that `own` gives by its acronym takes the name that `others` have for it."""
    in_full = [entry.funder for entry in others if entry.funder and " " in (entry.funder.name or "")]

    def spelt_out(funder: Organization | None) -> Organization | None:
        if not funder or not funder.name or not _ACRONYM.fullmatch(funder.name):
            return funder
        at = first_match(range(len(in_full)), in_full, funder, _FUNDER_TESTS)
        return funder if at is None else replace(funder, name=in_full[at].name)

    return [replace(entry, funder=spelt_out(entry.funder)) for entry in own]


def _same_id(one: Organization, other: Organization) -> bool:
    return any(a and a == b for a, b in ((one.doi, other.doi), (one.ror, other.ror), (one.same_as, other.same_as)))


def _ids_conflict(one: Organization, other: Organization) -> bool:
    return any(a and b and a != b for a, b in ((one.doi, other.doi), (one.ror, other.ror)))


def _same_name(one: Organization, other: Organization) -> bool:
    return not _ids_conflict(one, other) and not _spellings(one.name or "").isdisjoint(_spellings(other.name or ""))


def _same_acronym(one: Organization, other: Organization) -> bool:
    if not one.name or not other.name or _ids_conflict(one, other):
        return False
    short, long = sorted((one.name, other.name), key=len)
    return short.isupper() and len(short) >= 3 and fold(short) == "".join(word[0] for word in telling_words(long))


@lru_cache(maxsize=4096)
def _spellings(name: str) -> frozenset[str]:
    """A funder's name, also without the acronym that stands beside it, as in `NSF (National Science Foundation)`."""
    names = [name]
    for pattern in _BESIDE_ACRONYM:
        if match := pattern.fullmatch(name):
            names.append(match["name"])
    return frozenset(
        filter(None, (" ".join(word[:_STEM] for word in telling_words(found)) for found in names if found))
    )


_FUNDER_TESTS = (_same_id, _same_name, _same_acronym)


def same_funder(one: Organization, other: Organization) -> bool:
    return any(test(one, other) for test in _FUNDER_TESTS)


def _with_ids(own: Organization | None, other: Organization | None) -> Organization | None:
    if not own or not other:
        return own
    return Organization(
        own.name or other.name, own.ror or other.ror, own.doi or other.doi, own.same_as or other.same_as
    )


def award_key(award: Award) -> str:
    """`R01 NS089482` is `R01NS089482`."""
    return fold(award.number or award.title or award.url or "").replace(" ", "")


def _each_award_once(awards: Iterable[Award]) -> tuple[Award, ...]:
    found: dict[str, Award] = {}
    for award in awards:
        known = found.setdefault(award_key(award), award)
        found[award_key(award)] = Award(known.number, known.title or award.title, known.url or award.url)
    return tuple(found.values())
