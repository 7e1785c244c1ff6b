"""`python -m benchmarks.linking.fit_points` writes link/registry/points.toml. It needs the extra `fit`.

The points are the weights of a logistic regression on the strings that are not held out.
"""

from collections.abc import Mapping

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.linking.organizations import is_held_out, registry_file
from benchmarks.linking.scores import labelled
from bibgraph.link.registry import Registry, index_registry
from bibgraph.link.registry.evidence import weigh
from bibgraph.link.registry.points import POINTS_FILE
from bibgraph.model.text import clean_name

# How much a string of each set counts. Publishers label one organisation where a string names several.
_AFFILIATIONS = {
    "affiliations/crossref_2024": 4,
    "affiliations/affilgood": 0.7,
    "affiliations/crossref_publisher_2023": 0.2,
    "affiliations/openalex_2023": 1.5,
    "affiliations/ror_logs_2023": 1.5,
    "affiliations/s2aff": 1,
}
# The affiliations fill in evidence that is rare among funders.
_FUNDERS = {"funders/crossref_publisher_2023": 1, **{name: weight / 20 for name, weight in _AFFILIATIONS.items()}}
_HEADER = """\
# What each piece of evidence is worth, in tenths of the log odds that a candidate is right.
# Written by `python -m benchmarks.linking.fit_points`.
"""


def fitted(registry: Registry, sets: Mapping[str, float]) -> dict[str, int]:
    """Every set but the first also has a weight of its own, which takes up how it was labelled and is then dropped."""
    phrases, right, weights = [], [], []
    for position, (name, weight) in enumerate(sets.items()):
        for item in labelled(name):
            if is_held_out(item["text"]):
                continue
            for candidate, evidence in weigh(registry, clean_name(item["text"]) or ""):
                phrases.append(dict.fromkeys([*evidence, name] if position else evidence, 1))
                right.append(f"https://ror.org/{candidate.name.ror}" in item["ror_ids"])
                weights.append(weight)
    columns = DictVectorizer()
    matrix = columns.fit_transform(phrases)
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=400).fit(matrix, right, weights)
    points = {phrase: round(10 * value) for phrase, value in zip(columns.feature_names_, model.coef_[0], strict=True)}
    return {phrase: value for phrase, value in points.items() if value and phrase not in sets}


def main() -> None:
    registry = Registry(index_registry(registry_file()))
    text = _HEADER
    for name, sets in {"affiliation": _AFFILIATIONS, "funder": _FUNDERS}.items():
        text += f"\n[{name}]\n" + "".join(f'"{phrase}" = {value}\n' for phrase, value in fitted(registry, sets).items())
    POINTS_FILE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
