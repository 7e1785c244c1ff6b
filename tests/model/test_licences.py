import pytest

from bibgraph.model import licences
from bibgraph.sparql.stored import find_query

IN_QUERIES = {
    **dict.fromkeys(("totals", "open-access", "open-access-by-year"), (licences.CREATIVE_COMMONS,)),
    **dict.fromkeys(("coverage", "lacking"), (licences.ACCESS_RIGHT,)),
    "licenses": (licences.ACCESS_RIGHT, licences.CC0, licences.CC_BY, *licences.CC_CONDITIONS.values()),
}


@pytest.mark.parametrize("name", IN_QUERIES)
def test_the_stored_queries_tell_a_licence_as_the_code_does(name):
    assert [found.pattern for found in IN_QUERIES[name] if f'"{found.pattern}"' not in find_query(name).text] == []


@pytest.mark.parametrize(
    ("path", "label"),
    [("licenses/by-nc/4.0/", "CC BY-NC 4.0"), ("publicdomain/zero/1.0", "CC0 1.0"), ("licenses/by/3.0/de/", None)],
)
def test_a_licence_has_its_usual_label(path, label):
    assert licences.licence_label(f"https://creativecommons.org/{path}") == label
