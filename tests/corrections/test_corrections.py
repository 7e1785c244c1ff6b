import pytest
from rdflib import PROV, RDF, URIRef

import bibgraph
from tests.support import BASE, BG, FABIO, PRISM, ROOT, SCHEMA, contributors, crossref, doi, openalex, values

ANN, BO = {"given": "Ann", "family": "Müller"}, {"given": "Bo", "family": "Sample"}
ORCID = "https://orcid.org/0000-0002-1825-0097"


@pytest.mark.parametrize(
    ("field", "value", "path", "expected"),
    [
        ("title", "'=Better", [SCHEMA.name], "=Better"),
        ("date", "2020-05", [SCHEMA.datePublished], "2020-05"),
        ("date", "6 May 2020", [SCHEMA.datePublished], "2020-05-06"),
        ("language", "German", [SCHEMA.inLanguage], "de"),
        ("pages", "3-9", [PRISM.endingPage], "9"),
        ("venue", "Example Journal", [BG.venue, SCHEMA.name], "Example Journal"),
        (
            "licence",
            "http://creativecommons.org/licenses/by/4.0",
            [SCHEMA.license],
            "https://creativecommons.org/licenses/by/4.0/",
        ),
        ("retracted", "yes", [SCHEMA.creativeWorkStatus], "Retracted"),
    ],
)
def test_a_field_is_set(correct, field, value, path, expected):
    built = correct(f"set,https://doi.org/10.5555/A,{field},,{value},\n", crossref())
    assert (values(built.graph, doi(), *path), built.kinds) == ([expected], [])


def test_provenance_shows_the_correction_but_not_its_note(correct):
    built = correct("set,10.5555/a,type,,report,ask the office\nclear,10.5555/a,volume,,,\n", crossref(volume="1"))
    records = built.graph.subjects(PROV.wasAttributedTo, URIRef(BASE + "#source-corrections"))
    assert sorted(str(built.graph.value(record, SCHEMA.description)) for record in records) == [
        "clear volume",
        "set type: report",
    ]
    assert (doi(), RDF.type, FABIO.ReportDocument) in built.graph and values(built.graph, doi(), PRISM.volume) == []
    assert "office" not in built.graph.serialize() and built.result.read == 1


@pytest.mark.parametrize("authors", [[ANN, BO], [BO, ANN]])
def test_an_authors_row_follows_the_name_and_not_the_position(correct, authors):
    rows = f'set,10.5555/a,orcid,"Muller, Ann",{ORCID},\nset,10.5555/a,affiliation,Ann Müller,Example Lab (https://ror.org/02twcfp32),\n'
    graph = correct(rows + "set,10.5555/a,affiliation,Ann Müller,Home Office,\n", crossref(author=authors)).graph
    ann = contributors(graph, doi())[authors.index(ANN)]
    assert list(graph.subjects(SCHEMA.sameAs, URIRef(ORCID))) == [ann]
    assert values(graph, ann, SCHEMA.affiliation, SCHEMA.name) == ["Example Lab", "Home Office"]


@pytest.mark.parametrize(
    ("authors", "named", "lands"),
    [
        ([BO, ANN | {"given": "Alex"}], "Ann Müller", False),
        ([ANN, ANN], "Ann Müller", False),
        ([ANN, ANN], "Ann Müller #2", True),
    ],
)
def test_an_authors_row_never_lands_on_someone_else(correct, authors, named, lands):
    built = correct(f"set,10.5555/a,orcid,{named},{ORCID},\n", crossref(author=authors))
    assert [str(node)[-8:] for node in built.graph.subjects(SCHEMA.sameAs)] == ["author-2"] * lands
    assert built.kinds == ["unmatched-correction"] * (not lands)


@pytest.mark.parametrize(("value", "issns"), [("Right Journal", []), ("Right Journal (1476-4687)", ["1476-4687"])])
def test_a_new_venue_takes_the_work_out_of_the_old_one(correct, value, issns):
    records = [crossref(suffix, container_title=["Wrong Journal"], ISSN=["0028-0836"]) for suffix in "abc"]
    graph = correct(f"set,10.5555/a,venue,,{value},\n", *records).graph
    assert (values(graph, doi(), BG.venue, SCHEMA.name), values(graph, doi(), BG.venue, SCHEMA.issn)) == (
        ["Right Journal"],
        issns,
    )
    assert values(graph, doi("b"), BG.venue, SCHEMA.alternateName) == []


def test_a_book_that_becomes_an_article_is_no_longer_a_venue(correct):
    graph = correct("set,10.5555/a,type,,journal-article,\n", crossref(type="book", ISBN=["9780306406157"])).graph
    assert values(graph, doi(), SCHEMA.sameAs) == []


def test_an_author_who_is_also_the_editor_is_corrected_in_both_roles(correct):
    graph = correct(f"set,10.5555/a,orcid,Ann Müller,{ORCID},\n", crossref(author=[ANN], editor=[ANN])).graph
    assert (
        values(graph, doi(), SCHEMA.author, SCHEMA.sameAs)
        == values(graph, doi(), SCHEMA.editor, SCHEMA.sameAs)
        == [ORCID]
    )


def test_a_new_name_for_the_same_ror_id_is_needed(correct):
    place = {"name": "Old name", "id": [{"id": "02twcfp32", "id-type": "ROR"}]}
    built = correct(
        "set,10.5555/a,affiliation,Ann Müller,New name (ror.org/02twcfp32),\n",
        crossref(author=[ANN | {"affiliation": [place]}]),
    )
    assert (values(built.graph, doi(), SCHEMA.author, BG.affiliationText), built.kinds) == (["New name"], [])


def test_rows_that_disagree_are_found_however_they_name_the_work(correct):
    with pytest.raises(bibgraph.InputError, match="another value"):
        correct("set,10.5555/a,title,,x,\nset,W1,title,,y,\n", openalex(1, doi="10.5555/a"))


def test_an_excluded_work_is_counted_and_leaves_no_trace(correct):
    built = correct(
        "exclude,W1,,,,not ours\n", crossref("a", publisher="Gone Press"), openalex(1, doi="10.5555/a"), crossref("b")
    )
    assert built.report["records"] == {"read": 3, "merged": 0, "rejected": 0, "excluded": 2}
    assert (doi(), None, None) not in built.graph and "Gone Press" not in built.graph.serialize()


def test_two_records_are_declared_one_work(correct):
    rows = "merge,10.5555/b,,,10.5555/a,\nmerge,W1,,,10.5555/b,\nset,10.5555/a,volume,,7,\n"
    built = correct(rows, crossref("a", language="de"), crossref("b"), openalex(1))
    assert (built.result.works, built.result.merged, built.kinds) == (1, 2, [])
    assert [values(built.graph, doi("b"), p) for p in (PRISM.doi, SCHEMA.name, SCHEMA.inLanguage, PRISM.volume)] == [
        ["10.5555/b"],
        ["Work b"],
        ["de"],
        ["7"],
    ]
    assert values(built.graph, doi("b"), SCHEMA.sameAs) == [str(doi("a")), "https://openalex.org/W1"]


def test_a_work_without_an_id_is_named_by_its_iri(publish, correct):
    (work,) = publish(crossref(DOI=None)).graph.subjects(RDF.type, BG.Publication)
    assert values(correct(f"set,{work},title,,Better,\n", crossref(DOI=None)).graph, work, SCHEMA.name) == ["Better"]


def test_rows_that_match_nothing_or_are_needless_are_reported(correct):
    rows = "exclude,10.5555/gone,,,,\nset,10.5555/a,title,,Work a,\nmerge,10.5555/a,,,W1,\n"
    built = correct(rows, crossref(), openalex(1, doi="10.5555/a"))
    assert sorted((p["file"], p["line"], p["kind"]) for p in built.problems) == [
        ("corrections.csv", "2", "unmatched-correction"),
        ("corrections.csv", "3", "needless-correction"),
        ("corrections.csv", "4", "needless-correction"),
    ]
    assert built.result.ok and "corrections" not in built.report["sources"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_as_a_spreadsheet_saves_it(correct, encoding):
    built = correct(
        ";;;\r\nGröße;Title;10.5555/a;SET\r\n",
        crossref(),
        headings="sep=;\r\nValue; Field;Work;Action\r\n",
        encoding=encoding,
    )
    assert values(built.graph, doi(), SCHEMA.name) == ["Größe"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("exclud,10.5555/a,,,,", "the action is"),
        ("set,10.5555/a,titel,,x,", "did you mean title"),
        ("set,10.5555/a,date,,03/04/2021,", "not a date like"),
        ("set,10.5555/a,orcid,Ann,0000-0002-1825-0098,", "checksum"),
        ("add,10.5555/a,funder,,05gq02978,", "the ROR id 05gq02978 fails its checksum"),
        ("add,10.5555/a,affiliation,Ann,Lab (ror.org/05gq02978),", "the ROR id 05gq02978 fails its checksum"),
        ("set,10.5555/a,orcid,,0000-0002-1825-0097,", "name the author"),
        ("set,10.5555/a,title,,,", "the action is clear"),
        ("set,Kites,title,,x,", "names no work"),
        ("set,10.5555/a,title,,Kites, strings, tails", "more cells"),
        ("set,10.5555/a,title,,x,\nset,10.5555/A,title,,y,", "another value"),
    ],
)
def test_a_row_that_makes_no_sense_stops_the_build(correct, row, message):
    with pytest.raises(bibgraph.InputError, match=rf"corrections\.csv:\d: .*{message}"):
        correct(row + "\n", crossref())


@pytest.mark.parametrize("week", ["week1.csv", "week2.csv"])
@pytest.mark.lengthy
def test_rows_that_name_a_key_still_apply_once_the_work_has_a_doi(publish, week):
    cases = ROOT / "tests/cases/weekly"
    built = publish(cases / week, corrections=cases / "corrections.csv", base="https://d.example/", strict=True)
    assert "Excluded one" not in built.graph.serialize() and built.result.excluded == 1
    (retracted,) = built.graph.subjects(SCHEMA.creativeWorkStatus)
    assert values(built.graph, retracted, SCHEMA.name) == ["Corrected one"]


def test_a_row_that_names_the_iri_of_a_pubmed_work_still_applies_once_it_has_a_doi(publish, correct):
    record = {"id": "a", "type": "book", "title": "Kites", "PMID": "5"}
    (work,) = publish(record).graph.subjects(RDF.type, BG.Publication)
    graph = correct(f"set,{work},volume,,7,\n", record | {"title": "Other", "DOI": "10.5555/a"}).graph
    assert values(graph, doi(), PRISM.volume) == ["7"]


def test_a_key_that_two_works_could_have_had_names_neither(publish, correct):
    (work,) = publish(crossref(DOI=None)).graph.subjects(RDF.type, BG.Publication)
    records = crossref(), crossref("b", title=["Work a"])
    built = correct(f"set,{work},volume,,7,\n", *records)
    assert (built.result.works, built.kinds) == (2, ["unmatched-correction"])
    with pytest.raises(bibgraph.InputError, match="nothing was published"):
        correct(f"exclude,{work},,,,\n", *records)


def test_an_exclusion_that_matches_nothing_stops_a_strict_build(correct):
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: nothing was published.*10\.5555/gone"):
        correct("exclude,10.5555/gone,,,,\n", crossref(), strict=True)
