"""A real record with any field missing, null or of the wrong type gives a work or a finding, never a crash."""

import copy
import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import EXAMPLES, read_lines, shared

GONE = object()
WRONG = [GONE, None, "", " ", "x", "10.5555/x", -1, 0, 2**70, 1.5, True, [], [None], [[]], ["x", 1], {}, {"x": 1}, [{}]]
SEEDS = [(record := json.loads(path.read_text())).get("message", record) for path in sorted(EXAMPLES.iterdir())]


def paths(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    for key, member in members:
        yield (*path, key)
        if key != "abstract_inverted_index":
            yield from paths(member, (*path, key))


def damaged(record, path, wrong, number):
    """With an id of its own, or all but one would be dropped as copies before they were written."""
    record = copy.deepcopy(record) | (
        {"DOI": f"10.5555/{number}"} if "DOI" in record else {"id": f"W{number + 1}", "doi": f"10.5555/{number}"}
    )
    parent = record
    for key in path[:-1]:
        parent = parent[key]
    if wrong is GONE:
        del parent[path[-1]]
    else:
        parent[path[-1]] = wrong
    return record


def assert_accounted_for(built, count):
    result = built.result
    assert result.read == count == result.works + result.merged + result.rejected
    assert result.rejected == sum(problem["severity"] == "error" for problem in built.problems)
    assert result.violations == 0


DAMAGE = st.sampled_from(SEEDS).flatmap(
    lambda r: st.tuples(st.just(r), st.sampled_from(list(paths(r))), st.sampled_from(WRONG) | st.text())
)


@pytest.mark.process
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(DAMAGE, min_size=40, max_size=40))
def test_the_examples_survive_damage(publish, damages):
    assert_accounted_for(
        publish(*(damaged(*damage, n) for n, damage in enumerate(damages)), jobs=1, abstracts=True), 40
    )


@pytest.mark.corpus
def test_every_field_of_the_corpus_survives_damage(publish):
    holders = {}
    for source in ("crossref", "openalex"):
        for record in sorted(read_lines(shared("corpus", source).glob("*.gz")), key=lambda r: len(str(r))):
            for path in paths(record):
                holders.setdefault((source, *(key for key in path if isinstance(key, str)), len(path)), (record, path))
    draw = random.Random(1)
    damages = [(*holder, wrong) for holder in holders.values() for wrong in (GONE, None, *draw.sample(WRONG[2:], 4))]
    assert len(damages) > 3000
    assert_accounted_for(
        publish(*(damaged(*damage, n) for n, damage in enumerate(damages)), abstracts=True), len(damages)
    )
