"""What every page needs to know of its publication. It is small, so that it can go to workers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bibgraph.publication.folder import BrokenPublication, Publication
from bibgraph.publication.layout import DATASET, MOVED, TERMS, VALIDATION
from bibgraph.rdf.read_nodes import dataset_of
from bibgraph.rdf.turtle import header
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.web.pages.page import PageGraph, triples_of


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

    def for_any_page(self) -> "Edition":
        """Without what only the home and quality pages show, which changes with every build."""
        return replace(self, dataset=b"", data_files=[], downloads={}, report={})

    def described(self, blocks: Mapping[str, bytes], more: str = "") -> PageGraph:
        """A page's blocks as a document of their own, with `more` Turtle after them."""
        text = b"".join(blocks.values()) + (f"\n{more}".encode() if more else b"")
        used = {name: iri for name, iri in self.prefixes.items() if name == "xsd" or f"{name}:".encode() in text}
        turtle = header(self.base, used).encode() + text
        return PageGraph(turtle, triples_of(turtle), used)


def edition_of(publication: Publication, *, is_served: bool) -> Edition:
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
    )
