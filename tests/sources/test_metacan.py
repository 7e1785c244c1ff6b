import json
from decimal import Decimal

import pytest
from rdflib import RDF, Literal, URIRef

from tests.support import BG, EXAMPLES, FABIO, SCHEMA, graph_of, values

SEED = json.loads((EXAMPLES / "metacan-opencl-fpga.json").read_text())
WORK = URIRef("https://doi.org/" + SEED["doi"])


def predicted(graph, facet, predictor):
    return set(graph.subjects(BG.facet, Literal(facet))) & set(graph.subjects(BG.predictor, Literal(predictor)))


@pytest.mark.lengthy
def test_predictions_stay_out_of_the_facts(examples):
    facts, predictions = (
        graph_of(examples.folder, ["works.ttl", "provenance.ttl"]),
        graph_of(examples.folder, ["predictions.ttl"]),
    )
    assert (None, RDF.type, BG.Prediction) not in facts
    assert (None, None, Literal("bench_or_experimental")) not in facts
    assert (None, None, WORK) in predictions
    assert (WORK, None, None) not in predictions


@pytest.mark.lengthy
def test_a_label_is_copied_and_never_derived_from_a_score(examples):
    graph = examples.graph
    assert [values(graph, node, BG.label) for node in predicted(graph, "study_design", "gemma")] == [
        ["bench_or_experimental"]
    ]
    scores = {
        str(graph.value(n, BG.label)): graph.value(n, BG.score).value
        for n in predicted(graph, "study_design_scores", "gemma")
    }
    assert (len(scores), scores["simulation_or_modeling"]) == (12, Decimal("0.8976647"))
    assert [graph.value(node, BG.label) for node in predicted(graph, "machine_score", "opus")] == [None]


def test_its_article_is_not_taken_for_a_journal_article(examples):
    assert (WORK, RDF.type, FABIO.Article) in examples.graph
    assert values(examples.graph, WORK, SCHEMA.sourceOrganization, SCHEMA.name) == ["University of Toronto"]


def test_scores_of_an_unknown_model_stay_one_literal(publish):
    graph = publish(SEED | {"prediction": {"model_version": "metacan-v9", "genre_scores_codex": [0.5, 0.25]}}).graph
    (node,) = predicted(graph, "genre_scores", "codex")
    assert (values(graph, node, BG.scores), values(graph, node, BG.label)) == (["[0.5,0.25]"], [])


@pytest.mark.lengthy
def test_the_screen_and_direct_labels_are_predictions_too(publish):
    screen = {"n_in": 2, "opus": {"tier": "T1", "reason": "About peer review."}}
    graph = publish(
        SEED | {"screen": screen, "direct_labels": [{"model": "m", "categories": ["sts", "open_science"]}]}
    ).graph
    assert [values(graph, node, BG.label) for node in predicted(graph, "screen_tier", "opus")] == [["T1"]]
    assert sorted(str(graph.value(n, BG.label)) for n in predicted(graph, "direct_categories", "m")) == [
        "open_science",
        "sts",
    ]


@pytest.mark.parametrize(
    ("nature", "status"), [("Retraction", ["Retracted"]), ("Correction", []), ("Expression of concern", [])]
)
@pytest.mark.lengthy
def test_its_retraction_field_may_hold_a_correction(publish, nature, status):
    graph = publish(SEED | {"retraction": {"nature": nature, "date": "3/4/2023 0:00"}}).graph
    assert values(graph, WORK, SCHEMA.creativeWorkStatus) == status
    assert values(graph, WORK, BG.update, URIRef("http://purl.org/dc/terms/date")) == ["2023"]


def test_a_score_written_as_text_is_still_a_score(publish):
    graph = publish(SEED | {"prediction": {"about_ca_topic_score_codex": "0.25"}}).graph
    assert [values(graph, node, BG.score) for node in predicted(graph, "about_ca_topic_score", "codex")] == [["0.25"]]
