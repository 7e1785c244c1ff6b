"""A page before it is written out, and the links on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.catalogue.lookup import PER_PAGE
from bibgraph.model.licences import licence_label

ROOT = "\ud800"
"""A placeholder for the relative path to the site's top, such as ../../. No record has this lone surrogate."""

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
    triples: list[Quad]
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
    last: int = 1
    leads_to: str | None = None
    citations: Mapping[str, CitationFile] = field(default_factory=dict)  # by media type

    def having(self, **more: object) -> "Page":
        return replace(self, values={**self.values, **more})


def triples_of(turtle: bytes) -> list[Quad]:
    return list(parse(turtle, RdfFormat.TURTLE))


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


def last_page(items: int, per_page: int = PER_PAGE) -> int:
    return max(1, -(-items // per_page))
