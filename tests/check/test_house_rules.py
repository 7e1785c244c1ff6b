import pytest
from rdflib import SH, Literal

import bibgraph
from bibgraph.check import engines
from tests.support import BG, SCHEMA, crossref, doi, graph_of, run, write_lines

LICENCE_RULE = """:Licensed a sh:NodeShape ; sh:targetClass schema:ScholarlyArticle ;
    sh:property [ sh:path schema:license ; sh:minCount 1 ; sh:message "every article has a licence" ] ."""
LICENSED = crossref("a", license=[{"URL": "https://creativecommons.org/licenses/by/4.0/"}], publisher="Kept Press")
UNLICENSED = crossref("b", publisher="Lost Press")


@pytest.mark.parametrize("engine", ["auto", "pyshacl"])
def test_a_violation_sets_its_work_aside_and_is_placed(tmp_path, rule, engine):
    write_lines(tmp_path / "in.jsonl", [LICENSED, UNLICENSED])
    done = run("build", "in.jsonl", "--shapes", rule(LICENCE_RULE), "--engine", engine, cwd=tmp_path)
    assert done.returncode == 1
    assert "violation: in.jsonl:2: 10.5555/b: schema:license: every article has a licence" in done.stderr
    published = (tmp_path / "output" / "works.ttl").read_text()
    assert "Kept Press" in published and "Lost Press" not in published
    report = graph_of(tmp_path / "output", ["validation.ttl"])
    assert list(report.objects(None, SH.focusNode)) == [doi("b")]
    assert list(report.objects(None, SH.conforms)) == [Literal(False)]


@pytest.mark.lengthy
def test_strict_publishes_nothing_but_lets_warnings_pass(publish, rule):
    with pytest.raises(bibgraph.InputError, match="every article has a licence"):
        publish(LICENSED, UNLICENSED, shapes=rule(LICENCE_RULE), strict=True)
    assert publish(crossref(title=None), strict=True).kinds == ["work-title"]


def test_a_shared_node_is_checked_after_its_merge(publish, rule):
    shape = ":OneName sh:targetClass schema:Periodical ; sh:property [ sh:path schema:alternateName ; sh:maxCount 0 ] ."
    built = publish(*(crossref(name, ISSN=["0028-0836"], container_title=[name]) for name in "ab"), shapes=rule(shape))
    assert (built.result.works, built.result.violations, built.result.ok) == (2, 1, False)
    assert built.problems[0]["work"].endswith("venue/issn/0028-0836/#id")


def test_a_rule_about_a_value_counts_against_the_work_that_has_it(publish, rule):
    shape = ':Local sh:targetObjectsOf schema:citation ; sh:pattern "10.5555" .'
    built = publish(
        crossref("a", reference=[{"DOI": "10.5555/x"}]),
        crossref("b", reference=[{"DOI": "10.9999/x"}]),
        shapes=rule(shape),
    )
    assert [(problem["work"], problem["kind"]) for problem in built.problems] == [("10.5555/b", "Local")]
    assert built.report["checked"]["https://library.example/shapes#Local"] == 2


def test_a_sparql_rule_is_run_by_pyshacl_and_the_build_says_so(publish, rule):
    select = 'SELECT $this WHERE { $this <https://schema.org/name> \\"Work b\\" }'
    built = publish(
        LICENSED, UNLICENSED, shapes=rule(f':S sh:targetClass bg:Publication ; sh:sparql [ sh:select "{select}" ] .')
    )
    assert (built.report["engine"], built.result.rejected) == ("pyshacl", 1)
    assert "sh:s" in built.result.notices[0]


@pytest.mark.lengthy
def test_pyshacl_takes_over_when_the_native_engine_misses_something(publish, rule, monkeypatch):
    monkeypatch.setattr(engines, "native_findings", lambda turtle, shapes: [])
    built = publish(LICENSED, UNLICENSED, shapes=rule(LICENCE_RULE), jobs=1)
    assert (built.report["engine"], built.result.rejected) == ("pyshacl", 1)
    assert "missed" in built.result.notices[0]
    assert set(built.graph.subjects(BG.year)) == {doi("a")}


@pytest.mark.lengthy
def test_without_the_native_engine_the_bytes_are_the_same(publish, monkeypatch):
    fast = publish(LICENSED, crossref("b", title=None))
    monkeypatch.setattr(engines, "installed_package", lambda: None)
    slow = publish(LICENSED, crossref("b", title=None))
    assert "not installed" in slow.result.notices[0]
    for name in ("works.ttl", "validation.ttl", "problems.csv"):
        assert (slow.folder / name).read_bytes() == (fast.folder / name).read_bytes()


def test_a_shape_that_matches_nothing_is_named(publish, rule):
    built = publish(LICENSED, shapes=rule(LICENCE_RULE.replace("ScholarlyArticle", "ScholarlyArtcle")))
    assert "shapes#Licensed matched no node" in built.result.notices[0]
    assert (doi(), SCHEMA.name, None) in built.graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LICENCE_RULE.replace("minCount", "mincount"), "did you mean minCount"),
        (
            LICENCE_RULE.replace("minCount 1", 'minCount "many"'),
            "house.ttl: the shape .*#Licensed, at .*license: sh:minCount must be a whole number",
        ),
        (":a :b", "cannot be read as RDF"),
        (":a :b :c .", "no SHACL shapes"),
    ],
)
def test_a_broken_rule_is_refused(publish, rule, text, message):
    with pytest.raises(bibgraph.InputError, match=message):
        publish(LICENSED, shapes=rule(text))


@pytest.mark.lengthy
def test_a_sparql_target_selects_its_nodes(publish, rule):
    select = "SELECT ?this { ?this <https://schema.org/name> 'Work b' }"
    shape = f':S sh:target [ a sh:SPARQLTarget ; sh:select "{select}" ] ; sh:class schema:Book .'
    assert [problem["work"] for problem in publish(LICENSED, UNLICENSED, shapes=rule(shape)).problems] == ["10.5555/b"]


def test_a_shape_that_lacks_a_target_is_named(publish, rule):
    built = publish(UNLICENSED, shapes=rule(LICENCE_RULE.replace("sh:targetClass schema:ScholarlyArticle ;", "")))
    assert "shapes#Licensed matched no node" in built.result.notices[0]


def test_a_shape_without_a_name_or_message_is_known_by_its_target(publish, rule):
    built = publish(LICENSED, shapes=rule("[] sh:targetClass bg:Publication ; sh:class :A ; sh:severity sh:Warning ."))
    assert built.problems[0]["message"] == f"breaks the Class rule of the unnamed shape for {BG.Publication}"


def test_validate_says_that_a_rule_matched_no_node(publish, rule):
    shapes = rule(":Idle sh:targetClass schema:Recipe ; sh:nodeKind sh:IRI .")
    folder = publish(LICENSED).folder
    for path in (folder, folder / "works.ttl"):
        assert "Idle matched no node" in run("validate", path, "--shapes", shapes).stderr


def test_a_violation_shows_its_value_and_the_record_that_gave_it(tmp_path, rule):
    write_lines(tmp_path / "in.jsonl", [LICENSED, UNLICENSED])
    (tmp_path / "list.csv").write_text("DOI,Edition\n10.5555/a,second\n")
    shapes = rule(""":Numbered sh:targetClass schema:ScholarlyArticle ; sh:property
        [ sh:path <http://prismstandard.org/namespaces/basic/2.0/edition> ; sh:pattern "^[0-9]" ] .""")
    said = run("build", "in.jsonl", "list.csv", "--shapes", shapes, cwd=tmp_path).stderr
    assert "violation: list.csv:2: 10.5555/a" in said and "(the value is second)" in said
