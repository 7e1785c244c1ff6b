"""The fields of an OpenAlex work that bibgraph reads, in its three schemas: `host_venue`, `grants` and `awards`."""

import msgspec


class Fields(msgspec.Struct, frozen=True, gc=False):
    pass


class Entity(Fields, frozen=True):
    id: str | None = None
    display_name: str | None = None


class Organization(Entity, frozen=True):
    ror: str | None = None
    country_code: str | None = None
    type: str | None = None
    lineage: tuple[str | None, ...] = ()


class Author(Entity, frozen=True):
    orcid: str | None = None


class Affiliation(Fields, frozen=True):
    raw_affiliation_string: str | None = None
    institution_ids: tuple[str | None, ...] = ()


class Authorship(Fields, frozen=True):
    author: Author | None = None
    raw_author_name: str | None = None
    raw_orcid: str | None = None
    is_corresponding: bool | None = None
    institutions: tuple[Organization, ...] = ()
    affiliations: tuple[Affiliation, ...] = ()
    raw_affiliation_strings: tuple[str, ...] = ()
    raw_affiliation_string: str | None = None


class Source(Fields, frozen=True):
    display_name: str | None = None
    type: str | None = None
    issn_l: str | None = None
    issn: tuple[str, ...] | None = None
    host_organization_name: str | None = None
    publisher: str | None = None


class Copy(Fields, frozen=True):
    landing_page_url: str | None = None
    pdf_url: str | None = None
    license: str | None = None
    version: str | None = None


class Location(Copy, frozen=True):
    id: str | None = None
    source: Source | None = None
    raw_source_name: str | None = None
    raw_type: str | None = None


class HostVenue(Source, frozen=True):
    url: str | None = None
    license: str | None = None
    version: str | None = None


class Ids(Fields, frozen=True):
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    mag: str | int | None = None


class Biblio(Fields, frozen=True):
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None


class OpenAccess(Fields, frozen=True):
    is_oa: bool | None = None
    oa_status: str | None = None
    oa_url: str | None = None


class Grant(Fields, frozen=True):
    funder: str | None = None
    funder_display_name: str | None = None
    award_id: str | None = None


class Award(Fields, frozen=True):
    funder_id: str | None = None
    funder_display_name: str | None = None
    funder_award_id: str | None = None
    display_name: str | None = None
    doi: str | None = None


class Topic(Entity, frozen=True):
    subfield: Entity | None = None
    field: Entity | None = None
    domain: Entity | None = None


class Keyword(Entity, frozen=True):
    keyword: str | None = None


class Heading(Fields, frozen=True):
    descriptor_ui: str | None = None
    descriptor_name: str | None = None


class Record(Fields, frozen=True):
    id: str | None = None
    doi: str | None = None
    ids: Ids | None = None
    type: str | None = None
    updated_date: str | None = None
    cited_by_count: int | None = None
    title: str | None = None
    display_name: str | None = None
    abstract_inverted_index: dict[str, tuple[int, ...]] | None = None
    language: str | None = None
    publication_date: str | None = None
    publication_year: int | None = None
    authorships: tuple[Authorship, ...] = ()
    authors_count: int | None = None
    is_authors_truncated: bool | None = None
    primary_location: Location | None = None
    locations: tuple[Copy, ...] = ()
    host_venue: HostVenue | None = None
    biblio: Biblio | None = None
    open_access: OpenAccess | None = None
    grants: tuple[Grant, ...] = ()
    funders: tuple[Organization, ...] = ()
    awards: tuple[Award, ...] = ()
    referenced_works: tuple[str, ...] = ()
    is_retracted: bool | None = None
    primary_topic: Topic | None = None
    topics: tuple[Topic, ...] = ()
    keywords: tuple[Keyword, ...] = ()
    concepts: tuple[Entity, ...] = ()
    mesh: tuple[Heading, ...] = ()
    sustainable_development_goals: tuple[Entity, ...] = ()
