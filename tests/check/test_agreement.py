"""build, validate and validate --whole-graph find the same, wherever the batches end."""

import pytest

import bibgraph
from bibgraph.check import validate_blocks
from bibgraph.pipeline import write_pass
from tests.support import ROOT, crossref, write_lines

CASES = ROOT / "tests" / "cases" / "shapes"
WARN = "sh:severity sh:Warning"
RECORDS = [
    crossref("a", ISSN=["0028-0836", "1476-4687"], container_title=["J"], reference=[{"DOI": "10.5555/b"}]),
    crossref("b", ISSN=["0028-0836"], container_title=["J"], reference=[{"DOI": "10.5555/x"}], language="de"),
    crossref("c", title=["Work a"], funder=[{"DOI": "10.5555/funder", "name": "F", "award": ["1"]}], language="en"),
]
SAME_TITLE = "$this <https://schema.org/name> ?name . ?other <https://schema.org/name> ?name FILTER (?other != $this)"
NO_VENUE_NAME = "FILTER NOT EXISTS { $this <https://w3id.org/bibgraph/terms#venue> [ <https://schema.org/name> ?n ] }"


@pytest.fixture(params=[1, 10**7], ids=["a batch for each work", "one batch"])
def any_batches(request, monkeypatch):
    monkeypatch.setattr(validate_blocks, "_BATCH_BYTES", request.param)
    monkeypatch.setattr(write_pass, "_BATCH_WEIGHT", request.param)


def agreed(built, shapes=(), engine="auto"):
    """The works that have findings, which must be the same by every route, and the notices of validate."""
    files = [built.folder / f"{name}.ttl" for name in ("works", "provenance", "predictions", "links", "dataset")]
    routes = [(built.folder, False), (built.folder, True), (files, False)]
    blocks, whole, plain = (bibgraph.validate(d, shapes=shapes, whole_graph=w, engine=engine) for d, w in routes)
    assert blocks.problems == whole.problems and blocks.checked == whole.checked == plain.checked
    assert sorted((p.kind, p.value) for p in plain.problems) == sorted((p.kind, p.value) for p in whole.problems)
    found = sorted((p.work.removeprefix("https://doi.org/"), p.field, p.value) for p in blocks.problems)
    assert found == sorted((p["work"], p["field"], p["value"]) for p in built.problems)
    return [work.removeprefix("10.5555/") for work, _, _ in found], blocks.notices


@pytest.mark.process
@pytest.mark.usefixtures("any_batches")
@pytest.mark.parametrize(
    ("body", "works", "needs_whole_graph"),
    [
        (f'sh:property [ sh:path schema:inLanguage; sh:in ("en"); {WARN} ]', ["b"], False),
        (f"sh:property [ sh:path bg:venue; sh:not [ sh:class schema:Periodical ]; {WARN} ]", ["a", "b"], False),
        # Only the record of a gives the journal's second ISSN.
        (f"sh:property [ sh:path (bg:venue schema:issn); sh:minCount 2; {WARN} ]", ["c"], False),
        (f"sh:property [ sh:path schema:citation; sh:class bg:Publication; {WARN} ]", ["b"], True),
        (f"sh:property [ sh:path [ sh:inversePath schema:citation ]; sh:minCount 1; {WARN} ]", ["a", "c"], True),
        (f'sh:sparql [ sh:select "SELECT $this {{ {NO_VENUE_NAME} }}" ]; {WARN}', ["c"], False),
        (f'sh:sparql [ sh:select "SELECT $this {{ {SAME_TITLE} }}" ]; {WARN}', ["a", "c"], True),
    ],
)
def test_a_house_rule_finds_the_same_by_every_route(publish, rule, body, works, needs_whole_graph):
    shapes = rule(f":S sh:targetClass bg:Publication; {body} .")
    built = publish(*RECORDS, shapes=shapes)
    found, notices = agreed(built, shapes)
    assert found == works
    assert any("whole graph" in notice for notice in notices) == needs_whole_graph
    assert notices == built.result.notices


@pytest.mark.usefixtures("any_batches")
def test_a_funder_with_any_doi_passes_both_commands(publish):
    assert agreed(publish(*RECORDS)) == ([], ())


@pytest.mark.usefixtures("any_batches")
def test_what_is_left_after_works_are_set_aside_conforms(publish, rule):
    shapes = rule(
        ":S sh:targetClass bg:Publication; sh:property [ sh:path schema:citation; sh:class bg:Publication ] ."
    )
    built = publish(*RECORDS, shapes=shapes)
    assert [problem["work"] for problem in built.problems] == ["10.5555/a", "10.5555/b"]
    assert built.result.works == 1 and bibgraph.validate(built.folder, shapes=shapes).ok


def test_a_rule_about_the_dataset_is_checked_by_the_build_too(publish, rule):
    shapes = rule(":S sh:targetClass schema:Dataset; sh:property [ sh:path schema:license; sh:minCount 1 ] .")
    built = publish(crossref(), shapes=shapes, gzip=True)
    assert not built.result.ok and not bibgraph.validate(built.folder, shapes=shapes).ok


@pytest.mark.parametrize("engine", ["auto", pytest.param("pyshacl", marks=pytest.mark.process)])
@pytest.mark.parametrize(
    ("name", "works"), [("class.ttl", ["c"]), ("unicode-pattern.ttl", ["d"]), ("in-or-and-not.ttl", list("abbcd"))]
)
@pytest.mark.lengthy
def test_the_cases_warn_of_the_right_works(publish, name, works, engine):
    built = publish(CASES / "data.bib", shapes=CASES / name, engine=engine)
    assert agreed(built, CASES / name, engine) == (works, ())
    assert built.result.ok and built.report["engine"] == {"auto": "native"}.get(engine, engine)


@pytest.mark.parametrize("engine", ["auto", "pyshacl"])
@pytest.mark.lengthy
def test_a_class_that_is_a_shape_targets_its_instances(publish, engine):
    result = bibgraph.validate(publish(CASES / "data.bib").folder, shapes=CASES / "class-as-shape.ttl", engine=engine)
    assert [(p.severity, p.work[-1]) for p in result.problems] == [("violation", name) for name in "abcd"]


@pytest.mark.lengthy
def test_the_built_in_shapes_can_be_given_as_house_rules(publish):
    built = publish(*RECORDS, shapes=ROOT / "shapes")
    assert built.result.ok and agreed(built, ROOT / "shapes") == ([], ())


@pytest.mark.lengthy
def test_a_built_in_shape_can_be_turned_off(publish, rule):
    shapes = rule("<https://w3id.org/bibgraph/shapes#work-title> sh:deactivated true .")
    built = publish(crossref("a", title=None), crossref("b", issued=None), shapes=shapes)
    assert built.kinds == ["work-date"] and agreed(built, shapes) == (["b"], ())


def test_a_funder_with_the_doi_of_a_work_is_published_by_its_name(any_batches, tmp_path):
    records = [crossref("a", funder=[{"name": "Tide Fund", "DOI": "10.5555/b"}]), crossref("b")]
    result = bibgraph.build(write_lines(tmp_path / "records.jsonl", records), tmp_path / "output")
    assert (result.works, [(p.work, p.kind) for p in result.problems()]) == (2, [("10.5555/a", "bad-doi")])
    assert '"Tide Fund"' in (result.output / "works.ttl").read_text()
    assert bibgraph.validate(result.output, whole_graph=True).ok
