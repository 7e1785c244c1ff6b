import re
from decimal import Decimal

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from bibgraph.model import identifiers
from bibgraph.model.urls import web_iri
from bibgraph.rdf import iris, turtle
from tests.support import BASE, crossref

DOIS = (
    st.text(st.sampled_from("aZé./~-%#?<>\\ con") | st.characters(), min_size=1, max_size=140)
    .map(lambda s: identifiers.doi("10.5555/" + s))
    .filter(bool)
)


def read_back(term):
    text = f"@base <{BASE}> .\n@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n<s> <p> {term} .\n"
    (quad,) = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE)
    (value,) = rdflib.Graph().parse(data=text.encode(), format="turtle").objects()
    return quad.object.value, str(value)


@given(st.text())
@pytest.mark.lengthy
def test_any_text_survives_both_parsers(text):
    assert read_back(turtle.literal(text)) == (text, text)


@given(DOIS)
@pytest.mark.lengthy
def test_any_doi_gives_an_iri_that_leads_back_to_it(doi):
    iri = iris.doi_iri(doi)
    assert read_back(turtle.iri(iri)) == (iri, iri)
    assert identifiers.doi(iri) == doi


@given(st.text(st.sampled_from("/.#%[]?a5 ") | st.characters(categories=["L", "N", "P", "S"])))
def test_any_address_gives_an_iri_that_both_parsers_keep(path):
    iri = web_iri("https://a.example/x" + path + "x")
    assert iri.startswith("https://a.example/")
    assert read_back(turtle.iri(iri)) == (iri, iri)


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("a b", "a%20b"),
        ("a[1]", "a%5B1%5D"),
        ("100%", "100%25"),
        ("a%20b", "a%20b"),
        ("a#b#c", "a#b%23c"),
        ("<a>", "%3Ca%3E"),
    ],
)
def test_what_an_iri_cannot_hold_is_percent_encoded(path, written):
    assert read_back(turtle.iri(web_iri("https://a.example/" + path))) == ("https://a.example/" + written,) * 2


@given(st.lists(st.none() | st.text(min_size=1), min_size=1).filter(any), st.lists(st.none() | DOIS))
@pytest.mark.lengthy
def test_a_list_is_written_as_its_members_are(texts, dois):
    for leads in ((" a ", ""), (" a ", " b ", "")):
        assert turtle.text_lines(leads, texts) == turtle.term_lines(leads, [turtle.literal(t) or "" for t in texts])
    assert iris.doi_terms(dois) == [turtle.iri(doi and iris.doi_iri(doi)) or "" for doi in dois]


@given(st.floats(-1e6, 1e6))
def test_a_score_keeps_every_digit_up_to_the_eighteenth_place(score):
    assert {Decimal(text) for text in read_back(turtle.decimal(score))} == {round(Decimal(repr(score)), 18)}


@given(st.lists(DOIS, min_size=2, max_size=8, unique=True))
@pytest.mark.lengthy
def test_different_dois_get_different_pages_that_are_safe_folders(dois):
    pages = {iris.work_page("doi:" + doi) for doi in dois}
    assert len(pages) == len(dois)
    assert all(re.fullmatch(r"work/10\.5555/(?!\.)[a-z0-9._~-]{1,120}(?<!\.)/", page) for page in pages)


@pytest.mark.parametrize(
    ("text", "segment"),
    [
        ("a/b~c", "a~2fb~7ec"),
        ("..", "~2e~2e"),
        ("cmp.", "cmp~2e"),
        ("con", "~63on"),
        ("nul.1", "~6eul.1"),
        ("é", "~c3~a9"),
    ],
)
def test_page_segments(text, segment):
    assert iris.segment(text) == segment


def test_dot_segments_cannot_lead_a_doi_elsewhere():
    assert iris.doi_iri("10.5555/../../x") == "https://doi.org/10.5555%2F..%2F..%2Fx"


def test_iris_that_are_no_prefixed_names_read_back_the_same(publish):
    built = publish(crossref("ab(12)3", author=[{"family": "Tester"}]), crossref("ab.", author=[{"family": "Tester"}]))
    parsed = pyoxigraph.parse(path=built.folder / "works.ttl")
    subjects = {quad.subject.value for quad in parsed}
    assert {
        "https://doi.org/10.5555/ab(12)3",
        "https://doi.org/10.5555/ab.",
        BASE + "work/10.5555/ab~2e/#author-1",
    } <= subjects
    assert subjects <= set(map(str, built.graph.subjects()))


def test_a_work_stands_before_its_parts_which_are_in_short_form(examples):
    blocks = (examples.folder / "works.ttl").read_text().split("\n\n@prefix w: ")[1:]
    assert len(blocks) == 5
    for block in blocks:
        subjects = re.findall(r"^(\S+) a ", block.partition("\n\n")[0], re.MULTILINE)
        assert subjects[0].startswith("<https://doi.org/")
        assert all(subject.startswith("w:") for subject in subjects[1:])
