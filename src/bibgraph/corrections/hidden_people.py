"""Who the `hide` rows are about: their names and ids, and which contributors they are."""

import pickle
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from bibgraph.corrections.name_search import WITHHELD, Form, Name, NameSearch, Wanted, is_initials, spellings
from bibgraph.corrections.people import name_key
from bibgraph.corrections.row import Correction
from bibgraph.errors import InputError
from bibgraph.model.name_matching import name_parts
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

_Key = tuple[str, ...]


class HiddenPerson(NamedTuple):
    names: tuple[Name, ...]
    orcid: str | None
    profiles: tuple[str, ...] = ()
    dois: tuple[str, ...] = ()  # of their works


def name_of(person: Contributor) -> Name:
    return Name(*name_parts(person)[:2])


class HiddenPeople:
    """The people of some `hide` rows, numbered as `rows` is. Every question is a look-up, however many they are."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self.rows = [row for row in corrections if row.action == "hide"]
        self.people: list[HiddenPerson] = [row.values["person"] for row in self.rows]
        self.search = NameSearch()
        self.families_by_doi: defaultdict[str, set[str]] = defaultdict(set)
        self._by_key: defaultdict[_Key, list[int]] = defaultdict(list)
        for number, hidden in enumerate(self.people):
            self.search.add(number, hidden.names, filter(None, (hidden.orcid, *hidden.profiles)))
            for key in set(_keys(hidden)):
                self._by_key[key].append(number)
            for doi in hidden.dois:
                self.families_by_doi[doi] |= self.families_of(number)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def families_of(self, number: int) -> set[str]:
        return {key for name in self.people[number].names for key in spellings(name.family)}

    def surely(self, person: Contributor) -> set[int]:
        """Those whom a contributor is by an id or the whole name."""
        keys = [("id", id) for id in (person.orcid, *person.same_as) if id]
        return set(self._look_up([*keys, ("name", name_key(person.name or ""))], person))

    def by_part_of_name(self, person: Contributor) -> Iterator[int]:
        """Those whom a contributor may be by the family name, with the first given name or its initial."""
        given, family = name_of(person)
        keys: list[_Key] = [("reversed", name_key(person.name or ""))]
        if given:
            first = fold(given).split()[0]
            kind = "initial" if is_initials(given) else "only initial"
            keys += [key for one in spellings(family) for key in (("given", one, first), (kind, one, first[0]))]
        return self._look_up(keys, person)

    def in_longer_name(self, person: Contributor) -> Iterator[int]:
        """Those whose whole name stands inside a contributor's, as in a list that was read as one person."""
        name = person.name or ""
        for start, end, numbers in self.search.mentions(name, Wanted(Form.IN_FULL)):
            # Libo Wang is not Li Bo.
            if not (name[start:end].isascii() and name[start:end].isalpha()):
                for number in numbers:
                    hidden = self.people[number]
                    if not (hidden.orcid and person.orcid) and any(known.given for known in hidden.names):
                        yield number

    def __contains__(self, person: Contributor) -> bool:
        doubted = (self.by_part_of_name, self.in_longer_name)
        return bool(self.surely(person)) or any(True for found in doubted for _ in found(person))

    def text_without(self, text: str) -> str:
        """A message without their names and ids."""
        return self.search.without(text, Wanted(Form.CITED)) if self.rows else text

    def path_without(self, path: str) -> str:
        """An input's name without the parts that name them. Files are often called by a family name alone."""
        return "/".join(self._file_name_without(part) for part in path.split("/"))

    def _file_name_without(self, name: str) -> str:
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])", " ", name)
        if not any(self.search.has(text, self._any_trace) for text in (name, words)):
            return name
        suffix = PurePosixPath(name).suffix
        return WITHHELD + ("" if self.search.has(suffix, self._any_trace) or len(suffix) > 6 else suffix)

    @cached_property
    def _any_trace(self) -> Wanted:
        families = frozenset().union(*map(self.families_of, range(len(self.people))))
        return Wanted(Form.CITED, families, in_any_use=True)

    def saved(self, scratch: Path) -> Path | None:
        """For `load_hidden`. A worker reads them once, which is cheaper than sending them with every batch."""
        if not self.rows:
            return None
        content = pickle.dumps(self.rows)
        path = scratch / f"hidden-{sha256(content).hexdigest()}"
        path.write_bytes(content)
        return path

    def _look_up(self, keys: Iterable[_Key], person: Contributor) -> Iterator[int]:
        for key in keys:
            for number in self._by_key.get(key, ()):
                if not person.orcid or self.people[number].orcid in (None, person.orcid):
                    yield number


@lru_cache(maxsize=1)
def load_hidden(saved: Path | None) -> HiddenPeople:
    return HiddenPeople(pickle.loads(saved.read_bytes()) if saved else ())


def _keys(hidden: HiddenPerson) -> Iterator[_Key]:
    yield from (("id", id) for id in (hidden.orcid, *hidden.profiles) if id)
    # A hidden A. Tester who is also known as Ann is not Alex Tester.
    has_only_initials = all(is_initials(name.given) for name in hidden.names)
    for given, family in hidden.names:
        if not (is_initials(given) and hidden.orcid):
            yield from (("name", fold(f"{given} {family}")), ("name", fold(family + given)))
        yield "reversed", fold(f"{family} {given}")
        for spelling in spellings(family) if given else ():
            first = fold(given).split()[0]
            yield from (("given", spelling, first), ("initial", spelling, first[0]))
            if has_only_initials:
                yield "only initial", spelling, first[0]


def with_all_names(rows: Sequence[Correction], records: Callable[[], Iterable[Work]]) -> HiddenPeople:
    """The rows' people, with the ORCID, other spellings, profiles and works that the records give for each."""
    hidden = HiddenPeople(rows)
    seen = _appearances(hidden, records()) if rows else []
    with_orcids = list(map(_with_orcid, hidden.rows, seen))
    if with_orcids != hidden.rows:
        seen = _appearances(HiddenPeople(with_orcids), records())
    return HiddenPeople(map(_completed, with_orcids, seen))


Appearances = set[tuple[Contributor, str | None]]  # with the work's DOI


def _appearances(hidden: HiddenPeople, works: Iterable[Work]) -> list[Appearances]:
    found: list[Appearances] = [set() for _ in hidden.rows]
    for work in works:
        for person in work.contributors:
            for number in hidden.surely(person):
                found[number].add((replace(person, affiliations=(), affiliation_texts=()), work.doi))
    return found


def _with_orcid(row: Correction, seen: Appearances) -> Correction:
    orcids = sorted({person.orcid for person, _ in seen if person.orcid})
    if len(orcids) > 1:
        raise InputError(
            f"{row.place}: {len(orcids)} people have this name ({', '.join(orcids)}); "
            "put the ORCID of the one to hide in the value column"
        )
    return replace(row, values={"person": row.values["person"]._replace(orcid=orcids[0])}) if orcids else row


def _completed(row: Correction, seen: Appearances) -> Correction:
    hidden = row.values["person"]
    names = {*hidden.names, *(name_of(person) for person, _ in seen if person.name)}
    person = HiddenPerson(
        tuple(sorted({*names, *filter(None, map(_as_often_split, names))})),
        hidden.orcid,
        tuple(sorted({profile for person, _ in seen for profile in person.same_as})),
        tuple(sorted({doi for _, doi in seen if doi})),
    )
    return replace(row, values={"person": person})


def _as_often_split(name: Name) -> Name | None:
    """Publishers take the start of a long family name for a middle name: Walid Abd El Maksoud is W. A. El Maksoud."""
    first, _, rest = name.family.partition(" ")
    return Name(f"{name.given} {first}", rest) if name.given and " " in rest else None
