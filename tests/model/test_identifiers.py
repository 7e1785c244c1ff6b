import pytest
from hypothesis import given
from hypothesis import strategies as st

from bibgraph.model import identifiers
from bibgraph.model.iso_codes import language_tag
from bibgraph.model.licences import canonical_licence
from bibgraph.model.urls import web_iri


@pytest.mark.parametrize(
    ("spelling", "doi"),
    [
        ("10.5555/AbC", "10.5555/abc"),
        (" doi:10.5555/abc\n", "10.5555/abc"),
        ("DOI: 10.5555/abc", "10.5555/abc"),
        ("https://doi.org/10.5555/a%2Fb%23", "10.5555/a/b#"),
        ("http://dx.doi.org/10.5555/a%2525", "10.5555/a%25"),
        ("10.5555/a%2Fb", "10.5555/a%2fb"),
        ("10.5555/1\u20102\u20133", "10.5555/1-2-3"),
        ("10.5555/É", "10.5555/É"),
        ("10.5555/1&lt;2%3E", "10.5555/1<2>"),
        ("10.5488/cmp.", "10.5488/cmp."),
        ("10.5555/abc. Epub 2020", None),
        ("10.5555/ abc", None),
        ("10.5555/", None),
        ("", None),
    ],
)
def test_doi_spellings(spelling, doi):
    assert identifiers.doi(spelling) == doi


@pytest.mark.parametrize(
    ("normalise", "spelling", "expected"),
    [
        (identifiers.orcid, "http://orcid.org/0000-0002-1694-233x", "0000-0002-1694-233X"),
        (identifiers.orcid, "0000000218250097", "0000-0002-1825-0097"),
        (identifiers.orcid, "0000-0002-1825-0098", None),
        (identifiers.ror, "https://ror.org/02TWCFP32/", "02twcfp32"),
        (identifiers.ror, "grid.5037.1", None),
        (identifiers.issn, "00280836", "0028-0836"),
        (identifiers.issn, "0028-0837", None),
        (identifiers.issn, "0000-0000", None),
        (identifiers.isbn, "0-306-40615-2", "9780306406157"),
        (identifiers.isbn, "http://id.crossref.org/isbn/978-0-306-40615-7", "9780306406157"),
        (identifiers.isbn, "9780306406158", None),
        (identifiers.pmid, "https://pubmed.ncbi.nlm.nih.gov/31986264", "31986264"),
        (identifiers.pmcid, "https://www.ncbi.nlm.nih.gov/pmc/articles/7159299", "PMC7159299"),
        (identifiers.arxiv, "arXiv:2311.16162v2", "2311.16162"),
        (identifiers.arxiv, "https://arxiv.org/abs/math.GT/0309136", "math/0309136"),
        (identifiers.openalex_work, "https://openalex.org/A1", None),
        (language_tag, "ger", "de"),
        (language_tag, "pt_br", "pt-BR"),
        (language_tag, "ENGLISH", "en"),
        (language_tag, "not a language", None),
        (web_iri, "https://a.example/x y[1]%z#a#b", "https://a.example/x%20y%5B1%5D%25z#a%23b"),
        (web_iri, "javascript:alert(1)", None),
        (web_iri, "http:///no/host", None),
        (
            canonical_licence,
            "http://creativecommons.org/licenses/by/4.0/legalcode",
            "https://creativecommons.org/licenses/by/4.0/",
        ),
        (
            canonical_licence,
            "http://creativecommons.org/licenses/by/3.0/de",
            "https://creativecommons.org/licenses/by/3.0/de/",
        ),
    ],
)
def test_other_spellings(normalise, spelling, expected):
    assert normalise(spelling) == expected


NORMAL_FORMS = [
    (identifiers.doi, "10.5555/a<b>", ["doi:", "DOI: ", "https://doi.org/", "http://dx.doi.org/"]),
    (identifiers.openalex, "W2741809807", ["https://openalex.org/"]),
    (identifiers.pmid, "29456894", ["https://pubmed.ncbi.nlm.nih.gov/"]),
    (identifiers.arxiv, "2311.16162", ["arXiv:", "https://arxiv.org/abs/"]),
    (identifiers.orcid, "0000-0002-1825-0097", ["https://orcid.org/", "http://orcid.org/"]),
    (identifiers.ror, "02twcfp32", ["https://ror.org/"]),
    (identifiers.issn, "0028-0836", []),
    (identifiers.isbn, "9780306406157", []),
    (web_iri, "https://a.example/%3C?b=1#c", []),
]


@pytest.mark.parametrize(("normalise", "normal", "starts"), NORMAL_FORMS)
@given(st.data())
def test_any_usual_spelling_gives_the_normal_one(normalise, normal, starts, data):
    start, space = data.draw(st.sampled_from(["", *starts])), data.draw(st.sampled_from(["", " ", "\t", "\u00a0"]))
    assert normalise(f"{space}{start}{normal}{space}") == normal
