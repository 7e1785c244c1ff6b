"""What a batch of works says about organisations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from bibgraph.link.stage import AcceptedWork, Facts
from bibgraph.model.text import fold
from bibgraph.model.work import Organization, Work
from bibgraph.rdf import iris

AFFILIATION, FUNDER, SPONSOR = "affiliation", "funder", "sponsor"

SCHEMA = """
CREATE TABLE named_organization (key, role, text, page, node, openalex, is_counted);
CREATE TABLE organization_count (role, total, identified);
CREATE TABLE identified_organization (address, role, name, ror, works);
CREATE TABLE organization_text (key, addresses, works);
CREATE TABLE organization_pair (address, ror);
CREATE TABLE organization_profile (profile);
CREATE TABLE publisher (key, name);
"""


def facts(works: Sequence[AcceptedWork]) -> Facts:
    named = []
    publishers: set[str | None] = set()
    pairs: set[tuple[str, str]] = set()
    identified: Counter[tuple[str, str, str | None, str | None]] = Counter()
    texts: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    with_ids: Counter[str] = Counter()
    for work, page, _, organizations in works:
        publishers.update((work.publisher, work.provider))
        if not organizations:
            continue
        own, given = set(), set(_texts_with_ids(work))
        counted = {(role, organizations[role, organization]) for role, organization in _counted(work)}
        totals.update(role for role, _ in counted)
        with_ids.update(role for role, term in counted if not term.startswith("w:"))
        for (word, organization), term in organizations.items():
            role, name = AFFILIATION if word == "institution" else word, organization.name
            if not term.startswith("w:"):
                own.add((term[1:-1], role, name, organization.ror))
                given.add((name or "", term[1:-1]))
            elif name:
                named.append((fold(name), role, name, page, term, organization.same_as, (word, term) in counted))
        identified.update(own)
        texts.update(given)
        pairs.update(_pairs(work))
    profiles = {replace(profile, texts=()) for accepted in works for profile in accepted.work.profiles}
    return {
        "named_organization": named,
        "organization_count": [(role, total, with_ids[role]) for role, total in totals.items()],
        "identified_organization": [(*found, count) for found, count in identified.items()],
        "organization_text": [(fold(text), addresses, count) for (text, addresses), count in texts.items() if text],
        "organization_pair": list(pairs),
        "organization_profile": [(msgspec.msgpack.encode(profile),) for profile in profiles],
        "publisher": [(fold(name), name) for name in publishers if name],
    }


def _counted(work: Work) -> Iterator[tuple[str, Organization]]:
    """The mentions that the query `linked` counts: the affiliations of authors, and the funders of publications."""
    for person in work.contributors:
        if person.role == "author" and not person.is_organization:  # an organisation's are published as text
            yield from ((AFFILIATION, organization) for organization in person.affiliations)
    if work.kind != "grant":
        yield from ((FUNDER, funding.funder) for funding in work.funding if funding.funder)


def _texts_with_ids(work: Work) -> Iterator[tuple[str, str]]:
    """Affiliation strings, each with the addresses that the record gives for it, parted by spaces."""
    found = defaultdict(set)
    for profile in work.profiles:
        for text in profile.texts:
            found[text].add(iris.ROR + profile.ror)
    for contributor in work.contributors:
        if len(contributor.affiliation_texts) == 1 and contributor.affiliation_texts[0] not in found:
            rors = {iris.ROR + organization.ror for organization in contributor.affiliations if organization.ror}
            found[contributor.affiliation_texts[0]] = rors
    return ((text, " ".join(sorted(addresses))) for text, addresses in found.items() if addresses)


def _pairs(work: Work) -> Iterator[tuple[str, str]]:
    """Funder DOIs and OpenAlex ids, each with the ROR id that the work's records give it."""
    for profile in work.profiles:
        if profile.openalex:
            yield iris.OPENALEX + profile.openalex, profile.ror
    for funder in (funding.funder for funding in work.funding):
        if funder and funder.doi and funder.ror:
            yield iris.doi_iri(funder.doi), funder.ror
        elif funder and funder.doi:
            # Crossref gives a work's funder by its DOI, and OpenAlex gives the same funder by its ROR id.
            same = (profile for profile in work.profiles if profile.is_funder and profile.name == funder.name)
            yield from ((iris.doi_iri(funder.doi), profile.ror) for profile in same)
