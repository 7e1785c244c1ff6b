"""dataset.ttl: the publication's description of itself, in VoID, DCAT and Schema.org."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bibgraph.publication.layout import media_type_of
from bibgraph.rdf import iris
from bibgraph.rdf.turtle import NodeWriter, header, iri, literal, objects
from bibgraph.rdf.vocabulary import Vocabulary

_MEDIA_TYPES = "https://www.iana.org/assignments/media-types/"


@dataclass(frozen=True)
class DatasetDescription:
    """What the publisher says about the publication."""

    title: str
    description: str
    publisher: str | None
    licence: str | None


class Download(NamedTuple):
    name: str
    size: int
    sha256: str


def describe_dataset(
    dataset: DatasetDescription,
    base: str,
    vocabulary: Vocabulary,
    downloads: Iterable[Download],
    sources: Iterable[str],
    triples: int,
    classes: Mapping[str, int],
) -> str:
    nodes, forms, downloads = NodeWriter(), vocabulary.forms, list(downloads)
    publisher = (
        nodes.add(forms["organization"], "<#publisher>", name=literal(dataset.publisher)) if dataset.publisher else None
    )
    distributions = [
        nodes.add(
            forms["distribution"],
            f"<#distribution-{download.name.partition('.')[0]}>",
            name=literal(download.name),
            url=iri(download.name),
            media_type=literal(media_type_of(download.name)),
            syntax=iri(_MEDIA_TYPES + "text/turtle"),
            compression=iri(_MEDIA_TYPES + "application/gzip") if download.name.endswith(".gz") else None,
            size=str(download.size),
            sha256=literal(download.sha256),
        )
        for download in downloads
    ]
    counts = [
        nodes.add(forms["class-count"], f"<#class-{name.replace(':', '-')}>", counted=name, count=str(count))
        for name, count in sorted(classes.items())
    ]
    nodes.add(
        forms["dataset"],
        "<#dataset>",
        title=literal(dataset.title),
        description=literal(dataset.description),
        url=iri(base),
        publisher=publisher,
        licence=iri(dataset.licence),
        source=objects(f"<#{iris.source_fragment(source)}>" for source in sorted(sources)),
        distribution=objects(distributions),
        download=objects(iri(download.name) for download in downloads),
        triples=str(triples),
        class_count=objects(counts),
    )
    return header(base, vocabulary.prefixes) + "\n" + nodes.texts.pop() + "\n" + nodes.text()
