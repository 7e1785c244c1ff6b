import pytest
from rdflib import RDF, Namespace

import bibgraph
from tests.support import FABIO, SCHEMA, crossref, doi, values

LOCAL = Namespace("https://library.example/terms/")


@pytest.fixture
def mapping(tmp_path):
    def write(name, text):
        (tmp_path / "mapping").mkdir(exist_ok=True)
        (tmp_path / "mapping" / name).write_text(text)
        return tmp_path / "mapping"

    return write


def test_a_line_of_the_mapping_changes_the_triples(publish, mapping):
    mapping("types.toml", '[crossref]\nhologram = "dataset"')
    own = mapping(
        "properties.toml", f'[prefixes]\nlocal = "{LOCAL}"\n[work]\ntitle = ["schema:name", "local:title"]\nyear = []'
    )
    built = publish(crossref(type="hologram"), mapping=own)
    assert values(built.graph, doi(), LOCAL.title) == values(built.graph, doi(), SCHEMA.name) == ["Work a"]
    assert (doi(), RDF.type, FABIO.DataFile) in built.graph
    assert "bg:year" not in (built.folder / "works.ttl").read_text()
    assert built.result.triples == len(built.graph)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("propertys.toml", "", "did you mean properties.toml"),
        ("properties.toml", "[work]\ntitel = []", "did you mean title"),
        ("properties.toml", "[wrok]", "did you mean work"),
        ("properties.toml", '[work]\ntitle = ["shema:name"]', "did you mean schema"),
        ("properties.toml", '[work]\ntitle = ["schema:name ; a <x>"]', "not a prefixed name"),
        ("properties.toml", "[work]\ntitle = 1", "must be a list"),
        ("properties.toml", "[work", "cannot be read as TOML"),
        ("types.toml", '[crossref]\njournal-article = "nothing"', r"not in \[kinds\]"),
    ],
)
def test_a_slip_in_the_mapping_is_named(publish, mapping, name, text, message):
    with pytest.raises(bibgraph.InputError, match=message):
        publish(crossref(), mapping=mapping(name, text))
