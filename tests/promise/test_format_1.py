"""fixtures/format-1/ is a project as the first release left it. Every later version must open it as it is."""

import pytest

from tests.promise.recorded import clock_at
from tests.support import crossref, read_lines, run


@pytest.fixture
def stored():
    return "format-1"


def test_the_interrupted_harvest_goes_on(project, loopback):
    loopback.records["crossref"] = [crossref(suffix, ISSN=["0028-0836"]) for suffix in "abc"]
    with clock_at(project / "records/.bibgraph-harvest/journal.json"):
        assert "going on from an earlier run" in run("harvest").stderr
    assert loopback.requests[0].query["cursor"] == "ab+c/2=="
    assert read_lines([project / "records/journal.harvest.jsonl.gz"]) == loopback.records["crossref"]
