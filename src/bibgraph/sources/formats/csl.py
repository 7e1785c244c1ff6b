"""CSL-JSON, as Zotero, Pandoc and DOI content negotiation write it."""

from itertools import takewhile
from typing import Any

import msgspec

from bibgraph.model import names
from bibgraph.model.latex import without_leftovers
from bibgraph.model.text import clean_name
from bibgraph.model.venue_names import is_preprint_server
from bibgraph.model.work import Contributor, Organization, Work
from bibgraph.sources import parts
from bibgraph.sources.flat.people import people_in_line
from bibgraph.sources.flat.record import DATES, ROLES, UNREAD, FieldTarget, FlatRecord
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.formats import crossref
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.reading import Reading
from bibgraph.sources.typed import scalar_text

_SIGNS = ("title", "author", "issued", "container-title", "DOI", "URL")
_NAME_PARTS = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix", "literal", "name", "ORCID")
_NAME_KEYS = {
    *_NAME_PARTS,
    "affiliation",
    "isInstitution",
    "sequence",
    "parse-names",
    "comma-suffix",
    "static-ordering",
}
_OWN_TYPES = ("article-journal", "article-magazine", "article-newspaper", "paper-conference", "post-weblog")
_SEASONS = frozenset(map(str, range(13, 25)))  # written in place of the month
_CROSSREF_LISTS = ("title", "container-title", "original-title", "short-title", "subtitle", "short-container-title")


def recognises(record: dict[str, Any]) -> bool:
    signs = sum(name in record for name in _SIGNS)
    if not (signs >= 2 or (signs == 1 and ("type" in record or "DOI" in record))):
        return False
    return _has_csl_form(record) or not crossref.has_foreign_fields(record)


def _has_csl_form(record: dict[str, Any]) -> bool:
    """Whether the record has something that only CSL writes."""
    authors = record.get("author")
    first = authors[0] if isinstance(authors, list) and authors else None
    has_name_parts = isinstance(first, dict) and ("family" in first or "literal" in first)
    return has_name_parts or "issued" in record or "container-title" in record or record.get("type") in _OWN_TYPES


def read(content: dict[str, Any], reading: Reading) -> Work:
    if "DOI" in content and any(name in content for name in crossref.OWN_FIELDS):
        return crossref.read(_as_crossref(content, reading), reading)
    flat = FlatRecord("csl", reading)
    qualifiers = [word for word in (content.get("type"), content.get("publisher")) if isinstance(word, str)]
    if (
        content.get("type") == "article"
        and not content.get("genre")
        and is_preprint_server(str(content.get("publisher")))
    ):
        flat.add(FieldTarget("genre", 0), "publisher", "preprint")  # as Zotero writes a preprint
    for name in sorted(content):
        target, value = flat.target_of(name, qualifiers), content[name]
        is_alone = not isinstance(value, list) or len(value) == 1
        for item in value if isinstance(value, list) and target.field not in DATES else [value]:
            if item in (None, "", [], {}):
                continue
            if name == "custom" and isinstance(item, dict):
                _add_custom(flat, item)
            elif not target.field and flat.is_declared(name) and isinstance(item, str | int):
                flat.add(target, name, str(item))
            elif not target.field:
                flat.unused(name)
            elif target.field in ROLES and isinstance(item, dict):
                _add_people(flat, ROLES[target.field], name, item, is_alone)
            elif target.field in ROLES and isinstance(item, str) and isinstance(value, list):
                _add_people(flat, ROLES[target.field], name, {"name": item}, is_alone)
            else:
                _add(flat, target, name, item)
    return work_of(flat)


def _add_custom(flat: FlatRecord, custom: dict[str, Any]) -> None:
    """CSL keeps this member for a user's own fields."""
    for name, value in sorted(custom.items()):
        for item in value if isinstance(value, list) else [value]:
            if flat.is_declared(name) and isinstance(item, str | int):
                flat.add(UNREAD, name, str(item))
            else:
                flat.unused("custom")


def _as_crossref(content: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """Crossref's CSL is a Crossref record with a few fields renamed. Renaming them back loses nothing."""
    record = {name: value for name, value in content.items() if name != "id"}
    if "container-title-short" in record:
        record["short-container-title"] = record.pop("container-title-short")
    record |= {name: [record[name]] for name in _CROSSREF_LISTS if isinstance(record.get(name), str)}
    if isinstance(record.get("event"), str):
        record["event"] = {"name": record["event"]}
    word = record.get("type")
    if word in ("article-journal", "paper-conference", "chapter", "thesis", "entry", "entry-encyclopedia"):
        record["type"] = reading.kind(["csl"], word)
    return record


def _add(flat: FlatRecord, target: FieldTarget, name: str, value: Any) -> None:
    if target.field in DATES and isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]
    if target.field in DATES and isinstance(value, dict | list):
        text = _date(value if isinstance(value, dict) else {"date-parts": value})
    else:
        text = scalar_text(value.get("name") if isinstance(value, dict) else value)
    if text is None:
        _warn_of_type(flat, name, value)
    else:
        flat.add(target, name, text)


def _warn_of_type(flat: FlatRecord, field: str, value: Any) -> None:
    flat.reading.warn_of_type(field, "" if field.lower() == "note" else msgspec.json.encode(value).decode())


def _date(date: dict[str, Any]) -> str | None:
    """The date as text, with a slash between the ends of a range."""
    given = date.get("date-parts") or [[]]
    if not isinstance(given, list):
        return None
    ends = [end for end in given if isinstance(end, list)] or [given]
    numbers = [
        [scalar_text(part) for part in takewhile(lambda part: part not in (None, ""), end[:3])] for end in ends[:2]
    ]
    if any(None in end for end in numbers):
        return None
    numbers = [end[:1] if len(end) == 2 and end[1] in _SEASONS else end for end in numbers]
    text = "/".join("-".join(filter(None, end)) for end in takewhile(bool, numbers))
    return text or scalar_text(date.get("raw") or date.get("literal") or "")


def _add_people(flat: FlatRecord, role: str, field: str, item: dict[str, Any], is_alone: bool) -> None:
    """An entry that is one piece of text can hold a whole byline."""
    item = {key: without_leftovers(value) if isinstance(value, str) else value for key, value in item.items()}
    filled = [key for key, value in item.items() if value]
    entries = [item]
    if filled in (["literal"], ["name"], ["family"]) and (text := clean_name(scalar_text(item[filled[0]]))):
        listed = people_in_line(flat, role, field, text, is_alone)
        entries = [{"name": name} for name in listed] if len(listed) > 1 else entries
    flat.people += filter(None, (_contributor(flat, role, field, entry) for entry in entries))


def _contributor(flat: FlatRecord, role: str, field: str, item: dict[str, Any]) -> Contributor | None:
    for key, value in item.items():
        if value and key not in _NAME_KEYS:
            flat.unused(f"{field}.{key}")
        elif value and key in _NAME_PARTS and scalar_text(value) is None:
            _warn_of_type(flat, f"{field}.{key}", value)
    given, dropped, particle, family, suffix, literal, name, orcid = (scalar_text(item.get(key)) for key in _NAME_PARTS)
    family = parts.with_particles((dropped, particle), family)
    person: Contributor | None = parts.person(role, given, family, suffix)
    whole = names.unmarked(clean_name(literal or name) or (person.name if person else None) or "")
    if names.is_nobody(whole, flat.words):
        flat.note_et_al(role, whole)
        if not whole:
            flat.reading.warn_of_no_name(field)
        return None
    if not (given and family):
        if item.get("isInstitution") or names.is_organization(whole, flat.words):
            person = Contributor(role, whole, is_organization=True)
        elif literal or name:
            person = names.unsplit(role, whole, flat.words)
            parts.warn_of_capitals(flat.reading, field, whole, person)
    places = item.get("affiliation") or []
    texts = (
        scalar_text(p.get("name") if isinstance(p, dict) else p)
        for p in (places if isinstance(places, list) else [places])
    )
    return person and msgspec.structs.replace(
        person,
        orcid=flat.reading.orcid(field, orcid) or person.orcid,
        affiliations=tuple(Organization(text) for text in dict.fromkeys(map(clean_name, texts)) if text),
    )


FORMAT = JsonFormat(recognises, read)
