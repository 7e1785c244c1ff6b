import pytest

import bibgraph
from tests.support import SCHEMA, contributors, crossref, doi, names, openalex, run, snapshot, values, write_lines

ORCID, OTHER_ORCID = "0000-0002-1825-0097", "0000-0001-5109-3700"
ANN = {"given": "Annika", "family": "Prüfling", "ORCID": ORCID, "affiliation": [{"name": "Secret Lab"}]}
BO, CY = {"given": "Bo", "family": "Sample"}, {"given": "Cy", "family": "Probe"}
PROFILE = {"id": "A77", "display_name": "Annika Prüfling", "orcid": ORCID}
REFERENCES = [
    {"key": "Prüfling2020", "unstructured": "Prüfling, A. B., and Sample, B. Kites. 2020."},
    {"key": "2", "unstructured": "A. Prufling, Strings"},
    {"key": "3", "unstructured": "Prüfling AB, Sample B. Tails"},
    {"key": "4", "author": "Prüfling", "DOI": "10.5555/a"},
]
RECORDS = [
    crossref("a", author=[BO, ANN, CY], editor=[ANN]),
    openalex(1, doi="10.5555/a", authorships=[{"raw_author_name": "Annika Prüfling", "author": PROFILE}]),
    crossref("b", author=[{"given": "Annika", "family": "Prufling", "ORCID": "0000-0002-1825-0098"}]),
    crossref("c", author=[{"given": "A.", "family": "Prüfling"}, BO]),
    crossref("d", title=["In honour of Annika Prüfling"], author=[BO], reference=REFERENCES),
    {"creator": "Annika Prüfling"},
]
TRACES = ("prüfling", "prufling", "annika", "0000-0002-1825-009", "secret lab", "openalex.org/a77", "new place")


@pytest.mark.parametrize("person", ["Annika Prüfling,", '"Prüfling, Annika",', f",https://orcid.org/{ORCID}"])
@pytest.mark.lengthy
def test_no_file_of_the_publication_or_its_site_has_the_name_ids_or_affiliation(correct, tmp_path, person):
    rows = f"hide,,,{person},\nset,10.5555/a,affiliation,Annika Prüfling,New Place,\n"
    built = correct(rows + f"set,10.5555/gone,orcid,Annika Prüfling,{ORCID},\n", *RECORDS)
    assert run("site", "-d", built.folder, "-o", tmp_path / "site").returncode == 0
    files = snapshot(built.folder) | {f"site/{name}": data for name, data in snapshot(tmp_path / "site").items()}
    texts = {name: f"{name} {data.decode(errors='ignore')}".lower() for name, data in files.items()}
    assert [(name, trace) for name, text in texts.items() for trace in TRACES if trace in text] == []
    assert built.result.works == 4 and "person-name" not in built.kinds


def test_the_others_keep_their_positions(correct):
    graph = correct("hide,,,Annika Prüfling,,\n", *RECORDS).graph
    listed = [values(graph, node, SCHEMA.name) for node in contributors(graph, doi())]
    assert listed == [["Bo Sample"], [], ["Cy Probe"]]
    assert "[name withheld], and Sample, B. Kites. 2020." in graph.serialize()


def test_someone_who_is_hidden_by_initials_alone_is_reported(correct):
    built = correct("hide,,,Annika Prüfling,,\n", *RECORDS)
    assert [p["work"] for p in built.problems if p["kind"] == "hidden-by-initials"] == ["10.5555/c"]


def test_namesakes_and_relatives_stay(correct):
    others = [
        ANN | {"ORCID": OTHER_ORCID},
        {"given": "Anton", "family": "Prüfling"},
        {"given": "B.", "family": "Prüfling"},
    ]
    graph = correct(f"hide,,,,{ORCID},\n", crossref("a", author=[ANN]), crossref("b", author=others)).graph
    assert names(graph, doi("b")) == ["Annika Prüfling", "Anton Prüfling", "B. Prüfling"]


def test_a_name_that_two_orcids_have_is_refused(correct):
    with pytest.raises(bibgraph.InputError, match="2 people have this name"):
        correct("hide,,,Annika Prüfling,,\n", crossref(author=[ANN, ANN | {"ORCID": OTHER_ORCID}]))


def test_a_row_with_a_work_hides_the_person_there_alone(correct):
    graph = correct("hide,10.5555/a,,Bo Sample,,\n", *(crossref(suffix, author=[BO]) for suffix in "ab")).graph
    assert [values(graph, doi(suffix), SCHEMA.author, SCHEMA.name) for suffix in "ab"] == [[], ["Bo Sample"]]


def test_a_name_that_no_record_has_is_reported_without_the_name_and_stops_a_strict_build(correct):
    built = correct("hide,,,Annika Prüfling,,\n", crossref(author=[BO]))
    assert built.kinds == ["unmatched-correction"] and "Annika" not in str(built.problems)
    with pytest.raises(bibgraph.InputError, match="nothing to hide"):
        correct("hide,,,Annika Prüfling,,\n", crossref(author=[BO]), strict=True)


def test_a_name_among_other_words_is_hidden(correct, tmp_path):
    typed = ["Ada Tester PhD", "Ada Tester (Biology)", "Ada Tester/Bo Li", "Tester Ada, Li Bo", "Ada Tester Lab; Cy Li"]
    (tmp_path / "a.csv").write_text("Title,Authors\n" + "".join(f'Kite {n},"{t}"\n' for n, t in enumerate(typed)))
    built = correct("hide,,,Ada Tester,,\n", tmp_path / "a.csv")
    assert [name for name, data in snapshot(built.folder).items() if b"Tester" in data] == []
    assert built.kinds.count("hidden-in-longer-name") == 2 and '"Bo Li"' in built.graph.serialize()


def test_a_name_that_only_begins_alike_stays(correct):
    built = correct('hide,,,"Li, Bo",,\n', crossref(author=[{"given": "Libo", "family": "Wang"}]))
    assert names(built.graph, doi()) == ["Libo Wang"]


@pytest.mark.parametrize("end", ["annika-prufling", "Annika%20Pr%C3%BCfling", "annika.pruefling", ORCID])
def test_a_link_in_an_own_field_that_names_the_person_is_left_out(correct, tmp_path, end):
    (tmp_path / "map").mkdir()
    (tmp_path / "map/fields.toml").write_text('[profile]\nproperty = "https://x.example/p"\nkind = "iri"\nmany = true')
    (tmp_path / "a.csv").write_text(f"Title,Profile\nKites,https://x.example/{end}; https://x.example/bo\n")
    built = correct(f"hide,,,Annika Prüfling,{ORCID},\n", tmp_path / "a.csv", mapping=tmp_path / "map")
    assert [str(o) for _, p, o in built.graph if str(p) == "https://x.example/p"] == ["https://x.example/bo"]


def test_the_warning_names_the_work_by_its_key_when_its_first_author_is_hidden_too(correct, tmp_path):
    (tmp_path / "a.csv").write_text('Title,Authors\nKites,"Sample, B.; Tester, A."\n')
    built = correct("hide,,,Bo Sample,,\nhide,,,Ada Tester,,\n", tmp_path / "a.csv")
    [key] = {p["work"].removeprefix("key:") for p in built.problems if p["kind"] == "hidden-by-initials"}
    assert key in (built.folder / "works.ttl").read_text()


def test_no_address_of_a_licence_award_subject_or_relation_keeps_the_name(correct):
    own, other = "https://x.example/ada-tester", "https://x.example/bo-sample"
    record = {
        "doi": "10.5555/a",
        "titles": [{"title": "Kites"}],
        "creators": [{"name": "Tester, Ada"}],
        "rightsList": [{"rightsUri": "https://ada-tester.mit-license.org/"}, {"rightsUri": f"{other}/licence"}],
        "fundingReferences": [
            {"funderName": "Kite Fund", "funderIdentifier": own, "awardNumber": "K-1", "awardUri": f"{own}/grant"},
            {"funderName": "Tail Fund", "awardUri": "https://x.example/?fellow=Ada+Tester"},
        ],
        "subjects": [{"subject": "Kites", "valueUri": f"{own}/kites"}],
        "relatedIdentifiers": [{"relationType": "IsSupplementTo", "relatedIdentifier": url} for url in (own, other)],
    }
    built = correct("hide,,,Ada Tester,,\n", record)
    assert [name for name, data in snapshot(built.folder).items() if b"tester" in data.lower()] == []
    text = (built.folder / "works.ttl").read_text()
    assert all(kept in text for kept in (f"<{other}>", f"<{other}/licence>", '"K-1"', '"Tail Fund"'))
    assert built.result.violations == 0


@pytest.mark.parametrize(
    ("given", "published"),
    [
        ("Correspondence to A. Prüfling", "Correspondence to [name withheld]"),
        ("Award to PRUEFLING A.B. in 2020", "Award to [name withheld] in 2020"),
        ("The Prüfling Lab, with Dr Prüfling", "The [name withheld] Lab, with Dr [name withheld]"),
        ("Annika B. Prüfling and Z. Prüfling", "[name withheld] and Z. Prüfling"),
        ("Prüfling University", "Prüfling University"),
    ],
)
def test_in_their_own_work_the_family_name_goes_from_every_text(correct, given, published):
    coauthor, funder = BO | {"affiliation": [{"name": given}]}, {"name": "Kite Fund", "award": [given]}
    built = correct("hide,,,Annika Prüfling,,\n", crossref(title=[given], author=[ANN, coauthor], funder=[funder]))
    assert values(built.graph, doi(), SCHEMA.name) == [published]
    assert given == published or given not in (built.folder / "works.ttl").read_text()


def test_in_other_works_a_word_that_is_also_the_family_name_stays(correct):
    titles = {"a": "A Green Roof", "b": "Thanks to A. Green", "c": "纪念张小试教授", "d": "О работах Анна Петрова"}
    rows = "hide,,,Ada Green,,\nhide,,,张小试,,\nhide,,,Анна Петрова,,\n"
    graph = correct(rows, *(crossref(suffix, title=[title]) for suffix, title in titles.items())).graph
    assert [values(graph, doi(suffix), SCHEMA.name)[0].replace("[name withheld]", "_") for suffix in titles] == [
        "A Green Roof",
        "Thanks to _",
        "纪念_教授",
        "О работах _",
    ]


def test_a_row_with_a_work_and_only_an_orcid_takes_the_name_out_of_its_text(correct):
    graph = correct(f"hide,10.5555/a,,,{ORCID},\n", crossref(title=["By Annika Prüfling"], author=[ANN])).graph
    assert values(graph, doi(), SCHEMA.name) == ["By [name withheld]"]


@pytest.mark.parametrize("name", ["Annika Prüfling", "prufling_annika", "AnnikaPrufling24", "pruefling", "prufling/cv"])
def test_a_file_that_is_named_after_them_is_not_named_in_the_publication(tmp_path, name):
    records = tmp_path / "records"
    (records / name).parent.mkdir(parents=True, exist_ok=True)
    for file in (name, "others"):
        write_lines(records / f"{file}.jsonl", [crossref(file[0], author=[BO | {"ORCID": "bad"}])])
    (records / f"{name}.pdf").write_bytes(b"%PDF-1.4")
    (tmp_path / "rows.csv").write_text("action,work,field,author,value\nhide,,,Annika Prüfling,\n", encoding="utf-8")
    result = bibgraph.build([records], tmp_path / "output", corrections=tmp_path / "rows.csv")
    assert [file for file, data in snapshot(result.output).items() if b"fling" in data.lower()] == []
    files = {problem.file.partition("records/")[2] for problem in result.problems()}
    assert files >= {"others.jsonl", "[name withheld]/cv.jsonl" if "/" in name else "[name withheld].jsonl"}
    assert len(result.skipped) == 1


@pytest.mark.parametrize(
    ("hidden", "given", "family"),
    [
        ("Walid Abd El Probe", "W. A.", "El Probe"),
        ("Walid El Probe", "W. E.", "Probe"),
        ("Walid El Probe", "W.", "El-Probe"),
    ],
)
def test_a_family_name_that_a_publisher_split_wrongly_is_hidden(correct, hidden, given, family):
    records = [crossref("a", author=[{"name": hidden}]), crossref("b", author=[{"given": given, "family": family}, BO])]
    graph = correct(f"hide,,,{hidden},,\n", *records).graph
    assert [values(graph, node, SCHEMA.name) for node in contributors(graph, doi("b"))] == [[], ["Bo Sample"]]
