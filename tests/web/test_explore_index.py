import json
import zlib

import pytest

from bibgraph.catalogue.explore.layout import slots_of
from bibgraph.catalogue.explore.words import split_name
from tests.web.hosts import html_of, links_of, text_of


def unpacked(site, name):
    return json.loads(zlib.decompress((site / "explore" / "data" / f"{name}.bin").read_bytes()))


def counts(site, parameter):
    (file,) = (facet["file"] for facet in unpacked(site, "about")["facets"] if facet["name"] == parameter)
    return {value: len(works) for value, _, works in unpacked(site, file)}


@pytest.mark.parametrize(
    ("parameter", "query"), [("has", "coverage"), ("open", "open-access"), ("licence", "licenses")]
)
def test_counts_are_those_of_the_stored_queries(published, parameter, query):
    _, *rows = (published.site / "query" / query / "answer.csv").read_text(encoding="utf-8-sig").splitlines()
    expected = {label: int(works) for label, works, *_ in (row.split(",") for row in rows) if works != "0"}
    assert len(expected) > 1 and counts(published.site, parameter) == expected


def test_new_works_leave_the_numbers_of_nearly_all_others():
    pages = [f"work/10.5555/{n}/" for n in range(2020)]
    before, after = slots_of(pages[:2000]), slots_of(pages)
    assert len(set(after.values())) == 2020
    assert sum(after[page] != slot for page, slot in before.items()) < 40


@pytest.mark.parametrize(
    ("name", "given", "family"),
    [
        ("Heather A. Piwowar", ["heather", "a"], ["piwowar"]),
        ("Piwowar, HA", ["h", "a"], ["piwowar"]),
        ("Jean-Luc Weißberg Jr.", ["jean", "luc"], ["weissberg"]),
        ("Plato", [], ["plato"]),
    ],
)
def test_a_name_in_one_piece_is_split(name, given, family):
    assert split_name(name) == (given, family)


def test_people_stand_under_their_family_names(published):
    assert "../explore/person/c/" in links_of(html_of(published.site, "person"))
    assert "Josiah Carberry 2 works" in text_of(html_of(published.site, "explore/person/c"))
    assert "National Science Foundation" in text_of(html_of(published.site, "explore/org/funder/n"))
    assert not (published.site / "explore/org/funder/x").exists()
