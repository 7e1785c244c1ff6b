import gzip
import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError
from bibgraph.link.registry.index import index_registry
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.match import match_affiliation
from tests.link.registry.dumps import FOUNDATION, HOSPITAL, KITEFORD, RECORDS, SCHEMA_1, WITHDRAWN, record, zipped
from tests.support import crossref

JSON = json.dumps(RECORDS).encode()


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("BIBGRAPH_CACHE", str(tmp_path / "cache"))

    def save(content, name="registry"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


FORMS = {
    "zip": zipped(data=RECORDS),
    "zip with both schemas": zipped(data=SCHEMA_1, data_schema_v2=RECORDS),
    "JSON": JSON,
    "gzipped JSON": gzip.compress(JSON),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_the_dump_is_read(saved, form):
    hospital = Registry(index_registry(saved(FORMS[form]))).organization(HOSPITAL)
    assert (hospital.name, hospital.country) == ("Kiteford Royal Hospital", "GB")
    assert (hospital.types, hospital.parents) == (("healthcare",), (KITEFORD,))


def test_a_funder_doi_leads_to_its_organisation_or_to_the_successor(saved):
    rivals = [record(f"00bbbbb0{n}", f"Rival {n}", "SE", funder=["7"]) for n in (1, 2)]
    registry = pickle.loads(pickle.dumps(Registry(index_registry(saved(json.dumps(RECORDS + rivals).encode())))))
    assert registry.by_funder_doi("10.13039/501100099901").ror == FOUNDATION
    assert registry.by_funder_doi("10.13039/501100099902").ror == FOUNDATION
    assert registry.organization(WITHDRAWN).successor == FOUNDATION
    assert registry.by_funder_doi("10.13039/7") is None
    assert registry.organization("00zzzzz99") is None


@pytest.mark.lengthy
def test_a_new_index_deletes_those_of_earlier_months(saved):
    old, recent = (index_registry(saved(json.dumps(RECORDS[:count]).encode())) for count in (1, 2))
    os.utime(old, (0, 0))
    new = index_registry(saved(JSON))
    assert [index.exists() for index in (old, recent, new)] == [False, True, True]


NO_REGISTRY = {
    "schema 1": zipped(data=SCHEMA_1),
    "no JSON files": zipped(),
    "zip is cut short": zipped(data=RECORDS)[:-40],
    "JSON is cut short": JSON[:-40],
    "neither a zip nor JSON": b"id,name\n",
    "no records": b"[]",
    "record 1 is not a ROR record": json.dumps([crossref()]).encode(),
}


@pytest.mark.parametrize("cause", NO_REGISTRY)
def test_a_file_that_is_no_registry_is_refused_and_leaves_nothing(saved, tmp_path, cause):
    with pytest.raises(InputError, match=f"registry: cannot be used as the registry: .*{cause}.*zenodo"):
        index_registry(saved(NO_REGISTRY[cause]))
    assert list((tmp_path / "cache" / "registries").iterdir()) == []


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.zip: the registry cannot be read: No such file"):
        index_registry(tmp_path / "gone.zip")
    with pytest.raises(InputError, match="this is a folder"):
        index_registry(tmp_path)


def test_one_content_is_indexed_once_even_by_two_at_a_time(saved):
    reports = []
    with ThreadPoolExecutor() as pool:
        paths = [saved(JSON, name) for name in "ab"]
        indexes = set(pool.map(lambda path: index_registry(path, lambda *report: reports.append(report)), paths))
    assert len(indexes) == 1
    assert reports == [("Indexing the registry", "bytes", len(JSON), len(JSON))]


def test_a_damaged_index_is_made_again_and_what_a_kill_left_is_removed(saved):
    index = index_registry(saved(JSON))
    index.write_bytes(index.read_bytes()[:20_000])
    index.with_name("partial").write_bytes(b"half")
    assert Registry(index_registry(saved(JSON))).organization(KITEFORD).name == "University of Kiteford"
    assert list(index.parent.iterdir()) == [index]


def test_a_users_abbreviation_is_used(saved, tmp_path):
    (tmp_path / "organisations.toml").write_text('[stems]\nkiteford = "kfd"')
    found = [
        match_affiliation(Registry(index_registry(saved(JSON), tables=tables)), "Univ Kfd, England").rors
        for tables in (load_tables(), load_tables(tmp_path))
    ]
    assert found == [(), (KITEFORD,)]
