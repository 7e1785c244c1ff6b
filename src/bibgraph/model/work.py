"""A work and its parts: what every reader gives and the RDF writer takes.

Values are already clean. Identifiers are in their normal spelling, URLs are valid IRIs, and dates are
`YYYY`, `YYYY-MM` or `YYYY-MM-DD`. None or an empty tuple means that the source does not say.
"""

import msgspec


class Part(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Immutable, hashable, and cheap to keep on disk between passes."""


class Identifier(Part, order=True, frozen=True):
    scheme: str  # doi, openalex, pmid, pmcid, arxiv, handle, url, text, or another scheme's name
    value: str


class Organization(Part, frozen=True):
    name: str | None = None
    ror: str | None = None  # the bare id, as 02twcfp32
    doi: str | None = None  # a funder's
    same_as: str | None = None


class OrganizationProfile(Part, frozen=True):
    """What a record says of an organisation itself. It is evidence for linking, and no part of the work's Turtle."""

    ror: str
    name: str | None = None
    openalex: str | None = None  # the bare id, as I86987016
    is_funder: bool = False
    country: str | None = None  # ISO 3166 alpha-2
    type: str | None = None
    lineage: tuple[str, ...] = ()  # the OpenAlex ids of all its ancestors
    texts: tuple[str, ...] = ()  # the record's affiliation strings that name it


ROLES = ("author", "editor", "translator", "contributor")
"""In the order in which they are listed."""


class Contributor(Part, frozen=True):
    role: str  # one of ROLES
    name: str | None
    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    is_organization: bool = False
    orcid: str | None = None  # the bare id, as 0000-0002-1825-0097
    orcid_authenticated: bool | None = None
    same_as: tuple[str, ...] = ()
    asserted_by: str | None = None  # who made the links, where that was not the author or publisher
    affiliations: tuple[Organization, ...] = ()
    affiliation_texts: tuple[str, ...] = ()  # the deposited strings of affiliations that have a ROR id
    is_corresponding: bool = False  # False also where the source does not say who corresponds


BOOKLIKE = ("book", "proceedings")
"""The kinds of venue that have an ISBN, and that can be part of a series."""


class Venue(Part, frozen=True):
    kind: str  # journal, book, proceedings, series, or container where the source does not say
    titles: tuple[str, ...] = ()  # the first is the name
    short_titles: tuple[str, ...] = ()
    issns: tuple[str, ...] = ()  # the first is the key
    isbns: tuple[str, ...] = ()  # the first is the key
    member: str | None = None  # the Crossref depositor, which keeps namesakes apart
    page: str | None = None  # when read from a publication, which does not show all that went into the key


class Event(Part, frozen=True):
    name: str | None = None
    acronym: str | None = None
    location: str | None = None
    start: str | None = None
    end: str | None = None
    theme: str | None = None
    sponsors: tuple[str, ...] = ()


class Pages(Part, frozen=True):
    range: str
    first: str | None = None
    last: str | None = None


class Award(Part, frozen=True):
    number: str | None
    title: str | None = None
    url: str | None = None


class Funding(Part, frozen=True):
    funder: Organization | None
    awards: tuple[Award, ...] = ()


class Licence(Part, frozen=True):
    url: str | None = None
    name: str | None = None
    start: str | None = None
    version: str | None = None
    in_force: str | None = None  # the canonical URL, if this licence covers the work itself


class Link(Part, frozen=True):
    url: str
    version: str | None = None
    media_type: str | None = None
    application: str | None = None


class Reference(Part, frozen=True):
    key: str | None = None
    text: str | None = None
    doi: str | None = None
    asserted_by: str | None = None
    author: str | None = None
    title: str | None = None
    containers: tuple[str, ...] = ()
    year: str | None = None
    volume: str | None = None
    issue: str | None = None
    page: str | None = None
    identifiers: tuple[str, ...] = ()  # as text: an ISSN, an ISBN, or what stood in the DOI field and is no DOI


class Update(Part, frozen=True):
    """An editorial notice about a work. A side that is None is this work itself."""

    type: str
    target: str | None = None  # DOI
    notice: str | None = None  # DOI
    on_notice: bool = False  # whether this work is the notice, rather than the target
    asserted_by: str | None = None
    date: str | None = None
    reason: str | None = None


class Relation(Part, frozen=True):
    type: str  # in Crossref's spelling, as is-part-of
    target: Identifier
    asserted_by: str | None = None


class Term(Part, frozen=True):
    scheme: str  # a key of [schemes] in mapping/sources.toml
    label: str
    id: str | None = None
    same_as: str | None = None
    broader: "Term | None" = None
    page: str | None = None  # when read from a publication, which does not show the id


class Prediction(Part, frozen=True):
    model: str
    status: str
    facet: str
    predictor: str
    label: str | None = None
    score: float | None = None
    scores: str | None = None  # an array whose labels are not known, as JSON
    note: str | None = None


class FieldValue(Part, frozen=True):
    field: str  # a name in fields.toml
    text: str  # in its kind's normal spelling, as 2021-03, 12 or true; for a term, its label


class SourceRecord(Part, frozen=True):
    source: str  # a key of [sources] in mapping/sources.toml
    key: str  # a hash of the source's own id, else of the content
    sha256: str
    type: str | None = None
    indexed: str | None = None  # a date, or a UTC time as 2026-03-24T20:31:40Z
    deposited: str | None = None
    member: str | None = None
    citation_count: int | None = None
    routes: tuple[str, ...] = ()
    note: str | None = None

    @property
    def name(self) -> str:
        """Equal for copies of one record of one source."""
        return f"{self.source}-{self.key}"


OPEN_STATUSES = ("diamond", "gold", "hybrid", "bronze", "green", "closed")


class Work(Part, frozen=True):
    records: tuple[SourceRecord, ...]
    kind: str | None = None  # a key of [kinds] in mapping/types.toml
    doi: str | None = None
    identifiers: tuple[Identifier, ...] = ()
    url: str | None = None
    title: str | None = None
    subtitle: str | None = None
    other_titles: tuple[str, ...] = ()
    abstract: str | None = None
    description: str | None = None
    language: str | None = None
    issued: str | None = None
    printed: str | None = None
    online: str | None = None
    contributors: tuple[Contributor, ...] = ()
    authors_truncated: bool = False
    institutions: tuple[Organization, ...] = ()
    venue: Venue | None = None
    series: Venue | None = None
    as_venue: Venue | None = None  # what a book, proceedings or journal is to the works inside it
    volume: str | None = None
    issue: str | None = None
    pages: Pages | None = None
    article_number: str | None = None
    publisher: str | None = None
    provider: str | None = None
    place: str | None = None
    edition: str | None = None
    version: str | None = None
    degrees: tuple[str, ...] = ()
    event: Event | None = None
    funding: tuple[Funding, ...] = ()
    licences: tuple[Licence, ...] = ()
    is_open: bool | None = None
    open_status: str | None = None  # as in OPEN_STATUSES
    links: tuple[Link, ...] = ()
    references: tuple[Reference, ...] = ()
    cites: tuple[Identifier, ...] = ()  # from a source that has ids but no reference list
    updates: tuple[Update, ...] = ()
    retracted: bool = False
    relations: tuple[Relation, ...] = ()
    topics: tuple[Term, ...] = ()
    keywords: tuple[Term, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    values: tuple[FieldValue, ...] = ()
    profiles: tuple[OrganizationProfile, ...] = ()

    @property
    def year(self) -> int | None:
        return int(self.issued[:4]) if self.issued else None
