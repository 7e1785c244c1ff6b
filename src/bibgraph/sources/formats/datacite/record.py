"""The fields of a DataCite record that bibgraph reads."""

from typing import Any

import msgspec


class Fields(msgspec.Struct, frozen=True, gc=False, rename="camel"):
    pass


class NameIdentifier(Fields, frozen=True):
    name_identifier: str | None = None
    name_identifier_scheme: str | None = None


class Affiliation(Fields, frozen=True):
    name: str | None = None
    affiliation_identifier: str | None = None


class Creator(Fields, frozen=True):
    name: str | None = None
    name_type: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    contributor_type: str | None = None
    name_identifiers: tuple[NameIdentifier, ...] = ()
    affiliation: tuple[Affiliation, ...] = ()


class Title(Fields, frozen=True):
    title: str | None = None
    title_type: str | None = None


class Publisher(Fields, frozen=True):
    name: str | None = None


class Types(Fields, frozen=True):
    resource_type_general: str | None = None
    resource_type: str | None = None


class Subject(Fields, frozen=True):
    subject: str | None = None
    subject_scheme: str | None = None
    scheme_uri: str | None = None
    value_uri: str | None = None


class Date(Fields, frozen=True):
    date: str | None = None
    date_type: str | None = None


class Identifier(Fields, frozen=True):
    identifier: str | None = None
    identifier_type: str | None = None


class AlternateIdentifier(Fields, frozen=True):
    alternate_identifier: str | None = None
    alternate_identifier_type: str | None = None


class RelatedIdentifier(Fields, frozen=True):
    related_identifier: str | None = None
    related_identifier_type: str | None = None
    relation_type: str | None = None


class ItemIdentifier(Fields, frozen=True):
    related_item_identifier: str | None = None
    related_item_identifier_type: str | None = None


class Located(Fields, frozen=True):
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None


class RelatedItem(Located, frozen=True):
    relation_type: str | None = None
    related_item_type: str | None = None
    related_item_identifier: ItemIdentifier | None = None
    titles: tuple[Title, ...] = ()


class Container(Located, frozen=True):
    type: str | None = None
    title: str | None = None
    identifier: str | None = None
    identifier_type: str | None = None


class Rights(Fields, frozen=True):
    rights: str | None = None
    rights_uri: str | None = None
    rights_identifier: str | None = None


class Description(Fields, frozen=True):
    description: str | None = None
    description_type: str | None = None


class FundingReference(Fields, frozen=True):
    funder_name: str | None = None
    funder_identifier: str | None = None
    award_number: str | None = None
    award_title: str | None = None
    award_uri: str | None = None


class Record(Fields, frozen=True):
    doi: str | None = None
    url: str | None = None
    content_url: tuple[str, ...] = ()
    types: Types | None = None
    titles: tuple[Title, ...] = ()
    creators: tuple[Creator, ...] = ()
    contributors: tuple[Creator, ...] = ()
    publisher: Publisher | None = None
    publication_year: str | None = None
    dates: tuple[Date, ...] = ()
    language: str | None = None
    version: str | None = None
    container: Container | None = None
    subjects: tuple[Subject, ...] = ()
    identifiers: tuple[Identifier, ...] = ()
    alternate_identifiers: tuple[AlternateIdentifier, ...] = ()
    related_identifiers: tuple[RelatedIdentifier, ...] = ()
    related_items: tuple[RelatedItem, ...] = ()
    rights_list: tuple[Rights, ...] = ()
    descriptions: tuple[Description, ...] = ()
    funding_references: tuple[FundingReference, ...] = ()
    citation_count: int | None = None
    updated: str | None = None


def in_one_form(attributes: dict[str, Any]) -> dict[str, Any]:
    """The API gives publishers and affiliations as names or as objects, as the request asks. This has objects."""
    record = {name: _with_capitals_lowered(value) for name, value in attributes.items()}
    record["publisher"] = _named(record.get("publisher"), "name")
    record["titles"] = _named(record.get("titles"), "title")
    record["subjects"] = _named(record.get("subjects"), "subject")
    if isinstance(year := record.get("publicationYear"), int):
        record["publicationYear"] = str(year)
    for role in ("creators", "contributors"):
        people = _named(record.get(role), "name")
        record[role] = [
            person | {"affiliation": _named(person["affiliation"], "name")}
            if isinstance(person, dict) and person.get("affiliation")
            else person
            for person in (people if isinstance(people, list) else [people] if people else [])
        ]
    return {name: value for name, value in record.items() if value is not None}


def _named(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return [{key: item} if isinstance(item, str) else item for item in value]
    return {key: value} if isinstance(value, str) else value


def _with_capitals_lowered(value: Any) -> Any:
    """The XML schema spells rightsURI and awardURI, and records converted from it keep that."""
    if not isinstance(value, list):
        return value
    return [{k.replace("URI", "Uri"): v for k, v in item.items()} if isinstance(item, dict) else item for item in value]
