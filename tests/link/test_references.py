import pytest
from rdflib import Namespace, URIRef

from tests.support import BASE, BG, CITO, crossref, doi, graph_of, values

BIRO = Namespace("http://purl.org/spar/biro/")
TITLE = "Tail length and the stability of diamond kites in gusts"
REFERENCE = URIRef(BASE + "work/10.5555/citing/#ref-1")
PLACE = {"journal-title": "J. Appl. Kites", "year": "2019", "volume": "12", "first-page": "45"}


def cited(suffix="a", **fields):
    described = {
        "title": [TITLE],
        "author": [{"given": "Josiah", "family": "Carberry"}, {"given": "Annika", "family": "Prüfling"}],
        "container_title": ["Journal of Applied Kites"],
        "issued": {"date-parts": [[2019]]},
        "volume": "12",
        "page": "45-52",
    }
    return crossref(suffix, **described | fields)


def citing(*references):
    return crossref("citing", reference=[{"unstructured": r} if isinstance(r, str) else r for r in references])


def links(built):
    return graph_of(built.folder, ["links.ttl"])


def targets(built):
    return values(links(built), REFERENCE, BIRO.references)


def matched(publish, references):
    """Those of the references that lead to the cited work."""
    found = set(links(publish(cited(), citing(*references))).subjects(BIRO.references, doi("a")))
    return [item for position, item in enumerate(references, 1) if URIRef(REFERENCE[:-1] + str(position)) in found]


def test_a_reference_finds_its_work_in_any_style(publish):
    references = [
        f"Carberry, J., & Prüfling, A. (2019). {TITLE}. Journal of Applied Kites, 12(3), 45-52.",
        f"J. Carberry and A. Prufling, “{TITLE.title()},” J. Appl. Kites, 2019",
        "Carberry J. Taillength andthe stability of diamond kitesin gusts. 2019",
        "J. Carberry et al., J. Appl. Kites 12, 45 (2019)",
        {"author": "Carberry", "article-title": TITLE.replace("gusts", "gust"), "year": "2019"},
        {"author": "J Carberry", **PLACE},
        PLACE,
    ]
    assert matched(publish, references) == references


def test_a_reference_to_another_work_or_version_stays_unlinked(publish):
    references = [
        f"Tester, B. (2004). {TITLE}. Wind Letters, 3, 1-9.",
        f"Carberry, J. (2012). {TITLE}. Proceedings of the Kite Symposium.",
        f"Carberry, J. (2019). {TITLE}. arXiv:1901.00001",
        f"Carberry, J. (2019). {TITLE}. PhD thesis, Example University.",
        f"Carberry, J. (2019). {TITLE}. Example University Press.",
        f"Carberry, J. (2019). Erratum: {TITLE}. J. Appl. Kites 13, 99-100.",
        f"Carberry, J. (2019). {TITLE}. doi:10.5555/other",
        {"author": "Carberry", "article-title": TITLE + ". Part 2", "year": "2019"},
        {"author": "Tester", **PLACE},
        {**PLACE, "journal-title": "Wind Letters"},
        {"author": "Carberry", "article-title": "Bridles for box kites", **PLACE},
    ]
    assert matched(publish, references) == []


def test_a_match_is_a_citation_in_links_alone_with_its_method_and_is_counted(publish):
    built = publish(cited(), citing(PLACE, "Tester B. Something else. 2001", {"DOI": "10.5555/z"}))
    assert values(links(built), doi("citing"), CITO.cites) == [str(doi("a"))]
    assert values(links(built), REFERENCE, BG.matchedBy) == ["citation"]
    assert values(graph_of(built.folder, ["works.ttl"]), doi("citing"), CITO.cites) == [str(doi("z"))]
    assert built.report["links"]["references"] == {"total": 3, "linked": 2}


def test_a_citation_that_was_deposited_is_not_stated_again(publish):
    built = publish(cited(), citing(PLACE, {"DOI": "10.5555/a"}))
    assert (targets(built), values(links(built), doi("citing"), CITO.cites)) == ([str(doi("a"))], [])


def test_a_doi_in_the_text_names_the_work(publish):
    built = publish(cited(), citing("Our earlier study, https://doi.org/10.5555/A."))
    assert (targets(built), values(links(built), REFERENCE, BG.matchedBy)) == ([str(doi("a"))], ["identifier"])


@pytest.mark.lengthy
def test_of_two_versions_the_one_with_the_year_and_venue_is_cited_and_else_neither(publish):
    early = cited("b", container_title=["Kite Symposium"], issued={"date-parts": [[2018]]}, volume=None)
    assert targets(publish(cited(), early, citing(f"Carberry J. {TITLE}. Kite Symposium, 2018"))) == [str(doi("b"))]
    assert targets(publish(cited(), early, citing(f"Carberry J. {TITLE}."))) == []


@pytest.mark.lengthy
def test_a_work_cites_neither_itself_nor_a_much_later_one(publish):
    assert targets(publish(cited("citing", reference=[PLACE]))) == []
    later = cited(issued={"date-parts": [[2025]]})
    assert targets(publish(later, citing(f"Carberry J. {TITLE}."))) == []


def test_a_work_without_a_doi_can_be_cited(publish):
    (target,) = targets(publish(cited(DOI=None), citing(PLACE)))
    assert target.startswith(BASE + "work/key/")
