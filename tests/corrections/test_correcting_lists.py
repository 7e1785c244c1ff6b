"""Corrections of who is listed, of funders and awards, and of open access."""

import pytest
from rdflib import PROV

import bibgraph
from tests.support import BG, FRAPO, SCHEMA, contributors, crossref, doi, names, openalex, values

ANN, BO = {"given": "Ann", "family": "Tester"}, {"given": "Bo", "family": "Sample"}
ORCID = "https://orcid.org/0000-0002-1825-0097"
FUNDED = crossref(funder=[{"name": "Kite Trust", "DOI": "10.13039/1", "award": ["K-1", "K-2"]}, {"name": "Wind Fund"}])


def test_a_name_is_changed_and_the_old_one_is_nowhere(correct):
    rows = f'set,10.5555/a,name,Ann Tester,"van Probe, Alex",\nset,10.5555/a,orcid,Ann Tester,{ORCID},\n'
    built = correct(rows, crossref(author=[ANN, BO]))
    first = contributors(built.graph, doi())[0]
    assert (names(built.graph, doi()), built.kinds) == (["Alex van Probe", "Bo Sample"], [])
    assert [values(built.graph, first, p) for p in (SCHEMA.familyName, SCHEMA.sameAs)] == [["van Probe"], [ORCID]]
    assert "Tester" not in built.graph.serialize()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["add,author,,Cy Probe"], ["Ann Tester", "Bo Sample", "Cy Probe"]),
        (["add,author,Cy Probe #1,"], ["Cy Probe", "Ann Tester", "Bo Sample"]),
        (["add,author,,Di Muster", "add,author,,Cy Probe"], ["Ann Tester", "Bo Sample", "Di Muster", "Cy Probe"]),
        (["remove,author,Ann Tester,"], ["Bo Sample"]),
        (["add,author,,Ann Tester #2", "remove,author,,Ann Tester"], ["Bo Sample", "Ann Tester"]),
    ],
)
def test_authors_are_added_removed_and_moved(correct, rows, expected):
    built = correct("".join(row.replace(",", ",10.5555/a,", 1) + ",\n" for row in rows), crossref(author=[ANN, BO]))
    assert (names(built.graph, doi()), built.kinds) == (expected, [])
    assert len(list(built.graph.subjects(PROV.wasAttributedTo))) == 1 + len(rows)


def test_an_added_author_can_be_given_an_orcid_and_a_removed_one_is_nowhere(correct):
    rows = f"set,10.5555/a,orcid,Cy Probe,{ORCID},\nadd,10.5555/a,author,,Cy Probe,\n"
    rows += "remove,10.5555/a,author,Ann Tester,,\n"
    graph = correct(rows, crossref(author=[ANN])).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.sameAs) == [ORCID] and "Tester" not in graph.serialize()


def test_one_affiliation_is_added_and_one_removed(correct):
    rows = "add,10.5555/a,affiliation,Ann Tester,New Lab,\nremove,10.5555/a,affiliation,Ann Tester,old lab,\n"
    graph = correct(rows, crossref(author=[ANN | {"affiliation": [{"name": "Old Lab"}, {"name": "Home"}]}])).graph
    assert values(graph, doi(), SCHEMA.author, SCHEMA.affiliation, SCHEMA.name) == ["Home", "New Lab"]


@pytest.mark.parametrize(
    ("row", "funders", "awards"),
    [
        ("add,funder,,Sky Council (10.13039/2)", ["Kite Trust", "Sky Council", "Wind Fund"], ["K-1", "K-2"]),
        ("remove,funder,,https://doi.org/10.13039/1", ["Wind Fund"], []),
        ("set,funder,,Kite Trust", ["Kite Trust"], ["K-1", "K-2"]),
        ("clear,funder,,", [], []),
        ("add,award,,Wind Fund: W-7", ["Kite Trust", "Wind Fund"], ["K-1", "K-2", "W-7"]),
        ("remove,award,,k-1", ["Kite Trust", "Wind Fund"], ["K-2"]),
        ("set,award,,Kite Trust: K-3", ["Kite Trust", "Wind Fund"], ["K-3"]),
    ],
)
def test_funders_and_awards_are_corrected(correct, row, funders, awards):
    built = correct(row.replace(",", ",10.5555/a,", 1) + ",\n", FUNDED)
    assert values(built.graph, doi(), SCHEMA.funder, SCHEMA.name) == funders
    assert (values(built.graph, doi(), SCHEMA.funding, FRAPO.hasGrantNumber), built.kinds) == (awards, [])
    assert all(values(built.graph, grant, SCHEMA.funder) for grant in built.graph.objects(doi(), SCHEMA.funding))


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("add,award,,Kite Trust: K-1", "needless-correction"),
        ("add,funder,,kite trust", "needless-correction"),
        ("add,author,,Ann Tester", "needless-correction"),
        ("set,name,A. Tester,Ann Tester", "needless-correction"),
        ("remove,funder,,Sky Council", "unmatched-correction"),
        ("remove,award,,K-9", "unmatched-correction"),
        ("remove,editor,Ann Tester,", "unmatched-correction"),
    ],
)
def test_a_row_that_changes_nothing_is_reported(correct, row, kind):
    assert correct(row.replace(",", ",10.5555/a,", 1) + ",\n", FUNDED | {"author": [ANN]}).kinds == [kind]


@pytest.mark.parametrize(
    ("row", "is_free", "status"),
    [("set,Green", ["true"], ["green"]), ("set,no", ["false"], ["closed"]), ("clear,", [], [])],
)
def test_open_access_is_corrected(correct, row, is_free, status):
    record = openalex(doi="10.5555/a", open_access={"is_oa": True, "oa_status": "gold"})
    graph = correct(row.replace(",", ",10.5555/a,open-access,,") + ",\n", record).graph
    assert [values(graph, doi(), p) for p in (SCHEMA.isAccessibleForFree, BG.openAccessStatus)] == [is_free, status]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("add,10.5555/a,title,,x", "title is set or cleared"),
        ("set,10.5555/a,author,Ann,Bo", "set the field name"),
        ("add,10.5555/a,author,,Ann Tester; Bo Sample", "give each person a row"),
        ("clear,10.5555/a,name,Ann Tester,", "hide the person"),
        ("set,10.5555/a,open-access,,maybe", "open-access is yes, no"),
        ("hide,,,,", "needs one person"),
        ("hide,,,,0000-0002-1825-0098", "checksum"),
    ],
)
def test_a_row_that_makes_no_sense_stops_the_build(correct, row, message):
    with pytest.raises(bibgraph.InputError, match=rf"corrections\.csv:2: .*{message}"):
        correct(row + ",\n", crossref())


@pytest.mark.parametrize("row", ["funder,,Wellcome Trust; ERC", "award,,ERC: 123; 456"])
def test_a_list_of_funders_or_awards_in_one_row_is_refused(correct, row):
    with pytest.raises(bibgraph.InputError, match=r"is more than one .*; give each a row"):
        correct(f"add,10.5555/a,{row},\n", crossref())
