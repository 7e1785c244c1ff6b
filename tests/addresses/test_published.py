from contextlib import closing

import pytest

from bibgraph.addresses.published import PublicationReader
from bibgraph.publication.folder import Publication
from tests.support import crossref


@pytest.mark.parametrize("gzip", [False, True])
@pytest.mark.lengthy
def test_every_work_and_shared_node_is_found_and_nothing_else(publish, gzip):
    crowd = [{"given": "A", "family": f"Tester{'x' * number}"} for number in range(60)]
    records = [crossref(n, publisher=f"Press {n}", author=crowd if n % 20 == 0 else None) for n in range(0, 120, 2)]
    with Publication(publish(*records, gzip=gzip).folder) as publication, closing(PublicationReader(publication)) as at:
        assert [n for n in range(120) if at.has(f"https://doi.org/10.5555/{n}")] == list(range(0, 120, 2))
        assert [at.work(f"work/10.5555/{n}/").publisher.name for n in range(0, 120, 2)] == [
            record["publisher"] for record in records
        ]
        assert not any(map(at.has, ["https://doi.org/10.1/a", "org/name/0/#id", "venue/name/z/#id"]))
