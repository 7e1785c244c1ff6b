"""Machine predictions in a reader's words. The data keeps the model's own."""

import re
from decimal import Decimal
from typing import NamedTuple

from bibgraph.model.work import Prediction
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.page import PageLink, in_words

_QUESTIONS = {
    "about_ca": "About Canada",
    "about_ca_system": "About Canada’s research system",
    "about_ca_topic": "Canada is a subject",
    "categories": "Category",
    "domain": "Area of metaresearch",
    "machine": "Score for ranking",
    "n_in": "Models that found it in scope",
    "teacher_disagreement": "Disagreement between the models",
    "threshold_uncertainty": "How near a score is to changing a label",
    "tier": "Relevance to metaresearch",
}
_PREDICTORS = {
    "candidate": "Lenient rule (either model)",
    "consensus": "Strict rule (both models)",
    "gpt": "GPT",
    "model": "The model",
    "panel": "The panel of models",
    "spread": "Gap between the models",
}
_RULES = {"candidate": "Lenient rule", "consensus": "Strict rule"}  # a work's page explains them
_ANSWERS = {
    "true": "Yes",
    "false": "No",
    "T1": "Core",
    "T2": "Adjacent",
    "T3": "Contextual",
    "OUT": "Out of scope",
    "design_other": "Another design",
    "insufficient_payload": "Could not be judged",
    "sts": "Science and technology studies",
    "metaepi_broad": "Meta-epidemiology, broad",
    "metaepi_narrow": "Meta-epidemiology, narrow",
}
_AFFIXES = re.compile("^(?:screen|direct)_|_scores?$")


Questions = dict[str, dict[str, list[PageLink]]]
"""By question and then by answer, the models and rules that gave it."""


class Guesses(NamedTuple):
    labels: Questions
    scores: Questions
    statuses: list[str]
    has_rules: bool


def guesses_of(published: PublishedWork) -> Guesses | None:
    predictions = published.work.predictions
    if not predictions:
        return None
    statuses = dict.fromkeys(in_words(p.status).lower().replace(":", ", ") for p in predictions if p.status)
    found = Guesses({}, {}, list(statuses), any(p.predictor in _RULES for p in predictions))
    for prediction in sorted(predictions, key=lambda p: p.predictor in _RULES):
        questions = found.labels if prediction.score is None and not prediction.scores else found.scores
        answers = questions.setdefault(question_in_words(prediction.facet), {})
        name = _RULES.get(prediction.predictor) or predictor_in_words(prediction.predictor)
        predictor = PageLink(name, id=published.anchor_of(prediction))
        answers.setdefault(_answer(prediction), []).append(predictor)
    return found


def question_in_words(facet: str) -> str:
    name = _AFFIXES.sub("", facet)
    return _QUESTIONS.get(name) or in_words(name)


def predictor_in_words(predictor: str) -> str:
    return _PREDICTORS.get(predictor) or predictor[:1].upper() + predictor[1:]


def label_in_words(label: str) -> str:
    return _ANSWERS.get(label) or in_words(label)


def _answer(prediction: Prediction) -> str:
    score = "" if prediction.score is None else format(Decimal(repr(prediction.score)).normalize(), "f")
    return ": ".join(filter(None, (label_in_words(prediction.label or ""), score, prediction.scores, prediction.note)))
