"""MétaCan and OpenAlex as they are distributed: each form gives what the API's record gives."""

import gzip
import json
import sys

import pyarrow as pa
import pytest
from msgspec.structs import replace
from pyarrow import parquet

import bibgraph
from bibgraph import limits
from bibgraph.errors import InputError
from tests.sources.formats.reading import outcomes, outcomes_of, works
from tests.support import BG, EXAMPLES, ROOT, SCHEMA, graph_of, openalex, run, snapshot, values, write_lines

CASES = ROOT / "tests" / "cases" / "formats"
SEED = json.loads((EXAMPLES / "metacan-opencl-fpga.json").read_text())
PLAIN = SEED | {"ca_institutions": "University of Toronto; McGill University", "funders": "NSERC"}
BARE = PLAIN | {"prediction": None, "machine_scores": None}
FRAME_ROW = {
    "id": "https://openalex.org/" + SEED["id"],
    "doi": "https://doi.org/" + SEED["doi"],
    **{name: SEED[name] for name in ("title", "type", "is_retracted", "venue", "topic", "field")},
    "publication_year": 2022,
    "language": "en",
    "is_paratext": False,
    "abstract_idx": '{"Kites": [0], "fly": [1]}',
    "venue_id": "https://openalex.org/S1",
    "ca_institutions": ["University of Toronto", "McGill University"],
    "keyword_names": SEED["keywords"].split("; "),
    "funder_names": ["NSERC"],
    "funder_ids": ["https://openalex.org/F1"],
    "cited_by_count": 0,
    "route_ca_aff": True,
    "route_ca_fund": False,
    "route_about_ca": None,
}


def saved(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(table) if isinstance(table, list) else table, path)
    return path


def predictions_file(path, ids):
    def column(value, kind):
        return pa.array([value] * len(ids), kind)

    columns = {
        "score__codex__sts": column(0.1, pa.float32()),
        "candidate_union__sts": column(True, pa.bool_()),
        "consensus_intersection__sts": column(False, pa.bool_()),
        "score__gemma__design_other": column(None, pa.float32()),
        "consensus_intersection__qualitative": column(True, pa.bool_()),
        "score__codex__new_target": column(0.5, pa.float32()),
    }
    return saved(path, pa.table({"id": ids, **columns}))


def facts(work):
    return replace(work, records=(replace(work.records[0], sha256=""),))


def predicted(graph):
    terms = (BG.facet, BG.predictor, BG.label, BG.score)
    return sorted(" ".join(v for term in terms for v in values(graph, n, term)) for n in graph.subjects(BG.facet))


def test_the_frame_and_works_csv_give_what_json_gives(tmp_path):
    [expected] = works(BARE)
    for path in (saved(tmp_path / "frame", [FRAME_ROW]), CASES / "metacan-works.csv"):
        found = outcomes_of(path)[0]
        assert (facts(found.work), found.reading.notes, found.reading.unmapped) == (facts(expected), [], set())
    assert outcomes_of(tmp_path / "frame", abstracts=True)[0].work.abstract == "Kites fly"


def test_a_work_with_no_canadian_affiliation_has_the_apis_route_for_that(tmp_path):
    [found] = outcomes_of(saved(tmp_path / "frame", [FRAME_ROW | {"route_ca_aff": False, "route_ca_fund": True}]))
    assert found.work.records[0].routes == ("ca_fund", "invisible_to_affiliation_only")


def test_the_cohort_export_gives_what_json_gives():
    labels = {"categories": ["metaresearch"], "domain": "methods", "study_design": "observational"}
    scores = {"score_opus": 0.1, "score_gpt": 0.2, "score_spread": 0.1}
    [expected] = works(
        PLAIN
        | {"direct_labels": [labels | {"model": "gpt", "genre": "empirical", "confidence": "high"}]}
        | {"machine_scores": scores | {"validation_status": "score_only:v0-immature-baseline"}}
    )
    as_csv, as_json = (outcomes_of(CASES / f"metacan-cohort.{suffix}")[0] for suffix in ("csv", "json"))
    assert as_csv.work == as_json.work
    assert (facts(as_csv.work), as_csv.reading.unmapped, as_json.reading.unmapped) == (facts(expected), set(), set())


@pytest.mark.parametrize("format", [None, "metacan"])
def test_an_export_that_was_cut_off_is_warned_of(publish, tmp_path, format):
    (tmp_path / "cut.csv").write_text("id,title,route_ca_aff\nW1,'=Kites,true\n# TRUNCATED: 100,000 of 200,000\n")
    built = publish(tmp_path / "cut.csv", CASES / "metacan-cohort.json", format=format, predictions="none")
    cut = [(p["file"].rpartition("/")[2], p["line"]) for p in built.problems if p["kind"] == "cut-off-export"]
    assert (cut, built.result.read, built.result.rejected) == ([("cut.csv", "3"), ("metacan-cohort.json", "1")], 2, 0)
    assert "=Kites" in map(str, built.graph.objects(None, SCHEMA.name))


def test_a_row_of_totals_is_no_work():
    kites, total = outcomes("id,title,cited_by,route_ca_aff\nW1,Kites,3,true\nTotal,,3,\n")
    assert (kites.work.title, total.work, total.error[:27]) == ("Kites", None, "the record has no valid id,")


def test_a_score_that_a_spreadsheet_saved_with_a_decimal_comma_is_read():
    [saved] = works("id;title;route_ca_aff;score_opus\nW1;Kites;true;0,125\n")
    assert [prediction.score for prediction in saved.predictions] == [0.125]
    assert [saved] == works("id,title,route_ca_aff,score_opus\nW1,Kites,true,0.125\n")


def test_a_broken_row_or_cell_leaves_its_neighbours():
    found = outcomes("id,title,prediction_json\nW1,Kites, and more,\nW2,Sails,{oops\n,Masts,\n")
    assert [outcome.error[:19] for outcome in found] == ["the row has 4 cells", "", "the row has no id; "]
    assert (found[1].work.title, found[1].reading.notes[0].kind) == ("Sails", "wrong-type")


def test_predictions_are_joined_by_id_in_any_order(publish, tmp_path):
    frame = saved(tmp_path / "in" / "a.parquet", [FRAME_ROW, FRAME_ROW | {"id": "W7", "doi": None, "title": "Kites"}])
    table = predictions_file(tmp_path / "in" / "b.parquet", ["W8", SEED["id"], "W9"])
    (tmp_path / "in" / "b.parquet.json").write_text('{"classifier_version": "metacan-v1-abc", "total_rows": 3}')
    built = publish(tmp_path / "in")
    expected = ["category candidate sts", "category_scores codex sts 0.1", "study_design consensus qualitative"]
    assert (predicted(built.graph), built.result.read, built.result.works) == (expected, 2, 2)
    assert ["2 of its rows" in p["message"] for p in built.problems if p["kind"] == "unjoined-predictions"] == [True]
    assert built.report["not_mapped"] == {"metacan": {"score__codex__new_target": 1}}
    written = snapshot(built.folder)["predictions.ttl"]
    assert b"metacan-v1-abc" in written and SEED["doi"].encode() in written
    assert snapshot(publish(table, frame, jobs=1).folder)["predictions.ttl"] == written
    assert predicted(publish(table, CASES / "metacan-works.csv").graph) == expected


def test_predictions_need_their_works_and_a_plain_file(publish, tmp_path):
    table = predictions_file(tmp_path / "p.parquet", ["W1"])
    with pytest.raises(InputError, match="predictions alone"):
        publish(table)
    with pytest.raises(InputError, match="must be a plain file"):
        outcomes(gzip.compress(table.read_bytes()))


def test_predictions_can_be_cut_to_labels_or_left_out(tmp_path):
    record = SEED | {"machine_scores": None, "prediction": {"genre_codex": "review", "genre_scores_codex": [0.5]}}
    write_lines(tmp_path / "records" / "a.jsonl", [record])
    (tmp_path / "bibgraph.toml").write_text('predictions = "labels"')
    label, score = "genre codex review", "genre_scores codex"
    for flags, expected in (([], [label]), (["--predictions", "all"], [label, score]), (["--predictions", "none"], [])):
        assert run("build", *flags, cwd=tmp_path).returncode == 0
        assert predicted(graph_of(tmp_path / "output")) == expected
    report = json.loads((tmp_path / "output" / "report.json").read_text())
    assert report["withheld"] == {"metacan": {"predicted labels": 1, "predicted scores": 1}}
    assert predicted(bibgraph.to_graph(record, predictions="labels")) == [label]
    with pytest.raises(InputError, match="all, labels or none"):
        bibgraph.to_graph(record, predictions="label")


def test_openalexs_snapshot_gives_what_json_gives(tmp_path):
    record = openalex(ids={"pmid": "12"}, abstract_inverted_index={"Kites": [0]}, updated_date="2026-01-02T03:04:05")
    columns = {name: [value] for name, value in record.items()} | {
        "ids": pa.array([[("pmid", "12")]], pa.map_(pa.string(), pa.string())),
        "abstract_inverted_index": ['{"Kites": [0]}'],
        "publication_date": pa.array(["2021-03-04"]).cast(pa.date32()),
        "updated_date": pa.array(["2026-01-02T03:04:05Z"]).cast(pa.timestamp("us", "UTC")),
        "primary_location": [{"source": {"display_name": None}, "pdf_url": None}],
    }
    saved(tmp_path / "parquet" / "works" / "updated_date=2026-01-02" / "part_0000.parquet", pa.table(columns))
    saved(tmp_path / "parquet" / "authors" / "updated_date=2026-01-02" / "part_0000.parquet", [{"id": "A1"}])
    [found] = outcomes_of(tmp_path / "parquet", abstracts=True)
    assert (facts(found.work), found.reading.notes) == (facts(works(record, abstracts=True)[0]), [])


@pytest.mark.lengthy
def test_parquet_that_is_cut_short_or_expands_too_far_is_refused(tmp_path, monkeypatch):
    content = saved(tmp_path / "a", [FRAME_ROW | {"title": "kite" * 100_000}] * 500).read_bytes()
    with pytest.raises(InputError, match="truncated or damaged"):
        outcomes(content[:-20])
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    monkeypatch.setattr(limits, "PARQUET_RATIO", 100)
    with pytest.raises(InputError, match="expands more than 100 times"):
        outcomes(content)


def test_without_the_extra_the_message_gives_the_command(tmp_path, monkeypatch):
    path = saved(tmp_path / "a", [FRAME_ROW])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"a: .*pip install 'bibgraph\[parquet\]'"):
        outcomes_of(path)
