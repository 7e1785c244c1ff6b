import pytest
from rdflib import URIRef

from tests.link.records import CARBERRY, OTHER, author, authorities, link, part, review
from tests.support import BASE, SCHEMA, crossref, openalex, values

NAME, FRIEND = "Josiah Carberry", "Zelda Quibble"
PLACE = "Department of Psychoceramics, Brown University"
PROFILE = "https://openalex.org/A5023888391"


def paper(suffix, first, *others):
    return crossref(suffix, container_title=["Pots"], author=[first, *map(author, others)])


def known(suffix="a", orcid=CARBERRY):
    return paper(suffix, author(NAME, PLACE, orcid=orcid), FRIEND)


def profiled(number, orcid=None):
    return openalex(number, authorships=[{"author": {"id": PROFILE, "display_name": NAME, "orcid": orcid}}])


def first_author(built, suffix):
    return link(built, part(suffix, "author-1"))


@pytest.mark.parametrize("name", [NAME, "J. Carberry", "Josiah S. Carberry"])
def test_a_shared_co_author_links_a_name_that_fits(publish, name):
    built = publish(known(), paper("b", author(name), FRIEND))
    assert first_author(built, "b") == ["co-authors", CARBERRY]
    assert first_author(built, "a") == []
    assert len(values(built.graph, URIRef(CARBERRY), SCHEMA.name)) == 1
    assert built.report["links"]["authors"] == {"total": 4, "linked": 2}


@pytest.mark.lengthy
def test_an_uncommon_name_at_the_same_place_is_linked(publish):
    assert first_author(publish(known(), paper("b", author(NAME, PLACE))), "b") == ["affiliation", CARBERRY]


@pytest.mark.parametrize(
    "records",
    [
        pytest.param([known(), paper("b", author(NAME))], id="only the name and the venue"),
        pytest.param([known(), paper("b", author("Jemima Carberry"), FRIEND)], id="another given name"),
        pytest.param([known(), known("c", OTHER), paper("b", author(NAME), FRIEND)], id="two people fit"),
        pytest.param([known(), paper("b", author(NAME), NAME, FRIEND)], id="two authors fit"),
        pytest.param(
            [paper("a", author("Wei Wang", orcid=OTHER), "Li Zhang"), paper("b", author("Wei Wang"), "Li Zhang")],
            id="common names",
        ),
    ],
)
def test_weak_or_split_evidence_links_nobody(publish, records):
    assert first_author(publish(*records), "b") == []


@pytest.mark.lengthy
def test_only_a_very_sure_link_leads_to_further_ones(publish):
    team = ["Yuri Xanthos", "Una Velleity", "Otto Plimsoll"]
    first, stranger = paper("a", author(NAME, orcid=CARBERRY), *team), paper("c", author(NAME), FRIEND)
    sure = publish(first, paper("b", author(NAME), FRIEND, *team), stranger)
    assert first_author(sure, "c") == ["co-authors", CARBERRY]
    likely = publish(first, paper("b", author(NAME), FRIEND, team[0]) | {"container-title": ["Pans"]}, stranger)
    assert [first_author(likely, suffix) for suffix in "bc"] == [["co-authors", CARBERRY], []]


def test_a_near_miss_goes_to_review(publish):
    rows = [row for row in review(publish(known(), paper("b", author(NAME)))) if row["kind"] == "person"]
    assert [(row["text"], row["target"]) for row in rows] == [(NAME, CARBERRY)]


@pytest.mark.lengthy
def test_a_profile_leads_to_the_orcid_that_it_comes_with(publish):
    mention = f"{BASE}work/openalex/w1/#author-1"
    assert link(publish(profiled(1)), mention) == ["identifier", PROFILE]
    built = publish(profiled(1), profiled(2, CARBERRY))
    assert link(built, mention) == link(built, PROFILE) == ["identifier", CARBERRY]
    mixed = publish(profiled(1), profiled(2, CARBERRY), profiled(3, OTHER))
    assert link(mixed, PROFILE) == [] and link(mixed, mention) == ["identifier", PROFILE]


def test_a_row_covers_every_spelling_but_no_other_orcid(publish, tmp_path):
    rows = ['person,"Carberry, J. S.",0000-0002-1825-0097', f"person,{FRIEND},local:zq1,,Zelda A. Quibble"]
    records = [paper("a", author("JS Carberry"), FRIEND), paper("b", author("J. S. Carberry", orcid=OTHER))]
    built = publish(*records, authorities=authorities(tmp_path, *rows))
    local = f"{BASE}person/local/zq1/#id"
    assert [first_author(built, "a"), first_author(built, "b")] == [["authority", CARBERRY], []]
    assert link(built, part("a", "author-2")) == ["authority", local]
    assert values(built.graph, URIRef(local), SCHEMA.name) == ["Zelda A. Quibble"]


def test_none_forbids_a_match(publish, tmp_path):
    rows = authorities(tmp_path, "person,J. Carberry,none")
    assert first_author(publish(known(), paper("b", author("J. Carberry"), FRIEND), authorities=rows), "b") == []


def test_a_local_person_with_an_orcid_is_known_by_that(publish, tmp_path):
    rows = authorities(tmp_path, "person,J. Carberry,local:7,,Josiah Carberry", f"person,{CARBERRY},local:7")
    assert first_author(publish(paper("b", author("J. Carberry")), authorities=rows), "b") == ["authority", CARBERRY]


def test_a_hidden_person_is_in_no_link_and_no_review_row(publish, tmp_path):
    (tmp_path / "hide.csv").write_text(f"action,work,author,value\nhide,,{NAME},{CARBERRY}\n")
    rows = authorities(tmp_path, f"person,{NAME},{CARBERRY}", f"person,Doc Potts,{CARBERRY},,{NAME}")
    records = [known(), paper("b", author(NAME), FRIEND), paper("c", author("Doc Potts")), profiled(1, CARBERRY)]
    built = publish(*records, corrections=tmp_path / "hide.csv", authorities=rows)
    text = "".join((built.folder / name).read_text() for name in ("links.ttl", "review.csv", "problems.csv"))
    assert [trace for trace in ("Carberry", CARBERRY, PROFILE, "Psychoceramics") if trace in text] == []
    places = list(built.graph.objects(None, SCHEMA.author))  # a hidden author's place is kept
    assert built.report["links"]["authors"] == {"total": len(places), "linked": 0}


@pytest.mark.parametrize(
    ("known_as", "one", "other"),
    [
        ("J. Carberry", "Jo Carberry", "Jemima Carberry"),
        (NAME, "Josiah S. Carberry", "Josiah T. Carberry"),
        (NAME, f"{NAME}, Jr.", f"{NAME} Sr"),
    ],
)
@pytest.mark.lengthy
def test_two_names_that_each_fit_a_person_but_not_each_other_are_left_for_review(publish, known_as, one, other):
    def by(suffix, name, **fields):
        byline = [{"raw_author_name": name, **fields}, {"raw_author_name": FRIEND}, {"raw_author_name": "Yuri Xanthos"}]
        return openalex(ord(suffix), doi=f"10.5555/{suffix}", authorships=byline)

    identified = by("a", known_as, raw_orcid=CARBERRY)
    assert first_author(publish(identified, by("b", one)), "b") == ["co-authors", CARBERRY]
    built = publish(identified, by("b", one), by("c", other))
    assert first_author(built, "b") == first_author(built, "c") == []
    assert {row["target"] for row in review(built) if row["kind"] == "person"} == {CARBERRY}


@pytest.mark.parametrize(("suffix", "is_linked"), [("Sr.", False), ("III", False), ("Jnr", True), (None, True)])
def test_a_father_is_not_linked_to_his_son(publish, suffix, is_linked):
    son = paper("a", author(NAME, PLACE, orcid=CARBERRY) | {"suffix": "Jr."}, FRIEND)
    built = publish(son, paper("b", author(NAME, PLACE) | {"suffix": suffix}, FRIEND))
    assert (CARBERRY in first_author(built, "b")) == is_linked


def test_another_middle_initial_rules_out_a_person_who_is_also_known_without_one(publish):
    fuller = paper("c", author("Josiah S. Carberry", orcid=CARBERRY), FRIEND)
    assert first_author(publish(known(), fuller, paper("b", author("Josiah T. Carberry"), FRIEND)), "b") == []
