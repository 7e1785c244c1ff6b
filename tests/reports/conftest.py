import json

import pytest

import bibgraph
from tests.reports.university import HOME, PARTNER, RECORDS, STAFF, UNITS
from tests.support import registered, write_lines


@pytest.fixture(scope="session")
def university(tmp_path_factory):
    """The folder of its publication."""
    folder = tmp_path_factory.mktemp("university")
    registry = [registered(HOME, "Kite University", country="SE"), registered(PARTNER, "Gust Institute", country="FR")]
    files = {"registry": folder / "ror.json", "staff": folder / "staff.csv", "units": folder / "units.csv"}
    for path, text in zip(files.values(), (json.dumps(registry), STAFF, UNITS), strict=True):
        path.write_text(text)
    return bibgraph.build(write_lines(folder / "in.jsonl", RECORDS), folder / "output", jobs=1, **files).output
