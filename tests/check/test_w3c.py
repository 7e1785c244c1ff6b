"""The W3C's SHACL test suite through the public API: with each engine, as it is and in a larger graph."""

from functools import cache
from pathlib import Path
from urllib.request import url2pathname

import pytest
from rdflib import RDF, SH, Graph, Namespace

import bibgraph
from bibgraph.check import engines, validate
from bibgraph.check.well_formed import shacl_terms
from tests.support import shared

pytestmark = pytest.mark.corpus

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = Namespace("http://www.w3.org/ns/shacl-test#")

# Each test whose verdict is not the suite's: the verdict that it gets, and why. The manual names them too.
EXCEPTIONS = {
    # Its one shape is deactivated, and a check of nothing fails on purpose.
    "core/misc/deactivated-001": "nothing checked",
    # pySHACL lacks $shapesGraph, which SHACL makes optional.
    "sparql/pre-binding/shapesGraph-001": "refused",
}
# The first release changed its engine at 5,000 triples.
PADDING = "".join(f"<urn:padding:{number}> <urn:padding:value> {number} .\n" for number in range(5001))


@cache
def cases(part):
    found = {}
    for file in sorted(shared("w3c-shacl", part).glob("*/*.ttl")):
        graph = Graph().parse(file)
        for test in graph.subjects(RDF.type, SHT.Validate):
            action, result = graph.value(test, MF.action), graph.value(test, MF.result)
            data, shapes = (Path(url2pathname(graph.value(action, p)[7:])) for p in (SHT.dataGraph, SHT.shapesGraph))
            conforms = graph.value(result, SH.conforms)
            expected = "refused" if result == SHT.Failure else "conforms" if conforms.value else "does not conform"
            found[f"{part}/{file.parent.name}/{file.stem}"] = data, shapes, expected
    return found


def verdict(data, shapes, engine):
    try:
        result = bibgraph.validate(data, shapes=shapes, engine=engine)
    except bibgraph.InputError as error:
        assert shapes.name in str(error)
        return "refused"
    assert not any("missed" in notice for notice in result.notices)
    if [problem.kind for problem in result.problems] == ["nothing-checked"]:
        return "nothing checked"
    # To SHACL, a warning is also a failure to conform.
    return "does not conform" if result.problems else "conforms"


@pytest.mark.parametrize("padded", [False, True], ids=["small", "padded"])
@pytest.mark.parametrize(
    ("part", "size", "engine"),
    [
        ("core", 98, "shacl"),
        ("core", 98, "shifty"),
        ("core", 98, "pyshacl"),
        ("sparql", 22, "shacl"),
        ("sparql", 22, "pyshacl"),
    ],
)
def test_the_verdicts_are_the_suites(tmp_path, monkeypatch, part, size, engine, padded):
    if engine in engines.PACKAGES:
        pytest.importorskip(engine)
        monkeypatch.setattr(engines, "PACKAGES", (engine,))
        # Without the cross-check, so that the verdicts are the engine's own.
        monkeypatch.setattr(validate, "missed_by_native", lambda *_: [])
        engine = "auto"
    (tmp_path / "padding.ttl").write_text(PADDING if padded else "")
    wrong = {
        name: found
        for name, (data, shapes, expected) in cases(part).items()
        if (found := verdict([data, tmp_path / "padding.ttl"], shapes, engine)) != expected
    }
    assert len(cases(part)) == size
    assert wrong == {name: found for name, found in EXCEPTIONS.items() if name.startswith(part)}


def test_every_term_of_shacl_is_known():
    terms = {
        node.removeprefix(str(SH))
        for node in Graph().parse(shared("vocab", "shacl.ttl")).subjects()
        if node.startswith(str(SH))
    }
    assert {term for term in terms if term and "-" not in term} - shacl_terms() == set()
