"""corrections.csv. A row that cannot be understood stops the build: a skipped exclusion would publish the work."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.corrections.apply import Correction
from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.model import identifiers
from bibgraph.model.identity import SCHEMES
from bibgraph.model.problem import Place
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.work import Organization, Venue
from bibgraph.model.written_dates import written_date
from bibgraph.sources import parts
from bibgraph.sources.files.delimited import SEPARATORS, rows_of
from bibgraph.sources.files.lines import lines_of
from bibgraph.sources.reading import Reading
from bibgraph.system.streams import as_utf8, chunks_of, stream_of

COLUMNS = ("action", "work", "field", "author", "value", "note")

_ACTIONS = ("set", "clear", "exclude", "merge")
_AUTHOR_FIELDS = ("orcid", "affiliation")
_KEY = re.compile(r"(?:key:|.*/work/key/)([0-9a-f]{16})\b.*")
_ISSN_IN_TEXT = re.compile(r"\((?:ISSN:? ?)?([0-9]{4}-[0-9]{3}[0-9Xx])\)$")
_ROR_IN_TEXT = re.compile(r"[(<\[]?((?:https?://)?ror\.org/\w+)[)>\]]?")

Values = dict[str, Any]


def _text(name: str) -> Callable[[str, Reading], Values]:
    return lambda value, _: {name: clean_text(value)}


def _date(value: str, reading: Reading) -> Values:
    written = written_date(value)
    if value and (written.doubt or not written.parts):
        raise InputError(f"{shortened(value)} is not a date like 2021-03-04 that can be read in only one way")
    return {"issued": reading.date("value", written.parts)}


def _type(value: str, reading: Reading) -> Values:
    if value and value.lower() not in reading.tables.kinds:
        raise InputError(f"{shortened(value)} is not a kind of work{suggestion(value, reading.tables.kinds)}")
    is_venue = value and reading.tables.kinds[value.lower()].venue
    return {"kind": value.lower() or None, **({} if is_venue else {"as_venue": None})}


def _venue(value: str, reading: Reading) -> Values:
    """A name, or a journal's name with its ISSN."""
    given = _ISSN_IN_TEXT.search(value)
    titles = parts.texts([value[: given.start()].rstrip(" ,;") if given else value])
    issns = reading.issns("value", [given[1]] if given else [])
    return {"venue": Venue("journal" if issns else "container", titles, issns=issns) if titles or issns else None}


def _retracted(value: str, _: Reading) -> Values:
    if value and value.lower() not in parts.YES_OR_NO:
        raise InputError(f"retracted is yes or no, not {shortened(value)}")
    return {"retracted": parts.YES_OR_NO.get(value.lower(), False)}


def _affiliation(value: str, reading: Reading) -> Values:
    """A name, a ROR id, or a name with its ROR id."""
    given = _ROR_IN_TEXT.search(value)
    ror = reading.ror("value", given[1]) if given else identifiers.ror(value)
    name = clean_name(value.replace(given[0], "").strip(" ,;")) if given else None if ror else clean_name(value)
    return {"affiliations": (Organization(name, ror),) if name or ror else ()}


def _licence(value: str, reading: Reading) -> Values:
    return {"licences": (parts.licence(reading, url),) if (url := reading.url("value", value)) else ()}


# For each field, what a value becomes. An empty value gives what clearing the field leaves.
FIELDS: dict[str, Callable[[str, Reading], Values]] = {
    **{name: _text(name) for name in ("title", "subtitle", "description", "volume", "issue", "publisher", "edition")},
    "date": _date,
    "type": _type,
    "language": lambda value, reading: {"language": reading.language("value", value)},
    "url": lambda value, reading: {"url": reading.url("value", value)},
    "venue": _venue,
    "pages": lambda value, _: {"pages": parts.pages(value)},
    "license": _licence,
    "retracted": _retracted,
    "orcid": lambda value, reading: {"orcid": reading.orcid("value", value)},
    "affiliation": _affiliation,
}


def read_corrections(path: Path, tables: Tables) -> list[Correction]:
    corrections: dict[str, Correction] = {}
    for line, row in _rows(path):
        place = Place(path.name, line)
        try:
            correction = _correction(place, row, Reading(tables))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        corrections.setdefault(correction.sha256, correction)
    return list(corrections.values())


def _correction(place: Place, row: dict[str, str], reading: Reading) -> Correction:
    action, field, author, value = row["action"].lower(), row["field"].lower(), row["author"], row["value"]
    field = {"licence": "license", "year": "date"}.get(field, field)
    if action not in _ACTIONS:
        raise InputError(f"the action is set, clear, exclude or merge, not {shortened(action) or 'empty'}")
    work, values = _identity(row["work"]), {}
    if action in ("exclude", "merge"):
        if field or author:
            raise InputError(f"{action} is for a whole work, and takes no field or author")
        value = _identity(value) if action == "merge" else ""
    elif field not in FIELDS:
        raise InputError(
            f"{shortened(field) or 'nothing'} is not a "
            f"field{suggestion(field, FIELDS) or '; they are ' + ', '.join(FIELDS)}"
        )
    elif bool(author) != (field in _AUTHOR_FIELDS):
        raise InputError(
            f"{field} belongs to the work; leave the author empty"
            if author
            else f"name the author whose {field} this is"
        )
    elif bool(value) != (action == "set"):
        raise InputError("clear takes no value" if value else "set needs a value; to remove one, the action is clear")
    else:
        values = FIELDS[field](value, reading)
        if reading.notes:
            raise InputError(reading.notes[0].message.partition("; published")[0])
        value = str(values["orcid"]) if value and field == "orcid" else clean_name(value) or "" if author else value
        value = values.get("issued") or value
    digest = sha256(msgspec.json.encode([action, work, field, author, values or value])).hexdigest()
    return Correction(place, action, work, field, author, value, values, digest)


def _identity(text: str) -> str:
    if key := _KEY.fullmatch(text):
        return "key:" + key[1]
    # A bare number could be anything, so a PubMed id needs its prefix.
    for scheme in SCHEMES[:-1] if not text.isdigit() else ():
        spelling = text.removeprefix("handle:") if scheme == "handle" else text
        if (scheme != "handle" or not text.startswith("10.")) and (found := identifiers.WORK_SCHEMES[scheme](spelling)):
            return f"{scheme}:{found}"
    raise InputError(
        f"{shortened(text) or 'nothing'} names no work; give its DOI, OpenAlex id, pmid:…, arXiv id or IRI"
    )


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows below the headings, however a spreadsheet has saved them."""
    try:
        with path.open("rb") as stream:
            lines = list(lines_of(stream_of(as_utf8(chunks_of(stream)))))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    for separator in SEPARATORS:
        headings: list[str] = []
        for row in rows_of(iter(lines), separator):
            cells, place = [plain_text(cell) or "" for cell in row.cells], Place(path.name, row.line)
            if headings and row.error:
                raise InputError(f"{place}: {row.error}")
            if headings and any(cells):
                yield row.line, _by_heading(headings, cells, place)
            elif {"action", "work"} <= {cell.lower() for cell in cells}:
                headings = [cell.lower() for cell in cells]
        if headings:
            return
    raise InputError(f"{path}: there is no row of headings; they are {', '.join(COLUMNS)}")


def _by_heading(headings: list[str], cells: list[str], place: Place) -> dict[str, str]:
    if any(cells[len(headings) :]):
        raise InputError(
            f"{place}: the row has more cells than there are headings; put quotes round a value that has a comma"
        )
    # A spreadsheet's mark for text, as in '=value, is not part of the value.
    row = dict(zip(headings, (re.sub("^'(?=[-=+@])", "", cell) for cell in cells), strict=False))
    return {name: row.get(name, "") for name in COLUMNS}
