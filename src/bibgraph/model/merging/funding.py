"""Uniting the funders and awards of two records, so that none is lost and none listed twice."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from bibgraph.model.merging.organizations import first_match, telling_words
from bibgraph.model.text import fold
from bibgraph.model.work import Award, Funding, Organization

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
