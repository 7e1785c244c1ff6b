"""DataCite's XML, of any version of its schema and of OpenAIRE's, turned into the JSON of its API."""

from typing import Any
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from bibgraph.model.work import Work
from bibgraph.sources import parts, privacy
from bibgraph.sources.declared import with_members
from bibgraph.sources.flat import roles
from bibgraph.sources.flat.repository_record import OPEN_ACCESS, as_copy, kind_named, says_open, version_named
from bibgraph.sources.formats import datacite
from bibgraph.sources.formats.xml.tree import text_of
from bibgraph.sources.reading import Reading

_LISTS = (
    *("creators", "contributors", "titles", "subjects", "dates", "alternateIdentifiers", "relatedIdentifiers"),
    *("rightsList", "descriptions", "fundingReferences", "relatedItems", "geoLocations"),
)
_NAMES = ("creatorName", "contributorName", "affiliation", "publisher")
_FULL_TEXT = (None, "fulltext")
_OPENAIRE_CONTAINER = {
    "citationTitle": "title",
    "citationVolume": "volume",
    "citationIssue": "issue",
    "citationStartPage": "firstPage",
    "citationEndPage": "lastPage",
}


def read(resource: Element, reading: Reading) -> Work:
    _drop_repeated_names(resource)
    content = _record(resource)
    word = _put_coar_type(content, reading)
    version = _copy_version(content, resource)
    work = with_members(datacite.read(content, reading), content, "datacite", reading)
    files = (file.get("accessRightsURI", "") for file in resource.iter("file") if file.get("objectType") in _FULL_TEXT)
    if any(parts.open_by_right([text]) for text in files):
        work = replace(work, is_open=True)
    # A repository's own file is not the registry's record, and can carry the DOI of a publisher.
    record = replace(work.records[0], source="datacite-xml", type=word or work.records[0].type)
    return replace(as_copy(work, version, reading), records=(record,))


def _drop_repeated_names(resource: Element) -> None:
    for people in (*resource.iterfind("creators"), *resource.iterfind("contributors")):
        names = [next(iter(person), person) for person in people]
        repeated = roles.repeated_names([(name.get("lang", ""), text_of(name)) for name in names])
        people[:] = [person for place, person in enumerate(people) if place not in repeated]


def _put_coar_type(content: dict[str, Any], reading: Reading) -> str | None:
    """OpenAIRE's general type is only `literature` or the like. Gives the record's type in COAR."""
    given = content.get("types", {})
    if not given.get("uri") and given.get("resourceTypeGeneral") not in ("literature", "other research product"):
        return None
    words = [word for word in (given.get("uri"), given.get("resourceType")) if word]
    kind = next(filter(None, (kind_named(word, "dublin-core", reading.tables) for word in words)), None)
    content["types"] = {"resourceTypeGeneral": kind or next(reversed(words), None)}
    return privacy.public(next(iter(words), None))


def _copy_version(content: dict[str, Any], resource: Element) -> str | None:
    """In OpenAIRE, `version` says which manuscript the repository holds. In DataCite it numbers a release."""
    for element in resource.iterfind("version"):
        version = version_named(element.get("uri", "")) or version_named(text_of(element))
        if version or element.get("uri"):
            content.pop("version", None)
            return version
    return None


def _record(resource: Element) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for child in resource:
        text = text_of(child)
        if child.tag in _LISTS:
            record.setdefault(child.tag, []).extend(_items(child))
        elif child.tag == "identifier" and child.get("identifierType", "DOI").upper() == "DOI":
            record["doi"] = text
        elif child.tag == "identifier":
            record.setdefault("identifiers", []).append(_item(child))
            record["url"] = text if text.startswith("http") else None
        elif child.tag == "resourceType":
            record["types"] = _item(child)
        elif child.tag in ("rights", "licenseCondition"):
            uri = child.get("rightsURI") or child.get("uri") or (OPEN_ACCESS if says_open(text) else None)
            record.setdefault("rightsList", []).append({"rights": text, "rightsUri": uri})
        elif child.tag == "file":
            record.setdefault("contentUrl", []).append(text)
        elif child.tag in _OPENAIRE_CONTAINER:
            record.setdefault("container", {})[_OPENAIRE_CONTAINER[child.tag]] = text
        elif child.tag == "description":
            record.setdefault("descriptions", []).append({"description": text, "descriptionType": "Abstract"})
        elif text:
            record.setdefault(child.tag, text)
    return record


def _items(element: Element) -> list[dict[str, Any]]:
    return [item for item in map(_item, element) if any(item.values())]


def _item(element: Element) -> dict[str, Any]:
    """An element's attributes, with its text under its own name, or else with its children."""
    item: dict[str, Any] = {name.replace("URI", "Uri"): value for name, value in element.attrib.items()}
    if not len(element) or element.tag in ("description", "title"):
        return item | {"name" if element.tag in _NAMES else element.tag: text_of(element) or None}
    for child in element:
        if child.tag in _LISTS:
            item[child.tag] = _items(child)
        elif child.tag == "affiliation":
            item.setdefault("affiliation", []).append(_item(child))
        elif child.tag == "nameIdentifier":
            item.setdefault("nameIdentifiers", []).append(_item(child))
        elif child.tag == "relatedItemIdentifier":
            item[child.tag] = _item(child)
        else:
            item |= _item(child)
    return item
