"""A page before it is written out, the links on it, and what every page needs to know of its publication."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.addresses.published import first_iris
from bibgraph.catalogue.lookup import PER_PAGE, Catalogue
from bibgraph.model.licences import licence_label
from bibgraph.publication.folder import BrokenPublication, Publication
from bibgraph.publication.layout import DATASET, MOVED, TERMS, VALIDATION
from bibgraph.rdf.export import json_ld
from bibgraph.rdf.read_nodes import dataset_of
from bibgraph.rdf.turtle import header
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.appearance import PLAIN_FACE, Face
from bibgraph.web.pages.json_ld import json_ld_of

ROOT = "\ud800"
"""A placeholder for the relative path to the site's top, such as ../../. No record has this lone surrogate."""

_BLOCK_START = re.compile(r"\n(?:# |@prefix w: )[^\n]*\n")
_ADDRESS_START = re.compile(r"^https?://(www\.)?")
_WEB_ADDRESS = re.compile(r"(?:https?|ftp)://[^\s<>\"]+", re.IGNORECASE)


class PageLink(NamedTuple):
    text: str
    href: str = ""  # empty for plain text
    id: str = ""
    note: str = ""
    matched: tuple["PageLink", ...] = ()  # what a name as deposited was linked to
    method: str = ""  # how it was matched, unless an identifier said so
    is_by_name: bool = False  # it leads to the works under this name, whoever bears it


class Credit(NamedTuple):
    """A contributor in the byline."""

    link: PageLink
    orcid: str | None
    affiliations: list[int]
    is_corresponding: bool


class Cited(NamedTuple):
    id: str
    position: int
    text: str
    link: PageLink | None
    is_here: bool
    standing: str


class CitationFile(NamedTuple):
    label: str
    file_name: str
    text: str


class Signpost(NamedTuple):
    relation: str
    href: str
    media_type: str = ""


class PageGraph(NamedTuple):
    turtle: bytes
    json_ld: bytes
    prefixes: dict[str, str]


@dataclass(frozen=True)
class Page:
    path: str
    template: str
    title: str
    values: Mapping[str, Any] = field(default_factory=dict)
    description: PageGraph | None = None
    signposts: Sequence[Signpost] = ()
    number: int = 1
    listed: int = 0  # the length of the list that goes on through the numbered pages
    leads_to: str | None = None
    citations: Mapping[str, CitationFile] = field(default_factory=dict)  # by media type

    @property
    def last(self) -> int:
        return last_page(self.listed)

    def having(self, **more: object) -> "Page":
        return replace(self, values={**self.values, **more})


def triples_of(turtle: bytes) -> list[Quad]:
    return list(parse(turtle, RdfFormat.TURTLE))


def graph_of(turtle: bytes, prefixes: dict[str, str]) -> PageGraph:
    """For any Turtle. `Edition.described` is the quick way for a page's blocks."""
    return PageGraph(turtle, b"".join(json_ld(triples_of(turtle), prefixes, has_native_values=True)), prefixes)


def inside(path: str) -> str:
    return ROOT + path


def outside(address: str) -> str:
    """The address if it is safe to link to. A `javascript:` one is not."""
    return address if _WEB_ADDRESS.fullmatch(address) else ""


def web_link(address: str) -> PageLink:
    return PageLink(_ADDRESS_START.sub("", address).rstrip("/"), outside(address))


def licence_link(address: str) -> PageLink:
    return PageLink(label, address) if (label := licence_label(address)) else web_link(address)


def in_words(name: str) -> str:
    """`study_design` as `Study design`."""
    words = name.replace("_", " ").replace("-", " ")
    return words[:1].upper() + words[1:]


def numbered(number: int) -> str:
    """The file of a list's second or later page. No page's folder can be named index.*, so they never clash."""
    return f"index.{number}.html" if number > 1 else ""


def way_up(path: str) -> str:
    return "../" * path.count("/") or "./"


def last_page(items: int, per_page: int = PER_PAGE) -> int:
    return max(1, -(-items // per_page))


EXPLORE = "explore/"

_PLAIN = re.compile(r"[A-Za-z0-9/._~-]+")


def explore_link(**filters: str | int | Iterable[str | int] | None) -> str:
    """The works that fit. `author_name` stands for the parameter `author-name`, and `year=None` for no year."""
    pairs = []
    for name, given in filters.items():
        parameter = name.replace("_", "-") if name in ("author_name", "affiliation_name", "funder_name") else name
        values = ["none"] if given is None else [given] if isinstance(given, str | int) else given
        pairs += [f"{_encoded(parameter)}={_encoded(str(value))}" for value in values]
    return inside(EXPLORE + ("?" + "&".join(pairs) if pairs else ""))


def _encoded(text: str) -> str:
    """Most values are paths or years, and the test for those is quicker than encoding."""
    return text if _PLAIN.fullmatch(text) else quote_plus(text, safe="/")


@dataclass(frozen=True)
class Edition:
    base: str
    title: str
    prefixes: dict[str, str]
    dataset: bytes
    data_files: list[str]
    downloads: dict[str, int]  # with their sizes
    report: dict[str, Any]
    is_served: bool
    face: Face
    # Its repr is what the site remembers of an edition, and a work that moves must not make every page stale.
    first_iris: Mapping[str, str] = field(repr=False)

    def for_any_page(self) -> "Edition":
        """Without what only the home and quality pages show, which changes with every build."""
        return replace(self, dataset=b"", data_files=[], downloads={}, report={}, face=self.face.for_any_page())

    def described(self, blocks: Mapping[str, bytes], more: str = "", work_page: str | None = None) -> PageGraph:
        """A page's blocks as a document of their own, with `more` Turtle after them."""
        # No value holds a line break as such, so whatever follows one is a comment, a directive or an indent.
        nodes = _BLOCK_START.sub("\n", b"".join(blocks.values()).decode()) + (more and f"\n{more}")
        used = {name: iri for name, iri in self.prefixes.items() if f"{name}:" in nodes}
        declared = used | ({"w": f"{self.base}{work_page}#"} if work_page else {})
        turtle = header(self.base, declared) + nodes.replace("\n        ", "\n\t\t").replace("\n    ", "\n\t")
        return PageGraph(turtle.encode(), json_ld_of(nodes, self.base, self.prefixes, used, work_page), used)


class PageRequest(NamedTuple):
    """What a function of contents.FIXED_PAGES is given."""

    path: str
    number: int  # of the page of a long list, from 1
    catalogue: Catalogue
    edition: Edition
    queries: Mapping[str, Query]


def edition_of(publication: Publication, *, is_served: bool, face: Face = PLAIN_FACE) -> Edition:
    dataset = publication.read(DATASET)
    try:
        title = dataset_of(dataset, publication.base, vocabulary_of(publication.tables())).one("title")
    except SyntaxError as error:
        raise BrokenPublication(f"{publication.folder / DATASET}: damaged: {error.msg}") from None
    data_files = list(map(publication.file_name, publication.data_files()))
    names = [*data_files, *([MOVED] if MOVED in publication.report["files"] else []), DATASET, TERMS, VALIDATION]
    if missing := [name for name in names if name not in publication.files()]:
        raise BrokenPublication(f"{publication.folder}: {missing[0]} is missing")
    return Edition(
        base=publication.base,
        title=title or "Scholarly works",
        prefixes=publication.prefixes(),
        dataset=dataset,
        data_files=data_files,
        downloads={name: publication.size(name) for name in names},
        report=publication.report,
        is_served=is_served,
        face=face,
        first_iris=first_iris(publication),
    )
