import pytest

import bibgraph
from bibgraph.sparql.run import opened
from tests.sparql.collection import RECORDS
from tests.sparql.linked import publish_linked
from tests.support import write_lines


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collection")
    return bibgraph.build(write_lines(folder / "records.jsonl", RECORDS), folder / "output").output


@pytest.fixture(scope="session")
def linked_folder(tmp_path_factory):
    return publish_linked(tmp_path_factory.mktemp("linked"))


@pytest.fixture(scope="module")
def linked(linked_folder):
    with opened(linked_folder) as found:
        yield found
