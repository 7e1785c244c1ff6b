import pytest

import bibgraph
from tests.sparql.collection import RECORDS
from tests.support import write_lines


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collection")
    return bibgraph.build(write_lines(folder / "records.jsonl", RECORDS), folder / "output").output
