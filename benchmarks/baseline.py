"""The usual way, in one process: add the triples to an rdflib graph, run pySHACL, and serialise Turtle.

    python -m benchmarks.baseline PUBLICATION

It prints the seconds that those three steps took. It is handed its triples ready-made, and its start-up is not
counted, so the comparison errs in its favour.
"""

import sys
import time
from pathlib import Path

import pyoxigraph
import pyshacl
from rdflib import Graph, Literal, URIRef

from bibgraph.check.shapes import load_shapes
from bibgraph.publication.layout import DATA_FILES


def _plain_triples(publication: Path) -> list[tuple[str, str, str, bool, str | None]]:
    triples = []
    for name in DATA_FILES:
        for subject, predicate, value, _ in pyoxigraph.parse(path=publication / f"{name}.ttl"):
            is_literal = isinstance(value, pyoxigraph.Literal)
            datatype = value.datatype.value if is_literal and not value.datatype.value.endswith("#string") else None
            triples.append((subject.value, predicate.value, value.value, is_literal, datatype))
    return triples


def main(publication: Path) -> None:
    triples, shapes = _plain_triples(publication), Graph().parse(data=load_shapes().ntriples, format="nt")
    started, graph = time.perf_counter(), Graph()
    for subject, predicate, value, is_literal, datatype in triples:
        graph.add(
            (URIRef(subject), URIRef(predicate), Literal(value, datatype=datatype) if is_literal else URIRef(value))
        )
    conforms, _, text = pyshacl.validate(graph, shacl_graph=shapes, inference="none", allow_warnings=True, inplace=True)
    assert conforms, text
    graph.serialize(format="turtle")
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
