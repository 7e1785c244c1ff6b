import hashlib
import json

import pytest

from tests.harvest.services import HANG_UP
from tests.link.registry.dumps import KITEFORD, RECORDS, zipped
from tests.support import crossref, run

DUMP = zipped(data=RECORDS)
RELEASE = "v2.0-2026-01-01-ror-data.zip"
CONTENT = f"records/1/files/{RELEASE}/content"


@pytest.fixture
def zenodo(services, tmp_path):
    """The replies by path, which a test may change."""
    address = f"{services.address}/zenodo"
    file = {
        "key": RELEASE,
        "size": len(DUMP),
        "checksum": "md5:" + hashlib.md5(DUMP).hexdigest(),
        "links": {"self": f"{address}/{CONTENT}"},
    }
    replies = {"communities/ror-data/records": {"hits": {"hits": [{"files": [file]}]}}, CONTENT: DUMP}
    services.fault = lambda request: HANG_UP if replies[request.path] == HANG_UP else (200, {}, replies[request.path])
    (tmp_path / "bibgraph.toml").write_text(f'registry = "ror.zip"\n[services]\nretries = 0\nzenodo = "{address}"')
    return replies


@pytest.mark.lengthy
def test_the_registry_is_fetched_once_and_a_build_links_with_it(zenodo, services, tmp_path):
    assert f"Saved {RELEASE} as ror.zip." in run("harvest", "--registry", cwd=tmp_path).stderr
    assert "already" in run("harvest", "--registry", cwd=tmp_path).stderr
    assert [request.path for request in services.requests].count(CONTENT) == 1
    assert services.requests[0].query["sort"] == "newest"
    work = crossref(author=[{"family": "Tester", "affiliation": [{"name": "Univ Kiteford, England"}]}])
    assert run("build", "-", "--jobs", "1", input=json.dumps(work), cwd=tmp_path).returncode == 0
    assert KITEFORD in (tmp_path / "output" / "links.ttl").read_text()


def test_it_is_saved_where_the_flag_says(zenodo, tmp_path):
    assert "build --registry data/new.zip" in run("harvest", "--registry", "data/new.zip", cwd=tmp_path).stderr
    assert (tmp_path / "data" / "new.zip").read_bytes() == DUMP
    assert "ends in .zip" in run("harvest", "--registry", "10.5555/a", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        (CONTENT, DUMP[:-1], "checksum"),
        (CONTENT, HANG_UP, "Zenodo cannot be reached"),
        ("communities/ror-data/records", {"hits": {"hits": []}}, "Zenodo lists no zip"),
    ],
    ids=["damaged", "hung up", "no release"],
)
def test_a_failed_fetch_keeps_the_old_file(zenodo, tmp_path, path, reply, message):
    (tmp_path / "ror.zip").write_bytes(b"old")
    zenodo[path] = reply
    done = run("harvest", "--registry", cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert (tmp_path / "ror.zip").read_bytes() == b"old"


def test_a_file_outside_the_services_address_is_not_fetched(zenodo, services, tmp_path):
    [file] = zenodo["communities/ror-data/records"]["hits"]["hits"][0]["files"]
    file["links"]["self"] = f"{services.address}/other/{CONTENT}"
    assert "not below" in run("harvest", "--registry", cwd=tmp_path).stderr
    assert services.asked("other") == []
