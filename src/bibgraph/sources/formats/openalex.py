"""OpenAlex's works, in its three schemas: with `host_venue`, with `grants` and with `awards`.

The Json classes declare the fields that are read, and `typed` counts the others.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model import dates, identifiers
from bibgraph.model.degrees import level_of
from bibgraph.model.name_matching import can_be_one_person, is_written_otherwise
from bibgraph.model.names import is_et_al, is_nobody, unmarked
from bibgraph.model.text import clean_name, clean_text, fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import (
    BOOKLIKE,
    Award,
    Contributor,
    Funding,
    Identifier,
    Licence,
    Link,
    Organization,
    OrganizationProfile,
    Term,
    Work,
)
from bibgraph.sources import parts
from bibgraph.sources.flat.repository_record import kind_named
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.reading import Reading
from bibgraph.sources.typed import typed, unpacked

_AUTHOR_CAP = 100
_VERSIONS = {"publishedVersion": "vor", "acceptedVersion": "am"}
_CONTAINERS = {"journal": "journal", "conference": "proceedings"}
_ADDRESS = re.compile(r"://|^www\.|^(?:doi:|10\.[0-9]{4,9}/)|^\S+\.pdf$", re.I)
# OpenAlex has the line breaks of some repositories as a backslash and an n. Before a letter that is TeX, as in \nu.
_ESCAPED_LINE_BREAK = re.compile(r"(?<!\\)\\n(?![A-Za-z])")
# Not "Retracted: …" or IEEE's "Notice of Retraction: …", which publishers put before the title of the work itself.
_RETRACTION_NOTICE = re.compile(
    r"(?:statement of )?retraction(?: not(?:e|ice)\b| (?:to|for)\b| of ?[:“‘\"]| ?:|$)", re.I
)
_COUNTRY = re.compile("[A-Za-z]{2}")


class JsonFields(msgspec.Struct, frozen=True, gc=False):
    pass


class JsonEntity(JsonFields, frozen=True):
    id: str | None = None
    display_name: str | None = None


class JsonOrganization(JsonEntity, frozen=True):
    ror: str | None = None
    country_code: str | None = None
    type: str | None = None
    lineage: tuple[str | None, ...] = ()


class JsonAuthor(JsonEntity, frozen=True):
    orcid: str | None = None


class JsonAffiliation(JsonFields, frozen=True):
    raw_affiliation_string: str | None = None
    institution_ids: tuple[str | None, ...] = ()


class JsonAuthorship(JsonFields, frozen=True):
    author: JsonAuthor | None = None
    raw_author_name: str | None = None
    raw_orcid: str | None = None
    is_corresponding: bool | None = None
    institutions: tuple[JsonOrganization, ...] = ()
    affiliations: tuple[JsonAffiliation, ...] = ()
    raw_affiliation_strings: tuple[str, ...] = ()
    raw_affiliation_string: str | None = None


class JsonSource(JsonFields, frozen=True):
    display_name: str | None = None
    type: str | None = None
    issn_l: str | None = None
    issn: tuple[str, ...] | None = None
    host_organization_name: str | None = None
    publisher: str | None = None


class JsonCopy(JsonFields, frozen=True):
    landing_page_url: str | None = None
    pdf_url: str | None = None
    license: str | None = None
    version: str | None = None


class JsonLocation(JsonCopy, frozen=True):
    id: str | None = None
    source: JsonSource | None = None
    raw_source_name: str | None = None
    raw_type: str | None = None


class JsonHostVenue(JsonSource, frozen=True):
    url: str | None = None
    license: str | None = None
    version: str | None = None


class JsonIds(JsonFields, frozen=True):
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    mag: str | int | None = None


class JsonBiblio(JsonFields, frozen=True):
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None


class JsonOpenAccess(JsonFields, frozen=True):
    is_oa: bool | None = None
    oa_status: str | None = None
    oa_url: str | None = None


class JsonGrant(JsonFields, frozen=True):
    funder: str | None = None
    funder_display_name: str | None = None
    award_id: str | None = None


class JsonAward(JsonFields, frozen=True):
    funder_id: str | None = None
    funder_display_name: str | None = None
    funder_award_id: str | None = None
    display_name: str | None = None
    doi: str | None = None


class JsonTopic(JsonEntity, frozen=True):
    subfield: JsonEntity | None = None
    field: JsonEntity | None = None
    domain: JsonEntity | None = None


class JsonKeyword(JsonEntity, frozen=True):
    keyword: str | None = None


class JsonHeading(JsonFields, frozen=True):
    descriptor_ui: str | None = None
    descriptor_name: str | None = None


class JsonRecord(JsonFields, frozen=True):
    id: str | None = None
    doi: str | None = None
    ids: JsonIds | None = None
    type: str | None = None
    updated_date: str | None = None
    cited_by_count: int | None = None
    title: str | None = None
    display_name: str | None = None
    abstract_inverted_index: dict[str, tuple[int, ...]] | None = None
    language: str | None = None
    publication_date: str | None = None
    publication_year: int | None = None
    authorships: tuple[JsonAuthorship, ...] = ()
    authors_count: int | None = None
    is_authors_truncated: bool | None = None
    primary_location: JsonLocation | None = None
    locations: tuple[JsonCopy, ...] = ()
    host_venue: JsonHostVenue | None = None
    biblio: JsonBiblio | None = None
    open_access: JsonOpenAccess | None = None
    grants: tuple[JsonGrant, ...] = ()
    funders: tuple[JsonOrganization, ...] = ()
    awards: tuple[JsonAward, ...] = ()
    referenced_works: tuple[str, ...] = ()
    is_retracted: bool | None = None
    primary_topic: JsonTopic | None = None
    topics: tuple[JsonTopic, ...] = ()
    keywords: tuple[JsonKeyword, ...] = ()
    concepts: tuple[JsonEntity, ...] = ()
    mesh: tuple[JsonHeading, ...] = ()
    sustainable_development_goals: tuple[JsonEntity, ...] = ()


def recognises(record: dict[str, Any]) -> bool:
    own_id = record.get("id")
    return "authorships" in record or (isinstance(own_id, str) and identifiers.openalex_work(own_id) is not None)


def read(content: dict[str, Any], reading: Reading) -> Work:
    if isinstance(index := content.get("abstract_inverted_index"), str):  # as in the Parquet snapshot
        content = content | {"abstract_inverted_index": unpacked(index)}
    record = typed(content, JsonRecord, "openalex", reading)
    ids, biblio, access = (
        record.ids or JsonIds(),
        record.biblio or JsonBiblio(),
        record.open_access or JsonOpenAccess(),
    )
    own_id = reading.identifier("openalex", "id", record.id)
    doi, unusable_doi = reading.own_doi("doi", record.doi or ids.doi)
    if not (own_id or doi or record.title or record.display_name):
        raise RecordError("the record has no id, DOI or title")
    source = reading.record(
        "openalex",
        own_id[0].value if own_id else None,
        {name: value for name, value in content.items() if name != "relevance_score"},
        type=plain_text(record.type),
        indexed=reading.timestamp("updated_date", record.updated_date),
        citation_count=reading.count("cited_by_count", record.cited_by_count),
    )
    location = _primary_location(record)
    titles = parts.texts([with_line_breaks(record.title), with_line_breaks(record.display_name)])
    landing_page = reading.url("primary_location", location.landing_page_url)
    contributors, institutions = _contributors(record.authorships, reading)
    work = Work(
        records=(source,),
        kind=reading.kind(["openalex", "crossref"], source.type, location.source.type if location.source else None),
        doi=doi,
        identifiers=(
            *own_id,
            *unusable_doi,
            *reading.identifier("pmid", "ids.pmid", ids.pmid),
            *reading.identifier("pmcid", "ids.pmcid", ids.pmcid),
            *([Identifier("mag", mag)] if (mag := plain_text(str(ids.mag or ""))) else []),
            *([Identifier("arxiv", arxiv)] if (arxiv := identifiers.arxiv(landing_page or "")) else []),
        ),
        url=None if doi and identifiers.doi(landing_page or "") == doi else landing_page,
        title=titles[0] if titles else None,
        other_titles=titles[1:],
        abstract=abstract_of("abstract_inverted_index", record.abstract_inverted_index, reading),
        language=reading.language("language", record.language),
        issued=_issued(record, reading),
        contributors=contributors,
        authors_truncated=_truncated(record, reading),
        institutions=institutions,
        profiles=_profiles_of(record),
        volume=plain_text(biblio.volume),
        issue=plain_text(biblio.issue),
        pages=parts.pages(biblio.first_page, biblio.last_page),
        funding=_funding(record, reading),
        licences=tuple(dict.fromkeys(_licences((location, *record.locations), reading))),
        is_open=access.is_oa,
        open_status=plain_text(access.oa_status),
        links=_links((location, *record.locations), access.oa_url, doi, ids.pmid, reading),
        cites=tuple(_cited(record.referenced_works, reading)),
        retracted=bool(record.is_retracted),
        topics=tuple(dict.fromkeys(filter(None, _topics(record, reading)))),
        keywords=tuple(filter(None, (_term("keyword", k.id, k.display_name or k.keyword) for k in record.keywords))),
    )
    return with_notice_told_apart(_contained(work, location, reading))


def with_line_breaks(text: str | None) -> str | None:
    return _ESCAPED_LINE_BREAK.sub("\n", text) if text and "\\n" in text else text


def with_notice_told_apart(work: Work) -> Work:
    """OpenAlex marks the notice of a retraction as retracted too, and mostly calls it an article."""
    if work.retracted and (work.kind == "retraction" or _RETRACTION_NOTICE.match(work.title or "")):
        return replace(work, kind="retraction", retracted=False)
    return work


@lru_cache(maxsize=8)
def _values(tables: Tables) -> dict[str, tuple[str, ...]]:
    return tables.table("values", "openalex", dict[str, tuple[str, ...]])


def _primary_location(record: JsonRecord) -> JsonLocation:
    if record.primary_location or not record.host_venue:
        return record.primary_location or JsonLocation()
    host = record.host_venue
    return JsonLocation(landing_page_url=host.url, license=host.license, version=host.version, source=host)


def abstract_of(field: str, index: dict[str, tuple[int, ...]] | None, reading: Reading) -> str | None:
    if not index or not reading.abstracts:
        return reading.abstract(field, "withheld" if index else None)
    words = sorted((position, word) for word, positions in index.items() for position in positions)
    if words and len({position for position, _ in words}) <= words[-1][0]:
        reading.warn("abstract-gaps", field, "", "some words are missing; published with those given")
    return clean_text(with_line_breaks(" ".join(word for _, word in words)))


def _issued(record: JsonRecord, reading: Reading) -> str | None:
    if date := reading.iso_date("publication_date", record.publication_date):
        return dates.unpadded(date)
    return reading.date("publication_year", [record.publication_year] if record.publication_year else [])


def _truncated(record: JsonRecord, reading: Reading) -> bool:
    if record.authorships and is_et_al(record.authorships[-1].raw_author_name, reading.tables.name_words):
        return True
    if record.is_authors_truncated is not None:
        return record.is_authors_truncated
    if record.authors_count is not None:
        return record.authors_count > len(record.authorships)
    return len(record.authorships) == _AUTHOR_CAP


def _contributors(
    authorships: Sequence[JsonAuthorship], reading: Reading
) -> tuple[tuple[Contributor, ...], tuple[Organization, ...]]:
    contributors: list[Contributor] = []
    institutions: list[Organization] = []
    for number, item in enumerate(authorships, 1):
        field = f"author {number}"
        contributor = _with_affiliations(_author(item, field, reading), item, field, reading)
        if contributor.name or contributor.orcid:
            contributors.append(contributor)
        else:
            reading.warn_of_no_name(field)
            institutions += contributor.affiliations
    return tuple(contributors), tuple(dict.fromkeys(institutions))


def _author(item: JsonAuthorship, field: str, reading: Reading) -> Contributor:
    profile = item.author or JsonAuthor()
    profile_id = identifiers.openalex(profile.id or "")
    if profile_id in _values(reading.tables)["placeholder-authors"]:
        profile, profile_id = JsonAuthor(), None
    profile_name = clean_name(profile.display_name)
    name = unmarked(clean_name(item.raw_author_name) or "") or profile_name
    if name and is_nobody(name, reading.tables.name_words):
        name = None
    author = Contributor(
        "author", name, orcid=reading.orcid(field, item.raw_orcid), is_corresponding=bool(item.is_corresponding)
    )
    if not (profile_id or profile.orcid) or not name:
        return author
    guessed = reading.orcid(field, profile.orcid)
    # OpenAlex guesses who an author is, and is sometimes wrong.
    has_the_name = profile_name and (
        name == profile_name
        or can_be_one_person(author, Contributor("author", profile_name))
        or is_written_otherwise(name, profile_name)
    )
    if not has_the_name or (author.orcid and guessed not in (None, author.orcid)):
        message = f"OpenAlex's profile does not agree with the byline {name}; published without the profile's ids"
        reading.warn("profile-mismatch", field, profile_name or "", message)
        return author
    same_as = (f"https://openalex.org/{profile_id}",) if profile_id else ()
    return replace(author, orcid=author.orcid or guessed, same_as=same_as, asserted_by="openalex")


def _with_affiliations(author: Contributor, item: JsonAuthorship, field: str, reading: Reading) -> Contributor:
    by_id = {found.id: _organization(found, field, reading) for found in item.institutions}
    matched = {found.raw_affiliation_string: found.institution_ids for found in item.affiliations}
    deposited = [*matched, *item.raw_affiliation_strings] or [item.raw_affiliation_string]
    identified = [organization for organization in by_id.values() if organization.ror]
    named, texts = [], []
    for raw in dict.fromkeys(deposited):
        if text := clean_name(raw):
            # Older records do not say which string led to which institution.
            has_ror = any(by_id[i].ror for i in matched[raw] if i in by_id) if raw in matched else bool(identified)
            if has_ror:
                texts.append(text)
            else:
                named.append(Organization(text))
    if not named:
        named = [organization for organization in by_id.values() if organization.name and not organization.ror]
    return replace(author, affiliations=(*identified, *named), affiliation_texts=tuple(dict.fromkeys(texts)))


def _organization(item: JsonOrganization, field: str, reading: Reading) -> Organization:
    ror = reading.ror(field, item.ror)
    return Organization(clean_name(item.display_name), ror, same_as=None if ror else web_iri(item.id or ""))


def _cited(works: Sequence[str], reading: Reading) -> Iterator[Identifier]:
    placeholders = _values(reading.tables)["placeholder-works"]
    for found in (found for work in works for found in reading.identifier("openalex", "referenced_works", work)):
        if found.value in placeholders:
            reading.unmapped.add("referenced_works that OpenAlex has deleted")
        else:
            yield found


def _funding(record: JsonRecord, reading: Reading) -> tuple[Funding, ...]:
    funders = {item.id or item.display_name: _organization(item, "funders", reading) for item in record.funders}
    awards: dict[str | None, list[Award]] = {key: [] for key in funders}
    older = (JsonAward(g.funder, g.funder_display_name, g.award_id) for g in record.grants)
    for item in (*record.awards, *older):
        key = item.funder_id or item.funder_display_name
        funders.setdefault(key, _organization(JsonOrganization(item.funder_id, item.funder_display_name), "", reading))
        award = Award(plain_text(item.funder_award_id), clean_text(item.display_name), reading.url("awards", item.doi))
        awards.setdefault(key, []).extend([award] if award != Award(None) else [])
    return tuple(Funding(f if f.name or f.ror else None, tuple(awards[key])) for key, f in funders.items())


def _version(copy: JsonCopy) -> str | None:
    return _VERSIONS.get(copy.version or "") or plain_text(copy.version)


def _licences(copies: Sequence[JsonCopy], reading: Reading) -> Iterator[Licence]:
    for copy in copies:
        if url := web_iri(copy.license or ""):
            yield parts.licence(reading, url, version=_version(copy))
        elif slug := plain_text(copy.license):
            yield Licence(name=slug, version=_version(copy))


def _links(
    copies: Sequence[JsonCopy], open_url: str | None, doi: str | None, pmid: str | None, reading: Reading
) -> tuple[Link, ...]:
    """Every PDF, and the pages of copies besides the primary one.

    OpenAlex lists the work's entries in PubMed and DOAJ among the copies, although they have only the abstract.
    """
    links = []
    for copy in copies:
        if url := reading.url("locations", copy.pdf_url):
            links.append(Link(url, _version(copy), "application/pdf"))
        if copy.landing_page_url not in (copies[0].landing_page_url, pmid) and (
            url := reading.url("locations", copy.landing_page_url)
        ):
            links.append(Link(url, _version(copy)))
    if (url := reading.url("open_access", open_url)) and all(link.url != url for link in links):
        links.append(Link(url))
    if at_doaj := [link for link in links if link.url.partition("://")[2].startswith("doaj.org/article/")]:
        reading.unmapped.add("locations that are entries in DOAJ")
        links = [link for link in links if link not in at_doaj]
    return tuple(dict.fromkeys(link for link in links if not doi or identifiers.doi(link.url) != doi))


def _topics(record: JsonRecord, reading: Reading) -> Iterator[Term | None]:
    for topic in filter(None, (record.primary_topic, *record.topics)):
        broader = None
        for level, entity in (("domain", topic.domain), ("field", topic.field), ("subfield", topic.subfield)):
            broader = (_term(level, entity.id, entity.display_name, broader) if entity else None) or broader
            if level == "field" and topic is record.primary_topic:
                yield broader
        yield _term("topic", topic.id, topic.display_name, broader)
    if not record.primary_topic and not record.topics:
        yield from (_term("concept", item.id, item.display_name) for item in record.concepts)
    elif record.concepts:
        reading.unmapped.add("concepts beside topics")
    yield from (_term("sdg", item.id, item.display_name) for item in record.sustainable_development_goals)
    for heading in record.mesh:
        address = f"http://id.nlm.nih.gov/mesh/{heading.descriptor_ui}" if heading.descriptor_ui else None
        yield _term("mesh", address, heading.descriptor_name)


def _term(scheme: str, address: str | None, name: str | None, broader: Term | None = None) -> Term | None:
    label = clean_text(name)
    own_id = plain_text((address or "").rstrip("/").rpartition("/")[2].lower())
    return Term(f"openalex-{scheme}", label, own_id, web_iri(address or ""), broader) if label else None


def _contained(work: Work, location: JsonLocation, reading: Reading) -> Work:
    source = location.source or JsonSource()
    name, deposited = clean_text(source.display_name), clean_text(with_line_breaks(location.raw_source_name))
    issns: tuple[str, ...] = ()
    if source.type in _values(reading.tables)["providers"]:
        publisher = clean_name(source.host_organization_name) if source.type != "repository" else None
        work = replace(work, provider=name, publisher=publisher)
        name = None
    else:
        work = replace(work, publisher=clean_name(source.host_organization_name or source.publisher))
        issns = reading.issns("source issn", [source.issn_l, *(source.issn or ())])
    if not name:
        return _as_deposited(work, location, issns, reading)
    if location.raw_type == "proceedings-article" and source.type == "journal" and not issns:
        # OpenAlex calls many a single conference a journal.
        work = replace(work, kind="proceedings-article") if work.kind == "journal-article" else work
        return parts.contained(work, reading, [name], short_titles=parts.texts([deposited]), container="proceedings")
    in_book = reading.tables.kinds[work.kind or "other"].container in BOOKLIKE
    if source.type == "book series" or (in_book and source.type == "journal"):
        # Here raw_source_name is another spelling of the series. OpenAlex does not give the book's title.
        work = parts.contained(work, reading, issns=issns, series_title=name, container="book")
        return (
            replace(work, series=replace(work.series, short_titles=(deposited,))) if work.series and deposited else work
        )
    container = _CONTAINERS.get(source.type or "")
    others = [deposited] if deposited else []
    return parts.contained(work, reading, [name], short_titles=others, issns=issns, container=container)


def _as_deposited(work: Work, location: JsonLocation, issns: tuple[str, ...], reading: Reading) -> Work:
    """Where OpenAlex has matched no venue, raw_type and raw_source_name give the type and venue as deposited."""
    kinds = reading.tables.kinds
    stated, name = _deposited_kind(location.raw_type, reading.tables), _deposited_name(work, location, reading)
    # Repositories and SSRN call nearly anything an article, so that counts only beside a journal's name.
    is_telling = stated not in (None, "other", "web-content", "magazine-article") and (
        name or stated != "journal-article"
    )
    if work.kind == "article" and is_telling:
        work = replace(work, kind=stated)
    if work.kind == "dissertation":
        # Crossref's deposits have the university here.
        university = (Organization(name),) if name else ()
        degrees = parts.texts([level_of(location.raw_type or "")])
        work, name = replace(work, institutions=(*university, *work.institutions), degrees=degrees), None
    elif stated in ("web-content", "dataset") or (work.kind in ("preprint", "dataset") and not is_telling):
        work, name = replace(work, provider=work.provider or name), None
    elif work.provider and kinds[work.kind or "other"].container == "series":
        name = None  # a book's platform under another name
    container = kinds[stated].container if stated else None
    if name and work.provider == "PubMed":
        work, container = replace(work, kind="journal-article" if work.kind == "article" else work.kind), "journal"
    return parts.contained(work, reading, [name] if name else [], issns=issns, container=container)


@lru_cache(maxsize=1024)
def _deposited_kind(raw_type: str | None, tables: Tables) -> str | None:
    """The type is in Crossref's words or a repository's, as `info:eu-repo/semantics/doctoralThesis`."""
    return kind_named((raw_type or "").replace(":", "/"), "crossref", tables)


def _deposited_name(work: Work, location: JsonLocation, reading: Reading) -> str | None:
    """raw_source_name, if it is a name. A repository's record has an address or a whole citation there."""
    name = clean_text(with_line_breaks(location.raw_source_name))
    if (
        not name
        or name == work.title
        or fold(name) in (fold(work.provider or ""), fold((work.provider or "").split(" (")[0]))
    ):
        return None
    word, tables = location.raw_type or "", reading.tables
    is_crossref_type = word != "article" and (
        word in tables.kinds or word in tables.table("types", "crossref", dict[str, str])
    )
    is_in_repository = bool(location.source and location.source.type == "repository" and work.provider != "PubMed")
    is_harvested = (location.id or "").startswith("pmh:") or (not is_crossref_type and bool(word or is_in_repository))
    # A citation has a year or a volume. The name beside a repository's thesis or report is that of a collection.
    is_doubtful = is_in_repository or work.kind != "article" or any(letter.isdigit() for letter in name)
    if _ADDRESS.search(name) or (is_harvested and is_doubtful and work.provider != "PubMed"):
        reading.unmapped.add("primary_location.raw_source_name")
        return None
    return name


def _profiles_of(record: JsonRecord) -> tuple[OrganizationProfile, ...]:
    """What the record says of its institutions and funders themselves."""
    institutions: dict[str | None, JsonOrganization] = {}
    texts: defaultdict[str | None, set[str]] = defaultdict(set)
    for authorship in record.authorships:
        institutions.update({found.id or found.ror: found for found in authorship.institutions})
        for affiliation in authorship.affiliations:
            for institution in filter(None, affiliation.institution_ids):
                texts[institution].add(affiliation.raw_affiliation_string or "")
    profiles = [
        *(_profile(found, texts[key], is_funder=False) for key, found in institutions.items()),
        *(_profile(found, set(), is_funder=True) for found in record.funders),
    ]
    return tuple(filter(None, profiles))


def _profile(found: JsonOrganization, texts: set[str], *, is_funder: bool) -> OrganizationProfile | None:
    if not (ror := identifiers.ror(found.ror or "")):
        return None
    own_id = identifiers.openalex(found.id or "")
    lineage = (identifiers.openalex(other) for other in found.lineage if other and other != found.id)
    return OrganizationProfile(
        ror,
        name=clean_name(found.display_name),
        openalex=own_id,
        is_funder=is_funder,
        country=found.country_code.upper() if found.country_code and _COUNTRY.fullmatch(found.country_code) else None,
        type=plain_text(found.type),
        lineage=tuple(filter(None, lineage)),
        texts=tuple(sorted(filter(None, map(clean_name, texts)))),
    )


FORMAT = JsonFormat(recognises, read)
