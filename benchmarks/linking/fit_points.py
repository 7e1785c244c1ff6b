"""`python -m benchmarks.linking.fit_points` writes link/registry/points.toml. It needs the extra `fit`.

The points are the weights of a logistic regression on the strings that are not held out.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.linking.organizations import is_held_out, registry_file
from benchmarks.linking.scores import labelled
from bibgraph.link.registry.evidence import weigh
from bibgraph.link.registry.index import index_registry
from bibgraph.link.registry.lookup import Registry
from bibgraph.link.registry.match import POINTS_FILE
from bibgraph.model.text import clean_name

# How much a string of each set counts. Publishers label one organisation where a string names several.
_AFFILIATIONS = {
    "affiliations/crossref_2024": 4,
    "affiliations/affilgood": 1,
    "affiliations/crossref_publisher_2023": 0.35,
    "affiliations/openalex_2023": 1.5,
    "affiliations/ror_logs_2023": 1.5,
    "affiliations/s2aff": 1.5,
}
# The affiliations fill in evidence that is rare among funders.
_FUNDERS = {"funders/crossref_publisher_2023": 1, **{name: weight / 20 for name, weight in _AFFILIATIONS.items()}}
_HEADER = """\
# What each piece of evidence is worth, in tenths of the log odds that a candidate is right.
# Written by `python -m benchmarks.linking.fit_points`.
"""


class Example(NamedTuple):
    evidence: list[str]
    mention: tuple[str, str, str]  # the set, the string and the ROR id
    is_right: bool
    weight: float


def fitted(registry: Registry, sets: Mapping[str, float]) -> dict[str, int]:
    """A string often has several candidates for one organisation, such as its name and a stray acronym.

    Only the best of them decides whether it is linked, so a first fit picks it and a second gives the points.
    """
    examples = list(_examples(registry, sets))
    first = _points(examples)
    ranked = sorted(examples, key=lambda example: sum(first.get(phrase, 0) for phrase in example.evidence))
    points = _points(list({example.mention: example for example in ranked}.values()))
    return {phrase: value for phrase, value in points.items() if value and phrase not in sets}


def _examples(registry: Registry, sets: Mapping[str, float]) -> Iterator[Example]:
    """Every set but the first also has a phrase of its own, which takes up how it was labelled and is then dropped."""
    for position, (name, weight) in enumerate(sets.items()):
        for item in labelled(name):
            if not is_held_out(item["text"]):
                for ror, evidence in _candidates(registry, item["text"]):
                    is_right = f"https://ror.org/{ror}" in item["ror_ids"]
                    phrases = [*evidence, name] if position else evidence
                    yield Example(phrases, (name, item["text"], ror), is_right, weight)


@cache
def _candidates(registry: Registry, text: str) -> list[tuple[str, list[str]]]:
    return [(candidate.name.ror, evidence) for candidate, evidence in weigh(registry, clean_name(text) or "")]


def _points(examples: Sequence[Example]) -> dict[str, int]:
    columns = DictVectorizer()
    matrix = columns.fit_transform(dict.fromkeys(example.evidence, 1) for example in examples)
    right, weights = [example.is_right for example in examples], [example.weight for example in examples]
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=400).fit(matrix, right, weights)
    return {phrase: round(10 * value) for phrase, value in zip(columns.feature_names_, model.coef_[0], strict=True)}


def main() -> None:
    registry = Registry(index_registry(registry_file()))
    text = _HEADER
    for name, sets in {"affiliation": _AFFILIATIONS, "funder": _FUNDERS}.items():
        text += f"\n[{name}]\n" + "".join(f'"{phrase}" = {value}\n' for phrase, value in fitted(registry, sets).items())
    POINTS_FILE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
