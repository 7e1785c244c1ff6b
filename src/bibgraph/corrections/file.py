"""corrections.csv. A row that cannot be understood stops the build: a skipped exclusion would publish the work."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.corrections import declared
from bibgraph.corrections.row import Correction
from bibgraph.corrections.values import FIELDS, Values, hidden_person
from bibgraph.errors import InputError, shortened, suggestion
from bibgraph.model import identifiers
from bibgraph.model.identity import SCHEMES
from bibgraph.model.problem import Place
from bibgraph.model.text import clean_name
from bibgraph.model.work import ROLES
from bibgraph.sources.files.headed import headed_rows
from bibgraph.sources.reading import Reading

COLUMNS = ("action", "work", "field", "author", "value", "note")

_ACTIONS = ("set", "clear", "add", "remove", "hide", "exclude", "merge", "separate")
_AUTHOR_FIELDS = ("name", "orcid", "affiliation")
_LISTS = (*ROLES, "affiliation", "funder", "award")
_ALIASES = {"licence": "license", "year": "date", "grant": "award", "open access": "open-access"}
_KEY = re.compile(r"(?:key:|.*/work/key/)([0-9a-f]{16})\b.*")


def read_corrections(path: Path, tables: Tables, encoding: str | None = None) -> list[Correction]:
    corrections: dict[str, Correction] = {}
    for line, row in headed_rows(path, COLUMNS, required=("action", "work"), encoding=encoding):
        place = Place(path.name, line)
        try:
            correction = _correction(place, row, Reading(tables))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        corrections.setdefault(correction.sha256, correction)
    return list(corrections.values())


def _correction(place: Place, row: dict[str, str], reading: Reading) -> Correction:
    action, field, author, value = row["action"].lower(), row["field"].lower(), row["author"], row["value"]
    field = _ALIASES.get(field, field)
    if action not in _ACTIONS:
        raise InputError(f"the action is one of {', '.join(_ACTIONS)}, not {shortened(action) or 'empty'}")
    work = "" if action == "hide" and not row["work"] else _identity(row["work"])
    values: Values = {}
    if action == "hide":
        if field:
            raise InputError("hide is for a whole person, and takes no field")
        values = {"person": hidden_person(list(filter(None, (author, value))), reading)}
        author = value = ""  # problems.csv shows these
    elif action in ("exclude", "merge", "separate"):
        if field or author:
            raise InputError(f"{action} is for a whole work, and takes no field or author")
        value = _identity(value) if action == "merge" or (action == "separate" and value) else ""
    elif field in ROLES:
        if action not in ("add", "remove") or bool(author) == bool(value):
            raise InputError(f"add or remove one {field}, named once; to change a name, set the field name")
        name = author or value
        author, value, values = ("", name, FIELDS[field](name, reading)) if action == "add" else (name, "", {})
    elif field not in FIELDS and (own := declared.field_called(field, reading.tables)):
        field, values = own.name, declared.values(own, value, reading)
        _check_cells(action, field, author, value, is_list=own.many)
    elif field not in FIELDS:
        known = dict.fromkeys((*FIELDS, *reading.tables.fields))
        advice = suggestion(field, known) or "; they are " + ", ".join(known)
        raise InputError(f"{shortened(field) or 'nothing'} is not a field{advice}")
    else:
        _check_cells(action, field, author, value, is_list=field in _LISTS)
        values = FIELDS[field](value, reading)
        if action in ("add", "remove") and not any(values.values()):
            raise InputError(f"{shortened(value)} names no {field}")
        value = str(values["orcid"]) if value and field == "orcid" else clean_name(value) or "" if author else value
        value = values.get("issued") or value
    if reading.notes:
        raise InputError(reading.notes[0].fault)
    digest = sha256(msgspec.json.encode([action, work, field, author, _hashed(values) or value])).hexdigest()
    return Correction(place, action, work, field, author, value, values, digest)


def _hashed(values: dict[str, Any]) -> dict[str, Any]:
    """A row's hash is in a published IRI, so it leaves out the fields that Contributor gained after its first 12."""
    return {
        name: [msgspec.structs.astuple(person)[:12] for person in value] if name == "contributors" else value
        for name, value in values.items()
    }


def _check_cells(action: str, field: str, author: str, value: str, *, is_list: bool) -> None:
    """A row that changes a field must have the cells that it needs, and no others."""
    if author and field not in _AUTHOR_FIELDS:
        raise InputError(f"{field} belongs to the work; leave the author empty")
    if not author and field in _AUTHOR_FIELDS:
        raise InputError(f"name the author whose {field} this is")
    if action in ("add", "remove") and not is_list:
        raise InputError(f"{action} is for {', '.join(_LISTS)} and other lists; {field} is set or cleared")
    if action == "clear" and field == "name":
        raise InputError("a name cannot be cleared; remove the author, or hide the person")
    if action == "clear" and value:
        raise InputError("clear takes no value")
    if action != "clear" and not value:
        raise InputError(f"{action} needs a value; to leave the field empty, the action is clear")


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
