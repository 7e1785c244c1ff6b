import pytest
from rdflib import URIRef

from tests.link.records import authorities, link, review
from tests.support import BASE, BG, SCHEMA, crossref, doi, openalex, values

PRINT, ONLINE, ANOTHER = "0028-0836", "1476-4687", "0036-8075"
NAME = "Journal of Applied Kites"
HOME = f"{BASE}venue/issn/{PRINT}/#id"


def article(suffix, name, *issns, **more):
    return crossref(suffix, container_title=[name], ISSN=list(issns), **more)


def venue(built, suffix):
    return built.graph.value(doi(suffix), BG.venue)


def test_a_journals_issns_lead_to_the_print_one(publish):
    kinds = [{"type": "electronic", "value": ONLINE}, {"type": "print", "value": PRINT}]
    built = publish(article("a", NAME, ONLINE, PRINT, issn_type=kinds), *(article(s, NAME, ONLINE) for s in "bc"))
    assert link(built, venue(built, "b")) == ["identifier", HOME]
    assert link(built, HOME) == []


def test_the_linking_issn_comes_before_the_print_one(publish):
    source = {"display_name": NAME, "type": "journal", "issn_l": ONLINE, "issn": [PRINT, ONLINE]}
    built = publish(article("a", NAME, PRINT, ONLINE), openalex(primary_location={"source": source}))
    assert link(built, HOME) == ["identifier", f"{BASE}venue/issn/{ONLINE}/#id"]


@pytest.mark.parametrize("name", ["The journal of applied kites", "J. Appl. Kites", "J APPL KITES"])
def test_a_name_or_its_abbreviation_leads_to_the_journal(publish, name):
    built = publish(article("a", NAME, PRINT), article("b", name))
    assert link(built, venue(built, "b")) == ["name", HOME]
    assert built.report["links"]["venues"] == {"total": 2, "linked": 2}


@pytest.mark.parametrize(
    "known, name", [("Physical Review A", "Phys. Rev. B"), ("Cellular Research", "Cell Research"), ("Cells", "Cell")]
)
def test_a_similar_name_is_another_journal(publish, known, name):
    built = publish(article("a", known, PRINT), article("b", name))
    assert link(built, venue(built, "b")) == []


def test_an_abbreviation_leads_to_the_full_name_where_no_record_has_an_issn(publish):
    built = publish(article("a", NAME), article("b", "J. Appl. Kites"))
    assert link(built, venue(built, "b")) == ["name", str(venue(built, "a"))]


def test_namesakes_stay_apart(publish):
    built = publish(article("a", NAME, PRINT), article("b", NAME, ANOTHER), article("c", NAME))
    assert [link(built, venue(built, suffix)) for suffix in "abc"] == [[], [], []]
    assert [(row["kind"], row["text"], row["target"]) for row in review(built)] == [("venue", NAME, PRINT)]
    built = publish(article("a", NAME, PRINT), article("b", NAME, member="1"))
    assert link(built, venue(built, "b")) == []


def test_volumes_of_proceedings_stay_apart(publish):
    def paper(suffix, year, *isbns):
        fields = {"type": "proceedings-article", "ISBN": list(isbns), "issued": {"date-parts": [[year]]}}
        return article(suffix, "Proceedings of the Kite Conference", PRINT, **fields)

    first, second, of_set = "9780306406157", "9781861972712", "9783161484100"
    built = publish(paper("a", 2020, first, of_set), paper("b", 2020, second, of_set), paper("c", 2021))
    assert len({venue(built, suffix) for suffix in "abc"}) == 3
    assert [link(built, venue(built, suffix)) for suffix in "abc"] == [[], [], []]


def test_a_book_is_one_under_each_of_its_isbns_and_its_name(publish):
    def chapter(suffix, *isbns):
        return article(suffix, "A Handbook of Kites", type="book-chapter", ISBN=list(isbns))

    built = publish(chapter("a", "9780306406157", "9781861972712"), chapter("b", "9781861972712"), chapter("c"))
    book = str(venue(built, "a"))
    assert [link(built, venue(built, suffix)) for suffix in "bc"] == [["identifier", book], ["name", book]]


def test_the_library_names_a_journal_by_any_issn_or_declares_one(publish, tmp_path):
    rows = [f"venue,JAK,{ONLINE}", f"venue,Sails,{ANOTHER},,Sails Weekly", "venue,J. Appl. Kites,none"]
    records = [article("a", NAME, PRINT, ONLINE), article("b", "JAK"), article("c", "Sails")]
    built = publish(*records, article("d", "J. Appl. Kites"), authorities=authorities(tmp_path, *rows))
    declared = f"{BASE}venue/issn/{ANOTHER}/#id"
    assert [link(built, venue(built, s)) for s in "bcd"] == [["authority", HOME], ["authority", declared], []]
    assert values(built.graph, URIRef(declared), SCHEMA.name) == ["Sails Weekly"]
