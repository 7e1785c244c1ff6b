"""Reading corrections.csv. A row that cannot be understood stops the build, since it may be an exclusion."""

import re
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.corrections.hidden_people import HiddenPerson, name_of
from bibgraph.corrections.people import name_and_position
from bibgraph.corrections.row import CLAIMS, TIES, Correction
from bibgraph.errors import InputError, choices_for, shortened
from bibgraph.model import identifiers, names
from bibgraph.model.dates import written_date
from bibgraph.model.fields import Field
from bibgraph.model.identity import SCHEMES
from bibgraph.model.problem import Place
from bibgraph.model.text import clean_name, clean_text, fold
from bibgraph.model.work import OPEN_STATUSES, ROLES, Award, Contributor, Funding, Organization, Venue
from bibgraph.sources import parts
from bibgraph.sources.declared import declared_values
from bibgraph.sources.files.headed import headed_rows
from bibgraph.sources.reading import Reading

COLUMNS = ("action", "work", "field", "author", "value", "note")

ACTIONS = ("set", "clear", "add", "remove", "hide", "exclude", "merge", "separate", *TIES, *CLAIMS)
_AUTHOR_FIELDS = ("name", "orcid", "affiliation")
_LISTS = (*ROLES, "affiliation", "funder", "award")
_ALIASES = {"licence": "license", "year": "date", "grant": "award", "open access": "open-access"}
_KEY = re.compile(r"(?:key:|.*/work/key/)([0-9a-f]{16})\b.*")


def read_corrections(path: Path, tables: Tables, encoding: str | None = None) -> list[Correction]:
    corrections: dict[tuple[str, str], Correction] = {}
    for line, row in headed_rows(path, COLUMNS, ("action", "work"), encoding=encoding):
        place = Place(path.name, line)
        try:
            correction = _correction(place, row, Reading(tables))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        corrections.setdefault((correction.sha256, correction.values.get("staff", "")), correction)
    return list(corrections.values())


def _correction(place: Place, row: dict[str, str], reading: Reading) -> Correction:
    action, field, author, value = row["action"].lower(), row["field"].lower(), row["author"], row["value"]
    field = _ALIASES.get(field, field)
    if action not in ACTIONS:
        raise InputError(f"the action is one of {', '.join(ACTIONS)}, not {shortened(action) or 'empty'}")
    work = "" if action == "hide" and not row["work"] else work_identity(row["work"])
    values: Values = {}
    if action in CLAIMS:
        if field or not author or not value:
            raise InputError(
                f"{action} needs the author as the work names them, and as its value a member of staff's "
                "personnel number, name or ORCID; it takes no field"
            )
        # The value may be a personnel number, so it stays out of all that is shown, and out of the hash.
        digest = sha256(msgspec.json.encode([action, work, author])).hexdigest()
        return Correction(place, action, work, "", author, "", {"staff": value}, digest)
    if action == "hide":
        if field:
            raise InputError("hide is for a whole person, and takes no field")
        values = {"person": _hidden_person(list(filter(None, (author, value))), reading)}
        author = value = ""  # problems.csv shows these
    elif action in ("exclude", "merge", "separate", *TIES):
        if field or author:
            raise InputError(f"{action} is for a whole work, and takes no field or author")
        value = work_identity(value) if action in ("merge", "tie") or (action != "exclude" and value) else ""
    elif field in ROLES:
        if action not in ("add", "remove") or bool(author) == bool(value):
            raise InputError(f"add or remove one {field}, named once; to change a name, set the field name")
        name = author or value
        author, value, values = ("", name, FIELDS[field](name, reading)) if action == "add" else (name, "", {})
    elif field not in FIELDS and (own := _field_called(field, reading.tables)):
        field, values = own.name, _own_values(own, value, reading)
        _check_cells(action, field, author, value, is_list=own.many)
    elif field not in FIELDS:
        known = dict.fromkeys((*FIELDS, *reading.tables.fields))
        advice = choices_for(field, known, "they are")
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


def work_identity(text: str) -> str:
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


_ISSN_IN_TEXT = re.compile(r"\((?:ISSN:? ?)?([0-9]{4}-[0-9]{3}[0-9Xx])\)$")
_ROR_IN_TEXT = re.compile(r"[(<\[]?((?:https?://)?ror\.org/\w+)[)>\]]?")
_FUNDER_DOI = re.compile(r"[(<\[]?((?:(?:https?://)?(?:dx\.)?doi\.org/|doi: ?)?10\.[0-9]{4,9}/[^\s)>\]]+)[)>\]]?")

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
        raise InputError(f"{shortened(value)} is not a kind of work{choices_for(value, reading.tables.kinds)}")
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


def _open_access(value: str, _: Reading) -> Values:
    word = value.lower()
    if word in OPEN_STATUSES:
        return {"is_open": word != "closed", "open_status": word}
    is_open = word == "open" or parts.YES_OR_NO.get(word)
    if value and is_open is None:
        raise InputError(f"open-access is yes, no, {', '.join(OPEN_STATUSES)}; not {shortened(value)}")
    return {"is_open": is_open, "open_status": "closed" if is_open is False else None}


def _organization(value: str, reading: Reading) -> Organization | None:
    """A name, a ROR id, or a name with its ROR id."""
    given = _ROR_IN_TEXT.search(value)
    ror = reading.ror("value", given[1]) if given else identifiers.ror(value)
    if ror and not identifiers.ror_checksum_holds(ror):
        raise InputError(f"the ROR id {ror} fails its checksum; copy it again from ror.org")
    name = clean_name(value.replace(given[0], "").strip(" ,;")) if given else None if ror else clean_name(value)
    return Organization(name, ror) if name or ror else None


def _affiliation(value: str, reading: Reading) -> Values:
    return {"affiliations": (found,) if (found := _organization(value, reading)) else ()}


def _refuse_list(value: str, what: str) -> None:
    if ";" in (clean_text(value) or ""):
        raise InputError(f"{shortened(value)} is more than one {what}; give each a row")


def _funding_body(value: str, reading: Reading) -> Organization | None:
    """As an organisation, but its id can also be a DOI."""
    given = _FUNDER_DOI.search(value)
    if not given:
        return _organization(value, reading)
    rest = _organization(value.replace(given[0], "").strip(" ,;"), reading) or Organization()
    return Organization(rest.name, rest.ror, reading.doi("value", given[1]))


def _funder(value: str, reading: Reading) -> Values:
    _refuse_list(value, "funder")
    return {"funding": (Funding(found),) if (found := _funding_body(value, reading)) else ()}


def _award(value: str, reading: Reading) -> Values:
    """A number, or a funder and a number with a colon between them."""
    _refuse_list(value, "award")
    funder, _, number = value.rpartition(": ")
    if value.endswith(":"):
        raise InputError("the award has no number; write it as Funder: number")
    return {"funding": (Funding(_funding_body(funder, reading), (Award(clean_text(number)),)),) if value else ()}


def _person(role: str, value: str, reading: Reading) -> Contributor:
    if ";" in value:
        raise InputError(f"{shortened(value)} is more than one name; give each person a row")
    person = names.named(role, clean_name(value) or "", reading.tables.name_words)
    if not person:
        raise InputError(f"{shortened(value) or 'nothing'} is not a name")
    return person


def _name(value: str, reading: Reading) -> Values:
    person = _person("author", value, reading)
    return {field: getattr(person, field) for field in ("name", "given", "family", "suffix", "is_organization")}


def _contributor(role: str, value: str, reading: Reading) -> Values:
    name, position = name_and_position(value)
    if position == 0:
        raise InputError("positions count from 1")
    return {"contributors": (_person(role, name, reading),), "position": position}


def _hidden_person(cells: list[str], reading: Reading) -> HiddenPerson:
    """From a name, an ORCID, or both."""
    ids = [cell for cell in cells if re.search("[0-9]{4}", cell)]
    if not cells or len(ids) > 1:
        raise InputError("hide needs one person: the name as the author, the ORCID as the value, or both")
    if any(name_and_position(cell)[1] for cell in cells):
        raise InputError("hide takes no position; tell namesakes apart by the ORCID")
    people = [_person("author", cell, reading) for cell in cells if cell not in ids]
    return HiddenPerson(tuple(map(name_of, people)), reading.orcid("value", ids[0]) if ids else None)


def _field_called(name: str, tables: Tables) -> Field | None:
    """By its name, or else by its label."""
    by_label = (field for field in tables.fields.values() if fold(name) in (fold(field.label), fold(field.name)))
    return tables.fields.get(name) or next(by_label, None)


def _own_values(field: Field, text: str, reading: Reading) -> dict[str, object]:
    texts = tuple(value.text for value in declared_values(field, "value", [text], reading))
    # Without the label and property, a row keeps its source record when those change.
    return {"declared": replace(field, label="", property=""), "texts": texts}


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
    "name": _name,
    **{role: partial(_contributor, role) for role in ROLES},
    "funder": _funder,
    "award": _award,
    "open-access": _open_access,
}
