"""A library's own fields, from fields.toml to the page."""

import json

import pytest
from rdflib import XSD, Graph, Literal, Namespace, URIRef

import bibgraph
from bibgraph.reports.run import write_report
from bibgraph.system.progress import no_progress
from tests.addresses.weeks import Weeks
from tests.support import SCHEMA, crossref, doi, openalex, run, values

OWN = Namespace("https://data.example.edu/terms#")
FIELDS = {
    "department": ("Department", "term", "true"),
    "internal-id": ("Our id", "text", "false"),
    "reviewed": ("Peer reviewed", "boolean", "false"),
    "points": ("Points", "integer", "false"),
    "embargo": ("Embargo ends", "date", "false"),
    "copy": ("Repository copy", "iri", "false"),
}
HEADINGS = "DOI,Title,Department,our ID,Peer Reviewed,points,Embargo ends,Repository copy\n"
ROW = '10.5555/a,Kites,"Physics; Kite ""Lab""",007,Yes,"1,200",25/03/2027,urn:nbn:se:x-1\n'


@pytest.fixture
def mapping(tmp_path):
    (folder := tmp_path / "mapping").mkdir()
    (folder / "fields.toml").write_text(
        "".join(
            f'[{name}]\nlabel = "{label}"\nproperty = "{OWN}{name}"\nkind = "{kind}"\nmany = {many}\n'
            for name, (label, kind, many) in FIELDS.items()
        )
    )
    return folder


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def departments(built, work=None):
    return values(built.graph, work or doi(), OWN.department, SCHEMA.name)


def test_each_kind_is_read_from_its_column(publish, mapping, file):
    built = publish(file("list.csv", HEADINGS + ROW), mapping=mapping)
    assert departments(built) == ['Kite "Lab"', "Physics"]
    assert [built.graph.value(doi(), OWN[name]) for name in list(FIELDS)[1:]] == [
        Literal("007"),
        Literal(True),
        Literal(1200),
        Literal("2027-03-25", datatype=XSD.date),
        URIRef("urn:nbn:se:x-1"),
    ]
    assert built.report["not_mapped"] == {} and bibgraph.validate(built.folder).ok


def test_a_value_that_is_not_of_its_kind_is_left_out_with_a_warning(publish, mapping, file):
    built = publish(
        file("list.csv", HEADINGS + "10.5555/a,Kites,#REF!,,maybe,1.5,soon,javascript:x\n"), mapping=mapping
    )
    assert {"cell-error", "bad-flag", "bad-number", "bad-date", "bad-url"} <= set(built.kinds)
    assert [predicate for predicate in built.graph.predicates() if predicate.startswith(OWN)] == []


def test_aliases_and_tagged_files_lead_to_a_field(publish, mapping, file):
    (mapping / "columns.toml").write_text('[columns]\nAvdelning = "department"')
    (mapping / "tags.toml").write_text('[ris]\nU1 = "department"')
    built = publish(
        file("list.csv", "DOI,Title,Avdelning\n10.5555/a,Kites,Fysik\n"),
        file("list.ris", "TY  - JOUR\nTI  - Kites\nDO  - 10.5555/a\nU1  - Wind\nU1  - Rain\nER  - \n"),
        file("list.bib", "@article{a, title = {Kites}, doi = {10.5555/a}, department = {Toys \\& Games}}"),
        {"id": "a", "type": "book", "title": "Kites", "DOI": "10.5555/a", "custom": {"department": ["Art"]}},
        mapping=mapping,
    )
    assert departments(built) == ["Art", "Fysik", "Rain", "Toys & Games", "Wind"]


def test_rows_of_one_work_merge_and_a_disagreement_is_named(publish, mapping, file):
    rows = "10.5555/a,Work a,Physics,1\n10.5555/a,Work a,Music,2\n"
    built = publish(crossref(), file("list.csv", "DOI,Title,Department,Our id\n" + rows), mapping=mapping)
    assert departments(built) == ["Music", "Physics"] and len(values(built.graph, doi(), OWN["internal-id"])) == 1
    assert "internal-id" in [problem["field"] for problem in built.problems]


@pytest.mark.lengthy
def test_no_iri_changes_even_where_a_label_is_also_a_built_in_heading(publish, mapping, file):
    with (mapping / "fields.toml").open("a") as declarations:
        declarations.write(f'[shelf]\nlabel = "Volume"\nproperty = "{OWN}shelf"\n')
    sheet = file(
        "list.csv", "Title,Authors,Volume,Department\nKites,,3,Physics\n,Ada Tester,,Music\n,Ada Tester,,Art\n"
    )
    plain, own = publish(sheet), publish(sheet, mapping=mapping)
    works = set(own.graph.subjects(SCHEMA.mainEntityOfPage))
    assert works == set(plain.graph.subjects(SCHEMA.mainEntityOfPage))
    assert sorted(departments(own, work) for work in works) == [["Art", "Music"], ["Physics"]]


def test_corrections_set_add_remove_and_clear_and_diff_lists_them(publish, mapping, file):
    sheet = file("list.csv", HEADINGS + ROW)
    rows = "set,10.5555/a,Peer reviewed,no\nadd,10.5555/a,department,Music\nremove,10.5555/a,department,physics\n"
    corrections = file("corrections.csv", "action,work,field,value\n" + rows + "clear,10.5555/a,points,\n")
    old, new = publish(sheet, mapping=mapping), publish(sheet, mapping=mapping, corrections=corrections)
    (changed,) = json.loads(run("diff", old.folder, new.folder, "-f", "json").stdout)["changed"]
    assert {found["field"]: (found["before"], found["after"]) for found in changed["fields"]} == {
        "department": (["Physics", 'Kite "Lab"'], ['Kite "Lab"', "Music"]),
        "reviewed": (["true"], ["false"]),
        "points": (["1200"], []),
    }


def test_a_correction_that_is_not_of_the_kind_stops_the_build(publish, mapping, file):
    corrections = file("corrections.csv", "action,work,field,value\nset,10.5555/a,points,many\n")
    with pytest.raises(bibgraph.InputError, match=r"corrections\.csv:2: many is not a whole number"):
        publish(crossref(), mapping=mapping, corrections=corrections)


def test_the_shapes_check_each_field(publish, mapping, file):
    built = publish(file("list.csv", HEADINGS + ROW), mapping=mapping)
    works = built.folder / "works.ttl"
    works.write_text(works.read_text().replace("points> 1200", 'points> "lots"'))
    assert [p.kind for p in bibgraph.validate(built.folder).problems if p.severity == "violation"] == ["field-points"]


@pytest.mark.process
def test_the_page_shows_each_field_and_a_term_has_a_page_with_its_works(publish, mapping, file, tmp_path):
    (mapping / "properties.toml").write_text('[work]\nedition = ["dcterms:hasVersion2"]')
    built = publish(file("list.csv", "Edition," + HEADINGS + "Second," + ROW), mapping=mapping)
    assert run("site", "-d", built.folder, "-o", tmp_path / "site").returncode == 0
    page = (tmp_path / "site/work/10.5555/a/index.html").read_text()
    for label, shown in (("Our id", "007"), ("Peer reviewed", "Yes"), ("Edition", "Second")):
        assert f'<dt>{label}</dt><dd dir="auto">{shown}</dd>' in page
    path = str(built.graph.value(None, SCHEMA.name, Literal("Physics"))).split("org/", 1)[1].removesuffix("#id")
    assert path.startswith("term/department/") and f'{path}">Physics</a>' in page
    assert ">Kites</a>" in (tmp_path / "site" / path / "index.html").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[unit]\nlabel = "Unit"', r"\[unit\]: it needs a property"),
        ('[unit]\nproperty = "https://x.example/u"\nkind = "string"', "the kind is one of text, term"),
        ('[unit]\nproperty = "https://x.example/u"\nlable = "Unit"', "did you mean label"),
        ('[unit]\nproperty = "https://x.example/u"\nmany = "yes"', "many is true or false"),
        ('[unit]\nproperty = "https://x.example/u> <y"', "not a plain web address"),
        ('[unit]\nproperty = "local:unit"', r"fields.toml: \[unit\]: local is not in \[prefixes\]"),
        ('[unit]\nproperty = "unit"', "not a prefixed name"),
        ('[unit]\nproperty = "https://schema.org/name"', "already carries title"),
        ('["Our unit"]\nproperty = "https://x.example/u"', "small letters"),
        ('[year]\nproperty = "https://x.example/u"', "has a field of this name"),
        ('unit = "https://x.example/u"', "each field is a table"),
    ],
)
def test_a_bad_declaration_is_named(publish, mapping, text, message):
    (mapping / "fields.toml").write_text(text)
    with pytest.raises(bibgraph.InputError, match=message):
        publish(crossref(), mapping=mapping)


def test_a_member_of_an_apis_record_leads_to_a_field(publish, mapping):
    (mapping / "tags.toml").write_text('[crossref]\naccepted = "embargo"\n[openalex]\n"apc_paid.value_usd" = "points"')
    records = crossref(accepted={"date-parts": [[2020, 5]]}), openalex(doi="10.5555/a", apc_paid={"value_usd": 900})
    built = publish(*records, mapping=mapping)
    assert (values(built.graph, doi(), OWN.embargo), values(built.graph, doi(), OWN.points)) == (["2020-05"], ["900"])
    assert built.report["not_mapped"] == {}


@pytest.mark.parametrize(("yes", "no"), [("x", "nein"), ("WAHR", "FAUX"), ("Sí", "non")])
def test_a_flag_is_read_in_the_sheets_language(publish, mapping, file, yes, no):
    graph = publish(file("list.csv", f"DOI,Peer reviewed\n10.5555/a,{yes}\n10.5555/b,{no}\n"), mapping=mapping).graph
    assert [values(graph, doi(work), OWN.reviewed) for work in "ab"] == [["true"], ["false"]]


def test_an_id_that_lost_digits_is_left_out_with_a_warning(publish, mapping, file):
    built = publish(file("list.csv", "DOI;Our id\n10.5555/a;1,23457E+11\n"), mapping=mapping)
    assert "damaged-number" in built.kinds and values(built.graph, doi(), OWN["internal-id"]) == []


def test_a_row_whose_doi_no_record_has_gets_one_warning(publish, mapping, file):
    sheet = file("list.csv", "DOI,Department\n10.5555/a,Physics\n10.5555/typo,Physics\n")
    assert publish(crossref(), sheet, mapping=mapping).kinds == ["unmatched-identifier"]


@pytest.mark.parametrize(
    ("first", "second", "is_renamed"),
    [("Geology; Physics", "Geology", True), ("Geology; Physics", "Oceans", False), ("Physics", "Physics", False)],
)
@pytest.mark.lengthy
def test_a_term_that_is_renamed_on_all_its_works_has_a_successor(tmp_path, mapping, file, first, second, is_renamed):
    weeks = Weeks(tmp_path)
    for a, b in (("Earth; Physics", "Earth"), (first, second)):
        sheet = file("list.csv", f"DOI,Title,Department\n10.5555/a,Kites,{a}\n10.5555/b,Pots,{b}\n")
        bibgraph.build([sheet], weeks.output, mapping=mapping, jobs=1)
    geology = Graph().parse(weeks.output / "works.ttl").value(None, SCHEMA.name, Literal("Geology"))
    assert list(weeks.moved().values()) == [str(geology) if is_renamed else None]


@pytest.mark.lengthy
def test_a_report_has_labels_yes_and_no_and_linked_institutions_only(publish, mapping, file, tmp_path):
    brown = {"name": "Brown University", "id": [{"id": "https://ror.org/05gq02987", "id-type": "ROR"}]}
    record = crossref(author=[{"family": "Tester", "affiliation": [brown, {"name": "Home Office"}]}])
    other = crossref("b", author=[{"family": "Other", "affiliation": [{"name": "Elsewhere"}]}])
    sheet = file("list.csv", "DOI,Department,Peer reviewed\n10.5555/a,Physics,yes\n")
    built = publish(record, other, sheet, mapping=mapping)
    write_report(built.folder, {"department": "Physics", "reviewed": "true"}, tmp_path / "r.html", [], no_progress)
    page = (tmp_path / "r.html").read_text()
    assert "<title>Department: Physics, Peer reviewed: yes," in page and ">Yes<" in page and ">true<" not in page
    assert "Brown University" in page and "Home Office" not in page and "an organisation: 1 of 2." in page
