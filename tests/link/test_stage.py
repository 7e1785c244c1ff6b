import random

import pytest

import bibgraph
from benchmarks.generate import Generator
from bibgraph.publication.folder import Publication
from tests.link.records import CARBERRY, author
from tests.support import EXAMPLES, crossref, run, write_lines

RESULTS = ("links.ttl", "review.csv")


@pytest.fixture(scope="module")
def records():
    team = [author("Zelda Quibble"), author("Josiah Carberry")]
    papers = [crossref(number, author=team, container_title=["J. Pots"]) for number in range(3)]
    known = crossref(author=[team[0], author("Josiah Carberry", orcid=CARBERRY)], container_title=["Journal of Pots"])
    return [*papers, known | {"ISSN": ["0028-0836"]}, *Generator(150).records()]


def results(records, folder, **options):
    output = bibgraph.build(write_lines(folder / "records.jsonl", records), folder / "output", **options).output
    return [(output / name).read_text() for name in RESULTS]


@pytest.mark.process
def test_links_depend_on_neither_the_order_of_records_nor_the_number_of_jobs(records, tmp_path):
    first = results(records, tmp_path / "a", jobs=1)
    assert all(f'"{method}"' in first[0] for method in ("collection", "name", "co-authors"))
    assert results(random.Random(1).sample(records, len(records)), tmp_path / "b", jobs=2) == first


@pytest.mark.lengthy
def test_links_leave_the_other_files_as_they_are(publish, records):
    linked, plain = publish(*records[:20]), publish(*records[:20], link=False)
    assert (linked.folder / "works.ttl").read_bytes() == (plain.folder / "works.ttl").read_bytes()
    assert linked.report["triples"] == len(linked.graph) > len(plain.graph)
    assert bibgraph.validate(linked.folder).ok
    with Publication(linked.folder) as publication:
        order = [(not block.is_work, block.page) for block in publication.blocks("links")]
    assert order == sorted(set(order))


@pytest.mark.lengthy
def test_the_update_between_two_builds_covers_the_links(publish, examples):
    plain = publish(EXAMPLES, link=False)
    update = run("diff", plain.folder, examples.folder, "--format", "sparql").stdout
    plain.graph.update(update)
    assert "resolvesTo" in update and len(plain.graph) == len(examples.graph)
