"""The query store follows a publication by the blocks that changed."""

import pyoxigraph
import pytest

import bibgraph
from bibgraph.publication.cache import kept
from bibgraph.publication.folder import Publication
from bibgraph.sparql.store import query_store
from tests.support import crossref, write_lines

JOURNAL = {"ISSN": ["0028-0836"], "container_title": ["Kites"]}


@pytest.fixture
def stored(tmp_path):
    """Builds, and gives the store's folder and how it was made, once the store holds just what the files do."""

    def build(records, **options):
        bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output", **options)
        stages = set()
        with Publication(tmp_path / "output") as publication:
            folder = query_store(publication, lambda stage, *_: stages.add(stage.split()[0]))
            published = {quad for data in publication.data_files() for quad in publication.triples(data)}
        assert set(pyoxigraph.Store.read_only(str(folder))) == published
        return folder, stages - {"Copying"}

    return build


def test_changed_added_and_removed_works_update_the_store_and_leave_the_served_one(stored):
    first, stages = stored([crossref(suffix, **JOURNAL) for suffix in "abc"])
    assert stages == {"Loading"}
    with kept(first):
        before = set(pyoxigraph.Store.read_only(str(first)))
        second, stages = stored(
            [crossref("a", title=["New"], volume="2", **JOURNAL), crossref("d"), crossref("b", **JOURNAL)]
        )
        assert stages == {"Updating"} and set(pyoxigraph.Store.read_only(str(first))) == before
    assert stored([crossref("d")], link=False)[1] == {"Updating"}
    assert not first.exists() and not second.exists()


def test_another_base_or_a_damaged_last_store_is_loaded_anew(stored):
    stored([crossref()])
    folder, stages = stored([crossref()], base="https://data.example/")
    assert stages == {"Loading"}
    (folder / "block-copy.sqlite").write_bytes(b"damaged")
    assert stored([crossref("b")], base="https://data.example/")[1] == {"Loading"}
