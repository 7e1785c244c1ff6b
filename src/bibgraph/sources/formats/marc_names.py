"""The people and bodies of a MARC 21 record, and their roles."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.catalogue_text import trimmed
from bibgraph.sources.flat.record import FieldTarget, tags
from bibgraph.sources.flat.repository_record import RepositoryRecord

if TYPE_CHECKING:
    from pymarc import Field, Record

NAME_FIELDS = ("100", "110", "700", "701", "710")

_BY = ("by", "von", "par", "por", "di", "door", "av", "af", "de")
_AND = ("and", "und", "et", "y", "e", "en", "och", "og", "i", "with")
_AND_OTHERS = re.compile(r"\bet al\b|\band (?:\w+ ){0,2}others\b|\bu a\b|\bi dr\b|\bweitere\b")
_LONGEST = 3000


def subfields(marc: Record, tag: str, codes: str) -> list[str]:
    return [text for field in marc.get_fields(tag) for text in field.get_subfields(*codes)]


def joined(field: Field, codes: str) -> str:
    return trimmed(" ".join(text.strip() for text in field.get_subfields(*codes)))


def put_names(record: RepositoryRecord, marc: Record) -> None:
    title_page = _TitlePage(
        record,
        " ; ".join(subfields(marc, "245", "c")),
        " ".join(subfields(marc, "100", "aq") + subfields(marc, "700", "aq")),
        has_one_author=bool(marc.get_fields("502") and marc.get_fields("100")),
    )
    for field in marc.get_fields(*NAME_FIELDS):
        _put_name(record, field, title_page)
    controlled = set(map(_family_and_initial, record.people)) if marc.get_fields("720") else set()
    for field in marc.get_fields("720"):
        _put_name(record, field, title_page, controlled)
    _merge_repeated_names(record, marc)


def _family_and_initial(name: Contributor) -> tuple[str, str]:
    return fold(name.family or name.name or ""), fold(name.given or "")[:1] + fold(name.suffix or "")


def _put_name(
    record: RepositoryRecord, field: Field, title_page: _TitlePage, controlled: Collection[tuple[str, str]] = ()
) -> None:
    if field.get("t"):
        record.unused(f"{field.tag}t")  # names another work, by its author and title
        return
    if not field.get_subfields("a", "g"):
        record.unused(field.tag)
        return
    name: Contributor | None
    if field.tag in ("110", "710") and not field.get("a"):
        name, default = roles.body(joined(field, "g")), "authors"  # Invenio's place for a collaboration
    elif field.tag in ("110", "710"):
        name, default = roles.body(". ".join(map(trimmed, field.get_subfields("a", "b")))), "contributors"
    elif field.get("b") and field.indicator1 == "0":
        # A pope or a monarch, as John Paul II, has no family name.
        name, default = Contributor("author", clean_name(joined(field, "ab"))), "authors"
    else:
        suffix = roles.suffix_among(record, field.get_subfields("b", "c"))
        name, default = roles.person(record, joined(field, "a"), suffix=suffix), "authors"
        default = "contributors" if field.tag == "701" else default  # Invenio's place for a supervisor
    if field.tag == "720" and name and _family_and_initial(name) in controlled:
        record.unused("720")  # an uncontrolled spelling of a name that the record has
        return
    relators = field.get_subfields("4", "e")
    if field.tag == "700" and name and not relators:
        main = record.people[0] if record.people else None
        if main and main.role == "author" and _full_name(main) == _full_name(name):
            default = "authors"  # the main entry again
        else:
            default = title_page.field_of(name)
    roles.put_name(
        record,
        field.tag,
        roles.field_of_relators(record, relators, "authors" if field.tag < "700" else default),
        name,
        ids=field.get_subfields("0", "1", "j"),
        affiliations=roles.organizations(field.get_subfields("u") or field.get_subfields("v")),
    )


def _full_name(name: Contributor) -> str:
    return fold(f"{name.name} {name.suffix or ''}")


def _merge_repeated_names(record: RepositoryRecord, marc: Record) -> None:
    """The main entry is often an added entry too. Two added entries with one name can be two people."""
    heading = fold(" ".join(subfields(marc, "100", "a")))
    namesakes = [field for field in marc.get_fields("100", "700") if fold(joined(field, "a")) == heading]
    births = [re.findall("^[0-9]{4}", joined(field, "d")) for field in namesakes]
    if not record.people or (births[1:] and all(births) and births[0] not in births[1:]):
        return
    first, *others = record.people
    for place, other in enumerate(others, 1):
        if (other.role, _full_name(other)) == (first.role, _full_name(first)) and (
            not (first.orcid and other.orcid) or first.orcid == other.orcid
        ):
            record.people[0] = replace(
                first, orcid=first.orcid or other.orcid, affiliations=first.affiliations or other.affiliations
            )
            del record.people[place]
            return


class _Word(NamedTuple):
    text: str  # folded
    is_lower: bool


class _TitlePage:
    """What the title page (245 $c) says that each person did. Older records name people in 700 with no relator."""

    def __init__(self, record: RepositoryRecord, text: str, names: str, *, has_one_author: bool) -> None:
        """`names` has the record's names, whose words say nothing of a role."""
        self._record, self._has_one_author = record, has_one_author
        self._parts = [words for part in text[:_LONGEST].split(";") if (words := list(_words(part)))]
        self._is_cut = bool(_AND_OTHERS.search(fold(text))) or len(text) > _LONGEST
        self._names = set(fold(names).split()) if self._parts else set()
        self._roles = tags(record.reading.tables, "responsibility")

    def field_of(self, name: Contributor) -> str:
        if found := self._place_of(name):
            doubt = "245 $c has words before the name that are not understood"
            field = self._stated(*found)
        elif self._has_one_author:
            doubt, field = "a thesis has one author", None
        elif self._is_cut:
            doubt, field = "245 $c is cut short", self._stated(self._parts[0], len(self._parts[0]))
        else:
            doubt, field = "245 $c does not have the name", None if self._parts else "authors"
        if not field:
            outcome = "published as a contributor, not an author; give the role in $e or $4"
            fault = f"{name.name} has no relator, and {doubt}"
            self._record.reading.warn("doubtful-role", "700", name.name or "", fault, outcome)
        return field or "contributors"

    def _place_of(self, name: Contributor) -> tuple[list[_Word], int] | None:
        """Where the family name stands. Of two places, the one after the given name or its initial."""
        family = max(fold(name.family or name.name or "").split(), key=len, default="")
        written = [word.text for part in self._parts for word in part]
        spelt = [family] if family in written else get_close_matches(family, written, 1, 0.85)
        places = [(part, n) for part in self._parts for n, word in enumerate(part) if word.text in spelt]
        # DeGroot in a heading is de Groot on the title page.
        pairs = ((part, n) for part in self._parts for n in range(len(part) - 1))
        places = places or [(part, n) for part, n in pairs if part[n].text + part[n + 1].text == family]
        given = fold(name.given or "").partition(" ")[0]

        def likeness(place: tuple[list[_Word], int]) -> tuple[bool, bool]:
            before = [word.text for word in place[0][max(place[1] - 3, 0) : place[1]]]
            return given in before, given[:1] in before

        return max(places, key=likeness, default=None)

    def _stated(self, part: list[_Word], place: int) -> str | None:
        """By the last role before the place, else by one at the end, as in `Ada Tester, editor`."""
        role: FieldTarget | None = None
        is_plain, is_joined = True, False
        for word in part[:place]:
            if found := self._role(word):
                # Of `written and illustrated by`, the one that stands first in tags.toml counts.
                role = role if role and is_joined and role.rank < found.rank else found
            elif word.is_lower and not self._is_filler(word.text):
                is_plain = False
            is_joined = bool(found) or (is_joined and word.text not in _BY and word.text not in self._names)
        if not role and part[0].text not in _BY:
            role = self._role(part[-1])
        return role.field if role else "authors" if is_plain else None

    def _role(self, word: _Word) -> FieldTarget | None:
        return None if word.text in self._names else self._roles.get(word.text)

    def _is_filler(self, text: str) -> bool:
        known = (_BY, _AND, ("al", "others"), self._names, self._record.words.particles)
        return any(text in words for words in known)


def _words(text: str) -> Iterator[_Word]:
    for word in text.split():
        yield from (_Word(piece, word.lstrip("[(")[:1].islower()) for piece in fold(word).split())
