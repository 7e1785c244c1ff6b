import pytest

from bibgraph.check import engines

PREFIXES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix schema: <https://schema.org/> .
@prefix bg: <https://w3id.org/bibgraph/terms#> . @prefix : <https://library.example/shapes#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


@pytest.fixture
def rule(tmp_path):
    """Writes Turtle to a file, after the usual prefixes."""

    def write(text, name="house.ttl"):
        (tmp_path / name).write_text(PREFIXES + text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(params=engines.PACKAGES)
def each_native_package(request, monkeypatch):
    pytest.importorskip(request.param)
    monkeypatch.setattr(engines, "PACKAGES", (request.param,))
