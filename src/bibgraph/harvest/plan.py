"""From a source's settings to what must be asked of which service."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import httpx
import msgspec

from bibgraph.config.project import JSON_SUFFIX, XML_SUFFIX, Source
from bibgraph.errors import InputError, naming_errors, shortened
from bibgraph.model import identifiers
from bibgraph.model.identity import key_hash
from bibgraph.system.streams import text_of

_FILTERS = {
    "crossref": {
        "orcid": "orcid:{}",
        "issn": "issn:{}",
        "funder": "funder:{}",
        "from": "from-pub-date:{:04}-01-01",
        "until": "until-pub-date:{:04}-12-31",
    },
    "openalex": {
        "orcid": "authorships.author.orcid:{}",
        "ror": "authorships.institutions.ror:{}",
        "issn": "primary_location.source.issn:{}",
        "funder": "funders.id:{}",
        "from": "from_publication_date:{:04}-01-01",
        "until": "to_publication_date:{:04}-12-31",
    },
}
# OpenAlex allows 100 values in a filter. Crossref states no limit, so its address stays well under the usual 4 kB.
_AUTHORS_AT_ONCE = {"crossref": 50, "openalex": 100}
_OAI_ARGUMENTS = ("set", "metadataPrefix", "from", "until", "identifier", "resumptionToken")


class Repository(msgspec.Struct, frozen=True):
    address: str
    prefix: str
    set: str


class Search(msgspec.Struct, frozen=True):
    filter: str
    authors: tuple[str, ...] = ()  # the ORCIDs or OpenAlex ids in the filter, if it is for a batch of the staff

    def may_find(self, record: Mapping[str, object]) -> bool:
        written = msgspec.json.encode(record.get("authorships") or record.get("author")).decode()
        return not self.authors or any(f'{author}"' in written for author in self.authors)


class Plan(msgspec.Struct, frozen=True):
    name: str
    service: str | None  # the one to search; None for a list of DOIs or a repository
    searches: tuple[Search, ...] = ()
    dois: tuple[str, ...] = ()
    corpus: str | None = None
    repository: Repository | None = None

    @property
    def file(self) -> str:
        return self.name + (XML_SUFFIX if self.repository else JSON_SUFFIX)

    def fingerprint(self) -> str:
        if self.repository:
            return key_hash("oai", *msgspec.structs.astuple(self.repository))
        filters = " ".join(search.filter for search in self.searches)
        return key_hash(self.service or "", filters, *self.dois, *([self.corpus] if self.corpus else []))


def plan_of(source: Source, staff_ids: Sequence[str] = ()) -> Plan:
    """`staff_ids` are the ORCIDs and OpenAlex author ids of the staff list, bare or as addresses."""
    if source.name is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,80}", source.name):
        raise InputError(
            f"the source name {shortened(source.name)} may have only letters, digits, dots, hyphens and underscores"
        )
    if source.oai or source.set or source.metadata_prefix:
        return _repository_plan(source)
    if source.dois or source.doi_file:
        if source != Source(name=source.name, dois=source.dois, doi_file=source.doi_file):
            raise InputError("a list of DOIs takes no condition, year or service; make those a source of their own")
        dois = tuple(
            sorted({*(_checked(doi, identifiers.doi, "a DOI") for doi in source.dois), *_listed(source.doi_file)})
        )
        named = re.sub(r"[^A-Za-z0-9_-]+", "-", Path(source.doi_file).stem) if source.doi_file else key_hash(*dois)[:8]
        return Plan(source.name or f"dois-{named}", None, dois=dois)
    ids = {
        "ror": source.ror and _checked(source.ror, identifiers.typed_ror, "a ROR id with a valid checksum"),
        "orcid": source.orcid and _checked(source.orcid, identifiers.orcid, "an ORCID with a valid checksum"),
        "issn": source.issn and _checked(source.issn, identifiers.issn, "an ISSN with a valid checksum"),
        "funder": source.funder and _checked(source.funder, _funder, "a funder's DOI (10.13039/…) or OpenAlex id (F…)"),
    }
    if not any(ids.values()) and not source.filter and not source.staff:
        which = f"the source {source.name}" if source.name else "a source"
        raise InputError(f"{which} needs DOIs, or one of ror, orcid, issn, funder, filter, staff and oai")
    if source.from_year and source.until_year and source.from_year > source.until_year:
        raise InputError(f"the years run backwards, from {source.from_year} until {source.until_year}")
    funder_service = ids["funder"] and ("openalex" if ids["funder"].startswith("F") else "crossref")
    usual_service = funder_service or ("openalex" if source.staff else "crossref")
    service = source.service or ("openalex" if ids["ror"] or source.corpus else usual_service)
    if source.corpus and service != "openalex":
        raise InputError("only OpenAlex has a corpus to choose; leave out the corpus or the service")
    if ids["ror"] and service == "crossref":
        raise InputError(
            "Crossref's affiliations rarely have ROR ids, "
            "so an institution is searched in OpenAlex; leave the service out"
        )
    if funder_service and funder_service != service:
        raise InputError("Crossref knows a funder by its DOI (10.13039/…), and OpenAlex by its own id (F…)")
    conditions = {**ids, "from": source.from_year, "until": source.until_year}
    filter = ",".join(
        [
            *(_FILTERS[service][key].format(value) for key, value in conditions.items() if value),
            *([source.filter] if source.filter else []),
        ]
    )
    # The name leaves out the years, so that a new range replaces the old one's records.
    words = [f"{key}-{value.rpartition('/')[2]}" for key, value in ids.items() if value]
    words += [f"filter-{key_hash(source.filter)[:8]}"] if source.filter else []
    words += ["staff"] if source.staff else []
    searches = _staff_searches(source, service, filter, staff_ids) if source.staff else (Search(filter),)
    return Plan(source.name or "-".join([*words, service]), service, searches, corpus=source.corpus)


def _staff_searches(source: Source, service: str, conditions: str, staff_ids: Sequence[str]) -> tuple[Search, ...]:
    """One search for each batch of ids. A filter cannot ask for an ORCID or else an OpenAlex id."""
    if source.orcid:
        raise InputError("a source takes either staff or an orcid; make the orcid a source of its own")
    ids = sorted({_checked(given, _author_id, "an ORCID or an OpenAlex author id") for given in staff_ids})
    filters = {_FILTERS[service]["orcid"]: [found for found in ids if not found.startswith("A")]}
    if service == "openalex":
        filters["authorships.author.id:{}"] = [found for found in ids if found.startswith("A")]
    searches, size = [], _AUTHORS_AT_ONCE[service]
    for form, authors in filters.items():
        for batch in (tuple(authors[start : start + size]) for start in range(0, len(authors), size)):
            # Crossref takes a repeated filter as "or".
            any_of = ",".join(map(form.format, batch)) if service == "crossref" else form.format("|".join(batch))
            searches.append(Search(f"{any_of},{conditions}" if conditions else any_of, batch))
    if not searches:
        wanted = "an ORCID" if service == "crossref" else "an ORCID or an OpenAlex id"
        raise InputError(f"a source has staff = true, which needs a staff list in which somebody has {wanted}")
    return tuple(searches)


def _author_id(value: str) -> str | None:
    profile = identifiers.openalex(value) or ""
    return profile if profile.startswith("A") else identifiers.orcid(value)


def _repository_plan(source: Source) -> Plan:
    if not source.oai:
        raise InputError("a set or a metadata prefix needs oai, the address of a repository")
    if source != Source(name=source.name, oai=source.oai, set=source.set, metadata_prefix=source.metadata_prefix):
        raise InputError("a repository takes only a set and a metadata prefix; OAI-PMH has no other condition")
    address = _repository_address(source.oai.strip())
    repository = Repository(str(address), (source.metadata_prefix or "oai_dc").strip(), (source.set or "").strip())
    # The name leaves out the prefix, so that another format replaces the old one's records.
    words = re.sub(r"[^A-Za-z0-9_.]+", "-", f"oai {address.host} {repository.set}").strip("-")
    return Plan(source.name or words[:120], None, repository=repository)


def _repository_address(given: str) -> httpx.URL:
    """An address that was copied from a browser still has the request that was made there."""
    try:
        address = httpx.URL(given)
        is_usable = address.scheme in ("http", "https") and bool(address.host)
    except (httpx.InvalidURL, UnicodeError):
        is_usable = False
    if not is_usable:
        raise InputError(f"{shortened(given)} is not an http or https address, which oai needs")
    if found := [name for name in _OAI_ARGUMENTS if name in address.params]:
        raise InputError(
            f"the address of the repository at {address.host} has {found[0]}= in it; "
            "give oai the part before the ?, and use the settings set and metadata-prefix"
        )
    return address.copy_remove_param("verb").copy_with(fragment=None)


def _funder(value: str) -> str | None:
    found = identifiers.doi(f"10.13039/{value}" if value.isdigit() else value) or identifiers.openalex(value) or ""
    return found if re.fullmatch(r"10\.13039/[0-9]+|F[0-9]+", found) else None


def _checked(value: str, normalise: Callable[[str], str | None], wanted: str) -> str:
    if not (found := normalise(value)):
        raise InputError(f"{shortened(value)} is not {wanted}")
    return found


def _listed(file: str | None) -> Iterator[str]:
    if not file:
        return
    with naming_errors(file):
        text = text_of(Path(file).read_bytes()).text
    for number, line in enumerate(text.splitlines(), 1):
        # A list that comes out of a spreadsheet may have a heading and quotes.
        line = line.strip().strip('"')
        if line and not line.startswith("#") and line.lower() not in ("doi", "dois"):
            if not (doi := identifiers.doi(line)):
                raise InputError(f"{file}:{number}: {shortened(line)} is not a DOI; mend it, or begin the line with #")
            yield doi
