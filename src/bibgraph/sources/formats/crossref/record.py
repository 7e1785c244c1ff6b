"""The fields of a Crossref work that bibgraph reads."""

import msgspec
from msgspec import field


class Fields(msgspec.Struct, frozen=True, gc=False, rename="kebab"):
    pass


class Date(Fields, frozen=True):
    date_parts: tuple[tuple[int | None, ...], ...] = ()
    date_time: str | None = None


class Id(Fields, frozen=True):
    id: str | None = None
    id_type: str | None = None


class Institution(Fields, frozen=True):
    name: str | None = None
    id: tuple[Id, ...] = ()


class Role(Fields, frozen=True):
    role: str | None = None


class Person(Fields, frozen=True):
    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    name: str | None = None
    orcid: str | None = field(default=None, name="ORCID")
    authenticated_orcid: bool | None = None
    affiliation: tuple[Institution, ...] = ()
    role: tuple[Role, ...] = ()


class TypedNumber(Fields, frozen=True):
    type: str | None = None
    value: str | None = None


class Event(Fields, frozen=True):
    name: str | None = None
    acronym: str | None = None
    location: str | None = None
    theme: str | None = None
    start: Date | None = None
    end: Date | None = None
    sponsor: tuple[str, ...] = ()


class AwardInfo(Fields, frozen=True):
    award_number: tuple[str, ...] = ()


class Funder(Fields, frozen=True):
    name: str | None = None
    doi: str | None = field(default=None, name="DOI")
    id: tuple[Id, ...] = ()
    award: tuple[str, ...] = ()
    award_info: tuple[AwardInfo, ...] = ()


class License(Fields, frozen=True):
    url: str | None = field(default=None, name="URL")
    start: Date | None = None
    content_version: str | None = None


class Link(Fields, frozen=True):
    url: str | None = field(default=None, name="URL")
    content_type: str | None = None
    content_version: str | None = None
    intended_application: str | None = None


class Reference(Fields, frozen=True):
    key: str | None = None
    unstructured: str | None = None
    doi: str | None = field(default=None, name="DOI")
    doi_asserted_by: str | None = None
    author: str | None = None
    article_title: str | None = None
    journal_title: str | None = None
    volume_title: str | None = None
    series_title: str | None = None
    year: str | None = None
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    issn: str | None = field(default=None, name="ISSN")
    isbn: str | None = field(default=None, name="ISBN")


class Update(Fields, frozen=True):
    doi: str | None = field(default=None, name="DOI")
    type: str | None = None
    source: str | None = None
    updated: Date | None = None


class Relation(Id, frozen=True):
    asserted_by: str | None = None


class Address(Fields, frozen=True):
    url: str | None = field(default=None, name="URL")


class Resource(Fields, frozen=True):
    primary: Address | None = None


class Named(Fields, frozen=True):
    name: str | None = None


class Version(Fields, frozen=True):
    version: str | None = None


class ProjectTitle(Fields, frozen=True):
    title: str | None = None


class ProjectFunding(Fields, frozen=True):
    funder: Funder | None = None


class Project(Fields, frozen=True):
    project_title: tuple[ProjectTitle, ...] = ()
    funding: tuple[ProjectFunding, ...] = ()
    lead_investigator: tuple[Person, ...] = ()
    co_lead_investigator: tuple[Person, ...] = ()
    investigator: tuple[Person, ...] = ()


class Record(Fields, frozen=True):
    doi: str | None = field(default=None, name="DOI")
    type: str | None = None
    subtype: str | None = None
    member: str | None = None
    indexed: Date | None = None
    deposited: Date | None = None
    is_referenced_by_count: int | None = None
    resource: Resource | None = None
    title: tuple[str, ...] = ()
    subtitle: tuple[str, ...] = ()
    original_title: tuple[str, ...] = ()
    short_title: tuple[str, ...] = ()
    abstract: str | None = None
    description: str | None = None
    language: str | None = None
    issued: Date | None = None
    published_print: Date | None = None
    published_online: Date | None = None
    published: Date | None = None
    posted: Date | None = None
    approved: Date | None = None
    author: tuple[Person, ...] = ()
    editor: tuple[Person, ...] = ()
    translator: tuple[Person, ...] = ()
    chair: tuple[Person, ...] = ()
    contributor: tuple[Person, ...] = ()
    institution: tuple[Institution, ...] = ()
    group_title: str | None = None
    standards_body: Named | None = None
    container_title: tuple[str, ...] = ()
    short_container_title: tuple[str, ...] = ()
    issn: tuple[str, ...] = field(default=(), name="ISSN")
    issn_type: tuple[TypedNumber, ...] = ()
    isbn: tuple[str, ...] = field(default=(), name="ISBN")
    isbn_type: tuple[TypedNumber, ...] = ()
    volume: str | None = None
    issue: str | None = None
    page: str | None = None
    article_number: str | None = None
    publisher: str | None = None
    publisher_location: str | None = None
    edition_number: str | None = None
    version: Version | None = None
    degree: tuple[str, ...] = ()
    event: Event | None = None
    funder: tuple[Funder, ...] = ()
    license: tuple[License, ...] = ()
    link: tuple[Link, ...] = ()
    reference: tuple[Reference, ...] = ()
    update_to: tuple[Update, ...] = ()
    updated_by: tuple[Update, ...] = ()
    relation: dict[str, tuple[Relation, ...]] = {}
    subject: tuple[str, ...] = ()
    award: str | None = None
    project: tuple[Project, ...] = ()
