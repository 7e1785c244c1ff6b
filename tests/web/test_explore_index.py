import json
import zlib
from collections import Counter

import pytest

from bibgraph.catalogue.explore_index import shard_of, slots_of
from bibgraph.catalogue.words import acronyms_in, initials_of, name_of, name_spellings
from bibgraph.model.facets import BG, FACETS
from bibgraph.model.work import Contributor
from bibgraph.publication.folder import Publication
from tests.link import test_versions
from tests.link.records import authorities
from tests.support import crossref, run
from tests.web.hosts import html_of, links_of, text_of
from tests.web.test_work_page import contents_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")


def unpacked(site, name):
    return json.loads(zlib.decompress((site / "explore" / "data" / f"{name}.bin").read_bytes()))


def counts(site, parameter):
    (file,) = (facet["file"] for facet in unpacked(site, "about")["facets"] if facet["name"] == parameter)
    return {value: len(works) for value, _, works in unpacked(site, file)}


def test_the_filters_for_units_and_staff_are_near_the_top(published):
    names = [facet["name"] for facet in unpacked(published.site, "about")["facets"]]
    assert names[:6] == ["year", "type", "unit", "staff", "ours", "institution"]


def test_each_facets_counts_are_those_of_its_property(published):
    with Publication(published.folder) as publication:
        triples = {quad.triple for data in ("works", "links") for quad in publication.triples(data)}
    works = {triple.subject for triple in triples if triple.predicate.value == BG + "workType"}
    for facet in FACETS:
        stated = Counter(t.object for t in triples if t.predicate.value == facet.property and t.subject in works)
        found = {value: count for value, count in counts(published.site, facet.parameter).items() if value != "none"}
        assert sorted(found.values()) == sorted(stated.values()), facet.parameter


@pytest.mark.parametrize("query", ["coverage", "open-access", "licenses", "by-type", "by-venue", "funders"])
def test_each_count_of_a_question_leads_to_a_list_of_that_length(published, query):
    _, *rows = (published.site / "query" / query / "answer.csv").read_bytes().splitlines()
    table = html_of(published.site, f"query/{query}").partition('<table class="result">')[2].partition("</table>")[0]
    assert "in all" not in table and table.count('href="../../explore/?') == len(rows) > 0


@pytest.mark.lengthy
def test_works_can_be_listed_once_or_in_every_version_and_by_an_open_version(tmp_path):
    output = test_versions.published(
        tmp_path, [test_versions.preprint(license=test_versions.OPEN), test_versions.article()]
    )
    assert run("site", "-d", output, "-o", tmp_path / "site").returncode == 0
    assert counts(tmp_path / "site", "versions") == {"all": 2, "once": 1}
    assert counts(tmp_path / "site", "open-version") == {"true": 1}


def test_retracted_works_are_a_choice(published):
    assert counts(published.site, "notice") == {"retracted": 1}


@pytest.mark.parametrize(
    ("written", "name", "acronyms"),
    [
        ("Deutsche Forschungsgemeinschaft, DFG", "deutsche forschungsgemeinschaft", ["dfg"]),
        ("National Institutes of Health (NIH) (R01)", "national institutes of health", ["nih"]),
        ("NATIONAL INSTITUTES OF HEALTH (NCI)", "national institutes of health", []),
        ("University of Pennsylvania, USA", "university of pennsylvania", []),
    ],
)
def test_an_acronym_counts_only_if_it_shortens_the_name(written, name, acronyms):
    assert acronyms_in(written, [name]) == acronyms


@pytest.mark.lengthy
def test_a_funder_is_filed_under_the_names_that_works_give_it(publish, tmp_path):
    name = "Deutsche Forschungsgemeinschaft"
    funders = [
        {"DOI": "10.13039/501100001659", "name": name},
        {"DOI": "10.13039/501100001659", "name": f"{name} (DFG)"},
    ]
    records = (crossref(f"w{n}", funder=[funder]) for n, funder in enumerate([*funders, {"name": "German Fund"}]))
    built = publish(*records, authorities=authorities(tmp_path, "funder,German Fund,10.13039/501100001659"))
    with contents_of(built) as contents:
        words = json.loads(zlib.decompress(contents.file("explore/data/words-0.bin")))
    pages = {sense: found for _, sense, found in words}
    assert pages["=dfg"] == pages["=german fund"] == ["org/funder/501100001659/"]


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
    assert name_of(Contributor("author", name)) == (given, family)


def test_a_name_is_also_spelt_without_its_umlauts():
    assert name_spellings(Contributor("author", "Stefan Gössling")) == [
        (["stefan"], ["gossling"]),
        (["stefan"], ["goessling"]),
    ]
    assert initials_of("journal of the american medical association") == "jama"


def test_an_author_without_a_page_is_offered_under_the_name_that_the_work_shows(published):
    names = {name: len(works) for name, _, works in unpacked(published.site, "names")}
    assert names["Zoë Weißberg"] == 1 and "Martin Svedin" in names and "Josiah Carberry" not in names


def test_a_word_is_filed_under_both_its_ends_so_that_a_typo_leaves_one(published):
    shards = unpacked(published.site, "about")["shards"]
    for pair in ("sc", "-er"):
        assert "scheduler" in unpacked(published.site, f"spellings-{shard_of(pair, shards)}").split()


def test_people_stand_under_their_family_names(published):
    assert "../explore/person/c/" in links_of(html_of(published.site, "person"))
    assert "Josiah Carberry 2 works" in text_of(html_of(published.site, "explore/person/c"))
    assert "National Science Foundation" in text_of(html_of(published.site, "explore/org/funder/n"))
    assert not (published.site / "explore/org/funder/x").exists()
