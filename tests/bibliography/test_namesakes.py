from bibgraph.bibliography.item import each_once
from bibgraph.model.work import Contributor


def test_a_senior_and_a_junior_of_one_name_are_both_cited():
    both = [Contributor("author", "Bo Sample", "Bo", "Sample", suffix) for suffix in ("Sr.", "Jr.")]
    assert [person.suffix for person in each_once(both)] == ["Sr.", "Jr."]
