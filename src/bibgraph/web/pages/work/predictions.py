"""Machine predictions in a reader's words. The data keeps the model's own."""

import re
from decimal import Decimal
from typing import NamedTuple

from bibgraph.model.work import Prediction
from bibgraph.rdf.reader.works import PublishedWork
from bibgraph.web.pages.page import in_words

_QUESTIONS = {
    "about_ca": "About Canada",
    "about_ca_system": "About Canada’s research system",
    "about_ca_topic": "Canada is a subject",
    "categories": "Category",
    "domain": "Area of metaresearch",
    "machine": "Score for ranking",
    "n_in": "Models that found it in scope",
    "teacher_disagreement": "Disagreement between the models",
    "threshold_uncertainty": "Nearness to a threshold",
    "tier": "Relevance to metaresearch",
}
_PREDICTORS = {
    "candidate": "One model’s word is enough",
    "consensus": "Both models must agree",
    "gpt": "GPT",
    "model": "The model",
    "panel": "The panel of models",
    "spread": "Gap between the models",
}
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


class Guess(NamedTuple):
    id: str
    question: str
    answer: str
    predictor: str


class Guesses(NamedTuple):
    labels: list[Guess]
    scores: list[Guess]
    statuses: list[str]


def guesses_of(published: PublishedWork) -> Guesses | None:
    predictions = published.work.predictions
    if not predictions:
        return None
    found = Guesses([], [], list(dict.fromkeys(in_words(p.status).lower() for p in predictions if p.status)))
    for prediction in predictions:
        words = question_in_words(prediction.facet), _answer(prediction), predictor_in_words(prediction.predictor)
        is_label = prediction.score is None and not prediction.scores
        (found.labels if is_label else found.scores).append(Guess(published.anchor_of(prediction), *words))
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
