"""A flat record with room for what repositories and catalogues say beyond that, and the rules that they share."""

import re
from collections.abc import Iterable
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.model import identifiers
from bibgraph.model.degrees import level_of, names_thesis
from bibgraph.model.licences import CREATIVE_COMMONS
from bibgraph.model.text import clean_name, fold, plain_text
from bibgraph.model.urls import web_iri
from bibgraph.model.work import Funding, Identifier, Reference, Relation, Work
from bibgraph.sources import parts, privacy
from bibgraph.sources.flat import ids
from bibgraph.sources.flat.record import FlatRecord
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.reading import Reading

OPEN_ACCESS = "info:eu-repo/semantics/openAccess"

_FILE = re.compile(
    r"\.(?:pdf|docx?|odt|rtf|epub|ps|pptx?|zip|gz)(?:[?#]|$)|/(?:bitstreams?|download|file)/|viewcontent\.cgi", re.I
)
_PERSISTENT = re.compile(r"//hdl\.|/handle/|urn:nbn:|//purl\.", re.I)
_LABELLED = re.compile(
    r"(?:urn:|info:)?(?:eu-repo/semantics/altIdentifier/)?(doi|arxiv|pmid|hdl|isbn|[ep]?issn)(?: ?[:/] ?| )(.+)", re.I
)
# DSpace's prefix until a repository registers its own. Such a handle leads nowhere, and many repositories have it.
_UNREGISTERED = re.compile(r"(?:hdl\.handle\.net/|^hdl:|^)123456789/")
# An item's page in DSpace. A short prefix, or one that counts upwards, was not registered.
_LOCAL_HANDLE = re.compile(r"https?://[^?#]+/handle/(?!12345)([1-9][0-9]{3,4}(?:\.[0-9.]+)?|20\.[0-9.]+)/([\w.-]+)/?")
_EPRINTS_LICENCE = re.compile(r"cc_(by(?:_nc)?(?:_nd|_sa)?)(?:_([34]))?")
_LICENCE = re.compile(r"(?:creativecommons|opensource|opendatacommons|spdx)\.org/|licen[cs]e", re.I)
_ADDRESS = re.compile(r"https?://[^\s<>\"()]+")
_ACCESS = re.compile(r"(closed|restricted|embargoed|metadata only)(?: online)? ?access", re.I)
# Folded. COAR's labels, and the words of DSpace's and EPrints' forms and of catalogues.
_OPEN = re.compile(
    r"(?:open|unrestricted|free)(?: online)? ?access|open|oa|free|gratis|free to read|freely available(?: online)?"
    r"|acces+o (?:abierto|aberto|aperto|libre|livre|libero)|acesso (?:aberto|livre)|abierto|aberto"
    r"|acces (?:libre|ouvert|obert)|libre acces|vrij toegankelijk"
    r"|(?:offener|freier) zug(?:ang|riff)|frei zuganglich|kostenfrei(?: zuganglich)?"
    r"|otwarty dostep|dostep otwarty|otevreny pristup|acik erisim|erisime acik|oppen tillgang|apen tilgang|avoin"
    r"|открытыи доступ|відкритии доступ|オープンアクセス|开放获取"
)
# Words in the place of a type that say nothing of it, such as the state of review.
_NO_TYPE = re.compile(r"text|(?:non?-?)?(?:peer-?reviewed|refereed)|[a-z]+-version|draft|c-[0-9a-f]{16}")
# Which version a repository holds: in OpenAIRE's words, COAR's codes, and the words of DSpace's forms.
_VERSIONS = {
    "am": r"accepted.?(?:version|manuscript)|post-?print|author.{0,3} final|c_ab4af688f83e57aa|^a?am$",
    "submittedVersion": r"submitted.?(?:version|manuscript)|original manuscript|author.{0,2} original|/draft$"
    r"|c_71e4c1898caa6e32|c_b1a7d7d4d402bcce|^(?:ao|smur)$",
    "proof": r"c_fa2ee174bc00049f",
    "vor": r"publishe(?:d|r.{0,2}).?version|version of record|c_970fb48d4fbd8a85|c_e19f295774971610"
    r"|c_dc82b40f9837b551|^[ce]?vor$",
}


class RepositoryRecord(FlatRecord):
    def __init__(self, source: str, reading: Reading) -> None:
        super().__init__(source, reading, one_item_each=True)
        self.funding: list[Funding] = []
        self.references: list[Reference] = []
        self.relations: list[Relation] = []
        self.other_ids: list[Identifier] = []
        self.pages: list[tuple[str, str]] = []
        """Labels and addresses of the work's pages on the web."""
        self._type: str | None = None
        self._version: str | None = None

    def field_of(self, label: str) -> str | None:
        """None for a label that tags.toml lacks."""
        target = self._tags.get(label.lower())
        return target.field if target else None

    def put(self, label: str, text: str, key: str | None = None) -> None:
        """Add a value by the source's table in tags.toml, under its label or else under `key`."""
        target = self.target_of(key or label)
        if not text.strip():
            return
        if target.field in ("identifiers", "url", "handle"):
            if not self.put_identifier(label, text, is_handle=target.field == "handle"):
                self.unused(label)
        elif target.field == "rights":
            self._put_rights(label, text)
        else:
            self.add(target, label, text)

    def put_identifier(self, label: str, text: str, *, is_handle: bool = False) -> bool:
        """Add an identifier or address that shows by itself what it is. False if it is neither."""
        if _UNREGISTERED.search(text):
            return False
        if match := _LABELLED.fullmatch(text):
            scheme = match[1].lower()
            self.put_as({"hdl": "handle", "pissn": "issn"}.get(scheme, scheme), label, match[2])
        elif " " not in text and text.lower().startswith(("http://", "https://", "ftp://")):
            self._put_address(label, text.replace("&amp;", "&"))  # Digital Commons escapes twice
        elif ids.recognised(text):
            self.put_as("identifiers", label, text)
        elif is_handle:
            self.put_as("handle", label, text)
        elif identifiers.issn(text) and "-" in text:
            self.put_as("issn", label, text)
        elif identifiers.isbn(text) and "/" not in text and ("-" in text or len(text) == 13):
            self.put_as("isbn", label, text)
        elif text.lower().startswith(("urn:", "ark:")) and (public := privacy.public(text)):
            self.other_ids.append(Identifier("text", public))
        else:
            return False
        return True

    def _put_address(self, label: str, url: str) -> None:
        found = ids.recognised(url)
        if found and not (found.scheme == "handle" and _FILE.search(url)):
            self.put_as("identifiers", label, url)
        if found and found.scheme in ("doi", "pmid"):
            return
        if _FILE.search(url):
            self.put_as("full-text", label, url)
        else:
            self.pages.append((label, url))

    def _put_rights(self, label: str, text: str) -> None:
        """One field holds access rights, licences and copyright lines. Only a licence's address is a licence."""
        addresses = [url.rstrip(".,;") for url in _ADDRESS.findall(text) if _LICENCE.search(url)]
        if says_open(text):
            addresses = [OPEN_ACCESS]
        elif access := _ACCESS.fullmatch(text):
            addresses = [f"info:eu-repo/semantics/{access[1].lower().replace(' ', '')}Access"]
        elif code := _EPRINTS_LICENCE.fullmatch(text):
            terms, version = code[1].replace("_", "-"), code[2]
            # Without a version the licence has no address.
            addresses = [
                f"https://creativecommons.org/licenses/{terms}/{version}.0/" if version else f"CC {terms.upper()}"
            ]
        elif parts.is_access_right(text) or not (addresses or _ADDRESS.fullmatch(text)):
            addresses = [text]
        for found in addresses:
            self.put_as("rights", label, found)
        if not addresses:
            self.unused(label)

    def put_version(self, text: str) -> bool:
        """Note which version of the work the record's licences and files belong to. False if the text names none."""
        found = version_named(text)
        if self._version in (None, "vor"):
            self._version = found or self._version
        return bool(found)

    def put_type(self, label: str, words: Iterable[str]) -> str | None:
        """Add the first of the words that names a kind, and give the kind. `other` is the last resort."""
        found: list[tuple[str | None, str]] = []
        for word in filter(None, map(plain_text, words)):
            self.put_version(word)
            kind = kind_named(word, self.source, self.reading.tables)
            if kind or not _NO_TYPE.fullmatch(parts.type_key(word[-200:].rpartition("/")[2])):
                found.append((kind, word))
        if not found:
            return None
        kind, self._type = min(found, key=lambda pair: 2 if pair[0] is None else pair[0] == "other")
        self.put_as("type", label, kind or self._type)
        if kind == "dissertation" and not self.has("degree"):
            # A repository can give both "Thesis" and "Master thesis".
            self.put_as("degree", label, next(filter(None, (level_of(word) for _, word in found)), ""))
        return kind

    def work(self) -> Work:
        self._put_pages()
        # A report's or a series' number is never the issue of a journal.
        self.other_ids += [Identifier("number", text) for text in parts.texts(self.texts("number"))]
        work = as_copy(work_of(self), self._version, self.reading)
        own = Identifier("doi", work.doi or "")
        deeper = [self.funding, self.references, self.relations, self.other_ids, *filter(None, [self._version])]
        (record,) = work.records
        digest = sha256(msgspec.json.encode([record.sha256, *deeper])).hexdigest() if any(deeper) else record.sha256
        has_licence_address = any(licence.url for licence in work.licences)
        return replace(
            work,
            records=(replace(record, sha256=digest, type=privacy.public(self._type) or record.type),),
            identifiers=tuple(dict.fromkeys((*work.identifiers, *self.other_ids))),
            funding=tuple(dict.fromkeys((*work.funding, *self.funding))),
            # Repositories give one licence twice, by its name and by its address.
            licences=tuple(licence for licence in work.licences if licence.url or not has_licence_address),
            references=(*work.references, *self.references),
            relations=tuple(dict.fromkeys(relation for relation in self.relations if relation.target != own)),
        )

    def _put_pages(self) -> None:
        """The address that is meant to last is the work's. The others are kept as identifiers."""
        pages = sorted(self.pages, key=lambda page: not _PERSISTENT.search(page[1]))
        if pages:
            self.put_as("url", *pages[0])
            if handle := _LOCAL_HANDLE.fullmatch(pages[0][1]):
                self.put_as("identifiers", pages[0][0], f"hdl:{handle[1]}/{handle[2]}")
        for label, text in pages[1:]:
            if "/" not in text.partition("//")[2].rstrip("/") or text.lower().endswith((".png", ".jpg", ".gif")):
                self.unused(label)  # a home page, or a picture of the cover
            elif text != pages[0][1] and (url := self.reading.url(label, text)):
                self.other_ids.append(Identifier("url", url))

    def relate(self, type: str, label: str, text: str) -> None:
        """Add a relation to what has a DOI or an address."""
        is_doi = bool(identifiers.doi(text))
        address = self.reading.url(label, text) if not is_doi and " " not in text and web_iri(text) else None
        if target := parts.related(self.reading, label, None, text if is_doi else address):
            self.relations.append(Relation(type, target))
        elif text:
            self.unused(label)


def kind_named(word: str, source: str, tables: Tables) -> str | None:
    """The kind of work that a repository's word or URI stands for."""
    names = (source, "dublin-core", "spreadsheet", "crossref")
    crosswalks = [tables.table("types", name, dict[str, str]) for name in names]
    # A URI ends in its word, and a bilingual repository writes both of its words.
    keys = [parts.type_key(word), *map(parts.type_key, word[-200:].split("/")[:-3:-1])]
    kinds = (table[key] for key in keys for table in crosswalks if key in table)
    known = next(kinds, None) or next((key for key in keys if key in tables.kinds), None)
    return known or ("dissertation" if names_thesis(word) else None)


def says_open(text: str) -> bool:
    return len(text) < 50 and bool(_OPEN.fullmatch(fold(text)))


def version_named(text: str) -> str | None:
    return next((version for version, words in _VERSIONS.items() if re.search(words, text, re.I)), None)


def as_copy(work: Work, version: str | None, reading: Reading) -> Work:
    """The work as a repository holds it. Its licences and files are those of one version."""
    if work.is_open is None and work.links and any(CREATIVE_COMMONS.search(x.url or "") for x in work.licences):
        work = replace(work, is_open=True)
    if not version:
        return work
    licences = (
        parts.licence(reading, term.url, version=version) if term.url else replace(term, version=version)
        for term in work.licences
    )
    return replace(work, licences=tuple(licences), links=tuple(replace(x, version=version) for x in work.links))


def without_life_dates(name: str) -> str:
    """A catalogue's heading, as `Tester, Ada (Adaline), 1900-1980`, without what tells namesakes apart."""
    name = re.sub(r",? \(?(?:[bd]\. |ca\. |-)?[0-9]{4}\??(?:-(?:[0-9]{4}\??|\.{4})?)?\)?\.?$", "", name[:2000])
    return clean_name(name) or ""
