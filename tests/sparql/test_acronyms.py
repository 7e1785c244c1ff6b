"""A short name means the thing that it names, and not a stray mention of it."""

import json

import pytest

import bibgraph
from bibgraph.sparql.run import opened
from tests.sparql.linked import ask, numbers
from tests.support import crossref, registered, ror, write_lines

FOUNDATION = {"name": "National Kite Foundation", "DOI": "10.13039/100000001"}
SOCIETY = {"name": "Deutsche Drachengesellschaft (DDG)", "DOI": "10.13039/100000002"}
LARGE, SMALL, ONE, OTHER = ({"id": [{"id": ror(number), "id-type": "ROR"}]} for number in range(1, 5))
REGISTRY = [
    registered(ror(1), "Wind Research Council", "WRC"),
    registered(ror(2), "Western Rope Company", "WRC"),
    registered(ror(3), "Air Trust", "AT"),
    registered(ror(4), "Aerial Trust", "AT"),
]
KITES = {"container_title": ["KITES"], "ISSN": ["0028-0836"]}
RECORDS = [
    *(crossref(str(number), funder=[FOUNDATION, SOCIETY, LARGE], **KITES) for number in range(1, 6)),
    crossref(
        "6",
        funder=[{"name": "NKF"}, {"name": "DDG"}, SMALL, ONE],
        container_title=["Kites Letters"],
        ISSN=["0302-9743"],
    ),
    crossref("7", funder=[{"name": "XYZ"}, OTHER], container_title=["KITES"], ISSN=["1611-3349"]),
]
AUTHORITIES = "kind,text,target\norganisation,NKF,none\norganisation,DDG,none\nvenue,1611-3349,0302-9743\n"


@pytest.fixture(scope="module")
def funded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acronyms")
    (folder / "ror.json").write_text(json.dumps(REGISTRY))
    (folder / "authorities.csv").write_text(AUTHORITIES)
    evidence = {"registry": folder / "ror.json", "authorities": folder / "authorities.csv"}
    built = bibgraph.build(write_lines(folder / "in.jsonl", RECORDS), folder / "output", jobs=1, **evidence)
    with opened(built.output) as collection:
        yield collection


@pytest.mark.parametrize("acronym", ["NKF", "nkf", "N.K.F.", "DDG", "WRC"])
def test_an_acronym_means_the_funder_and_a_note_says_what_is_left_out(funded, acronym):
    assert numbers(funded, funder=acronym) == numbers(funded, "funder-works", funder=acronym) == "12345"
    taken, left_out = ask(funded, "works", funder=acronym).notes
    assert "is taken as" in taken and "left out" in left_out and "1 work" in left_out


def test_an_acronym_that_nothing_spells_out_is_a_name(funded):
    assert numbers(funded, funder="XYZ") == "7"


def test_an_acronym_of_two_funders_of_like_size_is_refused(funded):
    with pytest.raises(bibgraph.QueryError, match="AT fits several"):
        ask(funded, "works", funder="AT")


def test_a_journals_own_name_goes_before_another_journals_second_name(funded):
    assert numbers(funded, venue="KITES") == "12345"
