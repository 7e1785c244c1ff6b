"""What every page needs to know of its publication. It is small, so that it can go to workers."""

from dataclasses import dataclass
from typing import Any

from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATASET, TERMS, VALIDATION
from bibgraph.rdf.turtle import header
from bibgraph.web.pages.nodes import nodes_of, triples_of
from bibgraph.web.pages.page import Description

_BUILT_IN = {name: load_tables().prefixes[name] for name in ("schema", "dcterms")}


@dataclass(frozen=True)
class Edition:
    base: str
    title: str
    prefixes: dict[str, str]
    dataset: bytes
    downloads: dict[str, int]  # with their sizes
    report: dict[str, Any]
    is_served: bool

    def described(self, blocks: bytes, more: str = "") -> Description:
        """The blocks as a document of their own. `more` is Turtle with the built-in prefixes."""
        used = {name: iri for name, iri in self.prefixes.items() if name == "xsd" or f"{name}:".encode() in blocks}
        turtle = header(self.base, used).encode() + blocks
        return extended(Description(turtle, triples_of(turtle), used), more)


def extended(description: Description, more: str) -> Description:
    if not more:
        return description
    used = {name: iri for name, iri in _BUILT_IN.items() if f" {name}:" in more}
    declared = {name: f"@prefix {name}: <{iri}> .\n" for name, iri in used.items()}
    lacking = "".join(line for name, line in declared.items() if description.prefixes.get(name) != used[name])
    return Description(
        description.turtle + f"\n{lacking}{more}".encode(),
        description.triples + triples_of(("".join(declared.values()) + more).encode()),
        description.prefixes | used,
    )


def edition_of(publication: Publication, *, is_served: bool) -> Edition:
    dataset = publication.read(DATASET)
    try:
        title = nodes_of(triples_of(dataset))[publication.base + "#dataset"].name
    except SyntaxError as error:
        raise InputError(f"{publication.folder / DATASET}: damaged: {error.msg}; build the publication again") from None
    names = [*map(publication.file_name, publication.data_files()), DATASET, TERMS, VALIDATION]
    if missing := [name for name in names if name not in publication.files()]:
        raise InputError(f"{publication.folder}: {missing[0]} is missing; build the publication again")
    return Edition(
        base=publication.base,
        title=title or "Scholarly works",
        prefixes=publication.prefixes(),
        dataset=dataset,
        downloads={name: publication.size(name) for name in names},
        report=publication.report,
        is_served=is_served,
    )
