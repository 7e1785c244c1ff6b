"""Who a `hide` row is about: the person's names and ids, and how to find them in a list of people or a text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from bibgraph.corrections.people import name_key
from bibgraph.corrections.row import Correction
from bibgraph.errors import InputError
from bibgraph.model.name_matching import name_parts
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

# Chinese and Japanese have no spaces between words, so a name may stand right beside their letters.
_START, _END = r"(?<![0-9A-Za-z\u00c0-\u052f])", r"(?![0-9A-Za-z\u00c0-\u052f])"
_INITIAL = r"(?-i:[A-Z\u00c0-\u00de\u0410-\u042f])"
_NOTHING = "(?!)"
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Name(NamedTuple):
    given: str
    family: str


class HiddenPerson(NamedTuple):
    names: tuple[Name, ...]
    orcid: str | None
    profiles: tuple[str, ...] = ()
    dois: tuple[str, ...] = ()  # of their works


class Patterns(NamedTuple):
    whole: re.Pattern[str]  # a name in full, or an id
    cited: re.Pattern[str]  # also a family name with initials
    any_trace: re.Pattern[str]  # also a family name alone


def name_of(person: Contributor) -> Name:
    return Name(*name_parts(person)[:2])


def is_surely(hidden: HiddenPerson, person: Contributor) -> bool:
    """By an id or the whole name."""
    if hidden.orcid and person.orcid:
        return hidden.orcid == person.orcid
    if any(profile in hidden.profiles for profile in person.same_as):
        return True
    key = name_key(person.name or "")
    in_full = (name for name in hidden.names if not _is_initials(name.given) or not hidden.orcid)
    return any(key in (fold(f"{given} {family}"), fold(family + given)) for given, family in in_full)


def may_be(hidden: HiddenPerson, person: Contributor) -> bool:
    """By the family name, with the first given name or its initial."""
    if (hidden.orcid and person.orcid) or not person.name:
        return False
    given, family = name_of(person)
    key = name_key(person.name)
    for name in hidden.names:
        if key == fold(f"{name.family} {name.given}"):
            return True
        if not given or not name.given or fold(name.family) != fold(family):
            continue
        first, other = fold(given).split()[0], fold(name.given).split()[0]
        # A hidden A. Tester who is also known as Ann is not Alex Tester.
        is_open = _is_initials(given) or all(_is_initials(known.given) for known in hidden.names)
        if first == other or (is_open and first[0] == other[0]):
            return True
    return False


def holds_name(hidden: HiddenPerson, person: Contributor) -> bool:
    """Whether the whole name stands inside a longer one, as in a list that was read as one person."""
    if (hidden.orcid and person.orcid) or not person.name:
        return False
    in_full = patterns(hidden._replace(names=tuple(name for name in hidden.names if name.given))).whole
    # Libo Wang is not Li Bo.
    return any(not (text.isascii() and text.isalpha()) for text in in_full.findall(person.name))


def _is_initials(given: str) -> bool:
    return bool(re.fullmatch(r"(?:\w(?:[. -]+|$))+|[A-Z]{2,3}", given)) and given.isupper()


def with_all_names(rows: Sequence[Correction], records: Callable[[], Iterable[Work]]) -> list[Correction]:
    """The rows, with the ORCID, other spellings, profiles and works that the records give for each person."""
    if not rows:
        return []
    people: list[HiddenPerson] = [row.values["person"] for row in rows]
    if not all(person.orcid for person in people):
        found = _appearances(people, records())
        people = [_with_orcid(row, person, seen) for row, person, seen in zip(rows, people, found, strict=True)]
    found = _appearances(people, records())
    return [
        replace(row, values={"person": _completed(person, seen)})
        for row, person, seen in zip(rows, people, found, strict=True)
    ]


Appearances = set[tuple[Contributor, str | None]]  # with the work's DOI


def _appearances(people: Sequence[HiddenPerson], works: Iterable[Work]) -> list[Appearances]:
    found: list[Appearances] = [set() for _ in people]
    for work in works:
        for hidden, seen in zip(people, found, strict=True):
            seen.update((person, work.doi) for person in work.contributors if is_surely(hidden, person))
    return found


def _with_orcid(row: Correction, hidden: HiddenPerson, seen: Appearances) -> HiddenPerson:
    orcids = sorted({person.orcid for person, _ in seen if person.orcid})
    if len(orcids) > 1:
        raise InputError(
            f"{row.place}: {len(orcids)} people have this name ({', '.join(orcids)}); "
            "put the ORCID of the one to hide in the value column"
        )
    return hidden._replace(orcid=orcids[0]) if orcids else hidden


def _completed(hidden: HiddenPerson, seen: Appearances) -> HiddenPerson:
    return HiddenPerson(
        tuple(sorted({*hidden.names, *(name_of(person) for person, _ in seen if person.name)})),
        hidden.orcid,
        tuple(sorted({profile for person, _ in seen for profile in person.same_as})),
        tuple(sorted({doi for _, doi in seen if doi})),
    )


@lru_cache(maxsize=256)
def patterns(hidden: HiddenPerson) -> Patterns:
    ids = [rf"(?:https?://orcid\.org/)?{hidden.orcid}"] if hidden.orcid else []
    ids += map(re.escape, hidden.profiles)
    whole = [*ids, *(form for name in hidden.names for form in _in_full(name))]
    cited = [*whole, *(form for name in hidden.names for form in _with_initials(name))]
    families = [_spelt(name.family) for name in hidden.names]
    return Patterns(*(_any_of(forms) for forms in (whole, cited, [*cited, *families])))


def _any_of(forms: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"{_START}(?:{'|'.join(forms) or _NOTHING}){_END}", re.IGNORECASE)


def spellings(words: str) -> list[str]:
    """As written, without accents, and with ue for ü."""
    return list(dict.fromkeys((words, fold(words), fold(words.lower().translate(_UMLAUTS)))))


def _spelt(words: str) -> str:
    """In any spelling, and with hyphens or spaces."""
    return "(?:{})".format("|".join("[ -]".join(map(re.escape, re.split("[ -]", text))) for text in spellings(words)))


def _in_full(name: Name) -> Iterator[str]:
    family = _spelt(name.family)
    if not name.given:
        yield family
    elif not _is_initials(name.given):
        given = f"(?:{_spelt(name.given)}|{_spelt(name.given.split()[0])})"
        yield rf"{given}(?: {_INITIAL}\.?)*[ ._-]?{family}"
        yield rf"{family},?[ ._-]?{given}"


def _with_initials(name: Name) -> Iterator[str]:
    if name.given:
        first = re.escape(name.given[0].upper())
        initials = rf"(?-i:{first})(?:\.?[ -]?{_INITIAL}{_END}|{_INITIAL}){{0,2}}"
        yield rf"{_spelt(name.family)},? {initials}\.?"
        yield rf"{initials}(?:\. ?| ){_spelt(name.family)}"
