"""Reading authorities.csv."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.link.authorities import (
    COLUMNS,
    NOT,
    ORGANISATION,
    PERSON,
    STAFF,
    UNKNOWN,
    VENUE,
    Authorities,
    Authority,
    person_address,
)
from bibgraph.link.staff.roster import Roster
from bibgraph.model import identifiers
from bibgraph.model.names import NameWords, person_of
from bibgraph.model.problem import Place
from bibgraph.model.text import clean_name, fold
from bibgraph.rdf import iris
from bibgraph.sources.files.headed import headed_rows

_KINDS = {
    **dict.fromkeys((ORGANISATION, "organization", "institution", "affiliation", "funder"), ORGANISATION),
    **dict.fromkeys((VENUE, "journal"), VENUE),
    **dict.fromkeys((PERSON, "author"), PERSON),
}
_TARGETS = {
    ORGANISATION: "a ROR id, a funder DOI (10.13039/…)",
    VENUE: "an ISSN or an ISBN with a valid checksum",
    PERSON: "an ORCID with a valid checksum, an OpenAlex author id, scopus:ID, staff:ID",
}
_MOST_FAULTS = 10
_FOLDERS = {ORGANISATION: "org", VENUE: "venue", PERSON: "person"}
_LOCAL = re.compile(r"local: ?(\S.*)", re.IGNORECASE)
_LIKE_AN_ID = re.compile(
    r"(?:https?://|10\.[0-9]{4,9}/|local:|scopus:|staff:|(?:orcid|ror)(?::|\.org/))\S*"
    r"|(?:(?:orcid|issn|isbn):? ?)?[0-9][0-9 -]{6,17}[0-9X]",
    re.IGNORECASE,
)


def read_authorities(
    path: Path, words: NameWords, encoding: str | None = None, roster: Roster | None = None
) -> Authorities:
    """A row that cannot be understood stops the build, since a skipped `none` would publish a wrong link."""
    authorities, faults = Authorities(), []
    for line, row in headed_rows(path, COLUMNS, COLUMNS[:3], encoding=encoding):
        place = Place(path.name, line)
        try:
            _add(authorities, place, row, words, roster)
        except InputError as error:
            faults.append((line, f"{place}: {error}"))
    for (kind, key), found in authorities.rows.items():
        if _is_circular(authorities.rows, kind, key):
            message = f"the rows lead in a circle from {shortened(found.text)}; remove one of them"
            faults.append((found.place.line or 0, f"{found.place}: {message}"))
        unnamed = set(found.targets).difference(authorities.names, roster.units if roster else ())
        if any("/local/" in target for target in unnamed):
            message = "a local target needs its name, in a column headed name"
            faults.append((found.place.line or 0, f"{found.place}: {message}"))
    if faults:
        more = [f"and {len(faults) - _MOST_FAULTS:,} more"] if len(faults) > _MOST_FAULTS else []
        raise InputError("\n".join([message for _, message in sorted(faults)[:_MOST_FAULTS]] + more))
    return authorities


def _add(
    authorities: Authorities, place: Place, row: Mapping[str, str], words: NameWords, roster: Roster | None
) -> None:
    kind, text = _KINDS.get(row["kind"].lower()), clean_name(row["text"])
    if not kind:
        raise InputError(
            f"the kind is organisation, venue or person, not {shortened(row['kind']) or 'empty'}"
            + suggestion(row["kind"].lower(), _FOLDERS)
        )
    if not text:
        raise InputError("the text is empty; give the string as it was deposited, or an identifier")
    if not row["target"]:
        authorities.unfilled.append(place)
        return
    if row["target"].lower() == UNKNOWN or row["target"].lower().startswith(NOT):
        refused = authorities.refused.setdefault((kind, text_key(kind, text, words)), set())
        refused.update(_refused(kind, row["target"], roster))
        return
    address, targets = (
        address_of(kind, text),
        _staff_target(kind, row["target"], roster) or _targets(kind, row["target"]),
    )
    if not address and _LIKE_AN_ID.fullmatch(text):
        raise InputError(
            f"the text {shortened(text)} looks like an identifier, but is not {_TARGETS[kind]} or local:ID"
        )
    _keep_name(authorities.names, targets, clean_name(row["name"]))
    if targets == (address,):
        return  # the row only gives a name
    key = address or _key(kind, text, words)
    is_to_profile = len(targets) == 1 and not targets[0].startswith((iris.ORCID, STAFF))
    if kind == PERSON and address and iris.ORCID in address and is_to_profile:
        # Whichever way round the row has them, a person with an ORCID is known by that.
        key, targets = targets[0], (address,)
    earlier = authorities.rows.setdefault((kind, key), Authority(place, text, targets))
    together = tuple(sorted({*earlier.targets, *targets}))
    if bool(earlier.targets) != bool(targets) or (len(together) > 1 and (address or kind != ORGANISATION)):
        where = "" if earlier.place == place else f" with line {earlier.place.line}"
        raise InputError(f"{shortened(text)} has more than one target{where}; keep one")
    authorities.rows[kind, key] = earlier._replace(targets=together)


def _keep_name(names: dict[str, str], targets: tuple[str, ...], name: str | None) -> None:
    if name and len(targets) > 1:
        raise InputError("a name is for one target; give each target a row of its own")
    if name and targets and names.setdefault(targets[0], name) != name:
        raise InputError(f"an earlier row calls this target {shortened(names[targets[0]])}; give it one name")


def text_key(kind: str, text: str, words: NameWords) -> str:
    """The key under which Authorities has a row with this text."""
    return address_of(kind, text) or _key(kind, text, words)


def _refused(kind: str, cell: str, roster: Roster | None) -> tuple[str, ...]:
    """To turn down someone who has left the staff list is no fault."""
    named = cell[len(NOT) :].strip()
    if cell.lower() == UNKNOWN:
        return ()
    if kind == PERSON and named.lower().startswith(STAFF):
        place = roster.find(named[len(STAFF) :].strip()) if roster else None
        return () if place is None else (f"{STAFF}{place}",)
    return _staff_target(kind, named, roster) or _targets(kind, named)


def _key(kind: str, text: str, words: NameWords) -> str:
    if kind != PERSON or not text.strip(", "):
        return fold(text)
    person = person_of("author", [part.split() for part in text.split(",")], words)
    # Equal for `Carberry, J. S.` and `JS Carberry`.
    return fold(person.name or text).replace(" ", "")


def _staff_target(kind: str, cell: str, roster: Roster | None) -> tuple[str, ...]:
    """For `staff:` with a personnel number or a name, and for a bare one that can be nothing else."""
    is_marked = cell.lower().startswith(STAFF)
    if kind != PERSON or (not is_marked and (cell.lower() == "none" or address_of(kind, cell))):
        return ()
    place = roster.find(cell[len(STAFF) :].strip() if is_marked else cell) if roster else None
    if place is None and is_marked:
        raise InputError(
            "the target is nobody in the staff list; mend or remove the row or, if the person has left, "
            "keep them in the list with an end date"
        )
    return () if place is None else (f"{STAFF}{place}",)


def _targets(kind: str, cell: str) -> tuple[str, ...]:
    if cell.lower() == "none":
        return ()
    targets = set()
    for text in cell.strip("; ").split(";"):
        address = address_of(kind, text.strip())
        if not address or (kind == ORGANISATION and address.startswith(iris.OPENALEX)):
            raise InputError(f"the target {shortened(text.strip())} is not {_TARGETS[kind]}, local:ID or none")
        # Only a target is checked so. The text may be a mistyped id that a record gives, and that the row mends.
        if address.startswith(iris.ROR) and not identifiers.ror_checksum_holds(address.removeprefix(iris.ROR)):
            raise InputError(f"the ROR id {shortened(text.strip())} fails its checksum; copy it again from ror.org")
        targets.add(address)
    return tuple(sorted(targets))


@lru_cache(maxsize=20_000)  # the review reads the file again for each answer
def address_of(kind: str, text: str) -> str | None:
    if local := _LOCAL.fullmatch(text):
        return iris.local_page(_FOLDERS[kind], local[1]) + "#id"
    return _ADDRESSES[kind](text)


def _organization_address(text: str) -> str | None:
    if ror := identifiers.ror(text):
        return iris.ROR + ror
    if (doi := identifiers.doi(text)) and doi.startswith(identifiers.FUNDER_PREFIX):
        return iris.doi_iri(doi)
    found = identifiers.openalex(text) or ""
    # A short one is more likely a name, such as I2.
    return iris.OPENALEX + found if found.startswith(("F", "I")) and len(found) > 5 else None


def _venue_address(text: str) -> str | None:
    if issn := identifiers.issn(text):
        return iris.issn_page(issn) + "#id"
    return iris.isbn_page(isbn) + "#id" if (isbn := identifiers.isbn(text)) else None


_ADDRESSES: dict[str, Callable[[str], str | None]] = {
    ORGANISATION: _organization_address,
    VENUE: _venue_address,
    PERSON: person_address,
}


def _is_circular(rows: Mapping[tuple[str, str], Authority], kind: str, start: str) -> bool:
    seen, key = {start}, start
    while (kind, key) in rows and rows[kind, key].targets:
        key = rows[kind, key].targets[0]
        if key in seen:
            return True
        seen.add(key)
    return False
