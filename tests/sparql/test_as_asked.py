"""Ids, names and words as people type them, and the notes on what an answer leaves out."""

import json

import pytest

import bibgraph
from bibgraph.sparql.rewriting import refuse_idle_marker
from bibgraph.sparql.run import opened
from bibgraph.sparql.stored import load_queries
from tests.sparql.collection import ANN, author
from tests.sparql.linked import ask, numbers, rows
from tests.support import crossref, openalex, registered, write_lines

UNIVERSITY, MEDICINE, WARD, SYSTEM, CAMPUS, ABROAD, AGENCY, INSTITUTE = (
    f"https://ror.org/00000{n}000" for n in range(1, 9)
)
SHEET = """Title,DOI,Year,Authors,Author(s) ID,Researcher Ids
Work 5,10.5555/5,2020,"Probe, Cy",57204224562,
Work 6,10.5555/6,2020,"Sample, Di",,"Sample, Di/AAA-7679-2019"
"""


def funder(ror, *awards):
    return {"name": "As Deposited", "id": [{"id": ror, "id-type": "ROR"}], "award": awards}


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("as-asked")
    registry = [
        registered(UNIVERSITY, "Kite State University", "KSU", parent=SYSTEM),
        registered(MEDICINE, "Kite Medicine", kind="healthcare", related=UNIVERSITY),
        registered(WARD, "Kite Ward", parent=MEDICINE),
        registered(SYSTEM, "Kite System"),
        registered(CAMPUS, "Kite State College", parent=SYSTEM),
        registered(AGENCY, "Wind Agency", "WA"),
        registered(INSTITUTE, "Gust Institute", parent=AGENCY),
    ]
    (folder / "ror.json").write_text(json.dumps(registry))
    (folder / "own.csv").write_text(SHEET)
    places = {MEDICINE: "Kite Medicine", WARD: "Ward", SYSTEM: "System", CAMPUS: "Kite State College", ABROAD: "Abroad"}
    authors = [author("Ann Beth", "van Tester", ANN, "Kite State University", UNIVERSITY)]
    authors += [author("Bo", f"Other{n}", None, name, ror) for n, (ror, name) in enumerate(places.items())]
    authors.append({"name": "Kite Group", "affiliation": [{"name": "Group Office"}]})
    fund = {"id": "https://openalex.org/F4320306076", "display_name": "Fund", "ror": ABROAD}
    editor = author("Eve", "Editor", ANN, "Press Office", None)
    records = [
        crossref("1", author=authors, funder=[funder(AGENCY, "P30 MH062512"), funder(INSTITUTE)]),
        crossref("2", type="proceedings-article", funder=[funder(INSTITUTE, "5P30MH062512-10")]),
        crossref("3", funder=[{"name": "Trust", "DOI": "10.13039/100000001", "award": ["MH62512"]}]),
        crossref("7", editor=[editor], funder=[{"name": "Other", "award": ["R01 MH162512", "MH625121", "CA062512"]}]),
        openalex(4, doi="https://doi.org/10.5555/4", funders=[fund]),
    ]
    inputs = [write_lines(folder / "in.jsonl", records), folder / "own.csv"]
    return bibgraph.build(inputs, folder / "output", registry=folder / "ror.json", jobs=1).output


@pytest.fixture(scope="module")
def here(output):
    with opened(output) as found:
        yield found


def notes(collection, name="works", /, **values):
    return " | ".join(ask(collection, name, **values).notes)


@pytest.mark.parametrize(
    ("values", "works"),
    [
        ({"institution": "KSU"}, "1"),
        ({"funder": "Gust Institute"}, "12"),
        ({"funder": "F4320306076"}, "4"),
        ({"funder": "100000001"}, "3"),
        ({"person": "scopus:57204224562"}, "5"),
        ({"person": "AAA-7679-2019"}, "6"),
        ({"type": "Conference paper"}, "2"),
        ({"type": "inproceedings"}, "2"),
    ],
)
def test_a_registered_name_a_second_id_and_a_sources_word_are_understood(here, values, works):
    assert numbers(here, **values) == works


def test_second_ids_also_say_what_a_query_is_about(here):
    assert numbers(here, "funder-works", funder="F4320306076") == "4"
    assert numbers(here, "person-works", person="AAA-7679-2019") == "6"


@pytest.mark.parametrize("grant", ["MH62512", "MH 62512", "P30 MH062512", "5P30MH062512-10", "p30-mh-062512-01A1"])
def test_an_nih_grant_is_its_institute_and_serial_number(here, grant):
    assert numbers(here, "grant-works", grant=grant) == "123"


@pytest.mark.parametrize("name", ["works", "funder-works"])
def test_a_funder_keeps_its_count_and_a_note_has_that_of_its_units(here, name):
    assert numbers(here, name, funder="WA") == "1"
    assert "1 more work was funded by units" in notes(here, name, funder=AGENCY)
    assert "units" not in notes(here, name, funder=AGENCY, type="journal-article")


def test_parents_and_related_hospitals_are_no_partners(here):
    assert {row[0] for row in rows(here, "institution-partners", ror=UNIVERSITY)} == {CAMPUS, ABROAD}
    said = notes(here, "institution-partners", ror=UNIVERSITY)
    assert "in ROR: Kite Medicine; System" in said and said.endswith("its name: Kite State College")


def test_article_names_the_types_that_it_leaves_out(here):
    assert "leaves out journal-article, proceedings-article;" in notes(here, type="article")
    assert notes(here, type="article,journal-article,conference paper") == ""


def test_licence_has_two_spellings(here):
    assert numbers(here, "lacking", fact="license") == "1234567"


@pytest.mark.parametrize(
    "name",
    ["van Tester", "tester", "van Tester, A", "Tester, A.B.", "van Tester AB", "A. van Tester", "van Tester, Ann Beth"],
)
def test_a_family_name_is_found_alone_or_with_initials(here, name):
    assert numbers(here, "name-works", name=name) == "1"


@pytest.mark.parametrize("name", ["van Tester, B", "Ann van Testor", "van Tester, (A"])
def test_a_name_that_fits_nobody_gets_the_nearest(here, name):
    assert "the nearest: Ann Beth van Tester" in notes(here, "name-works", name=name)


def test_a_person_without_counts_is_told_so(here):
    assert "no source gives a citation count" in notes(here, "person-citations", person="AAA-7679-2019")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * {\n# narrow ?work\n?paper ?p ?o }",
        "SELECT * { ?work ?p ?o {\n# narrow ?work\n?paper ?p ?o } }",
        "SELECT * {\n# narrow ?work\n{ SELECT (COUNT(*) AS ?n) { ?work ?p ?o } } }",
        "# narrow ?work\nSELECT * { ?work ?p ?o }",
    ],
)
def test_a_marker_that_would_narrow_nothing_is_an_error(here, query):
    with pytest.raises(bibgraph.QueryError, match=r"`# narrow \?work` (would narrow nothing|must stand inside)"):
        ask(here, query, year=2020)


def test_the_build_counts_links_as_the_query_does(output, here):
    reported = json.loads((output / "report.json").read_text())["links"]
    counted = {row["kind"]: {"total": row["all"], "linked": row["linked"]} for row in ask(here, "linked").rows}
    assert counted == {kind: reported[kind] for kind in ("affiliations", "funders", "authors")}


def test_every_stored_marker_narrows():
    assert not any(refuse_idle_marker(name, query.text) for name, query in load_queries().items())
