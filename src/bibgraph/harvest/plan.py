"""From a source's settings to what must be asked of which service."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx
import msgspec

from bibgraph.config.project import Source
from bibgraph.errors import InputError, shortened
from bibgraph.model import identifiers
from bibgraph.model.identity import key_hash
from bibgraph.system.streams import text_of

JSON_SUFFIX = ".harvest.jsonl.gz"
XML_SUFFIX = ".harvest.xml.gz"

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
_OAI_ARGUMENTS = ("set", "metadataPrefix", "from", "until", "identifier", "resumptionToken")


class Repository(msgspec.Struct, frozen=True):
    address: str
    prefix: str
    set: str


class Plan(msgspec.Struct, frozen=True):
    name: str
    service: str | None  # the one to search; None for a list of DOIs or a repository
    filter: str = ""
    dois: tuple[str, ...] = ()
    corpus: str | None = None
    repository: Repository | None = None

    @property
    def file(self) -> str:
        return self.name + (XML_SUFFIX if self.repository else JSON_SUFFIX)

    def fingerprint(self) -> str:
        if self.repository:
            return key_hash("oai", *msgspec.structs.astuple(self.repository))
        return key_hash(self.service or "", self.filter, *self.dois, *([self.corpus] if self.corpus else []))


def plan_of(source: Source) -> Plan:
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
        "ror": source.ror and _checked(source.ror, identifiers.ror, "a ROR id"),
        "orcid": source.orcid and _checked(source.orcid, identifiers.orcid, "an ORCID with a valid checksum"),
        "issn": source.issn and _checked(source.issn, identifiers.issn, "an ISSN with a valid checksum"),
        "funder": source.funder and _checked(source.funder, _funder, "a funder's DOI (10.13039/…) or OpenAlex id (F…)"),
    }
    if not any(ids.values()) and not source.filter:
        which = f"the source {source.name}" if source.name else "a source"
        raise InputError(f"{which} needs DOIs, or one of ror, orcid, issn, funder, filter and oai")
    if source.from_year and source.until_year and source.from_year > source.until_year:
        raise InputError(f"the years run backwards, from {source.from_year} until {source.until_year}")
    funder_service = ids["funder"] and ("openalex" if ids["funder"].startswith("F") else "crossref")
    service = source.service or ("openalex" if ids["ror"] or source.corpus else funder_service or "crossref")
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
    return Plan(source.name or "-".join([*words, service]), service, filter, corpus=source.corpus)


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
    try:
        text = text_of(Path(file).read_bytes()).text
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    for number, line in enumerate(text.splitlines(), 1):
        # A list that comes out of a spreadsheet may have a heading and quotes.
        line = line.strip().strip('"')
        if line and not line.startswith("#") and line.lower() not in ("doi", "dois"):
            if not (doi := identifiers.doi(line)):
                raise InputError(f"{file}:{number}: {shortened(line)} is not a DOI; mend it, or begin the line with #")
            yield doi
