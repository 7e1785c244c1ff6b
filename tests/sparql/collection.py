"""A few works among which every stored query finds something, and the rows that each must give."""

from bibgraph.rdf.iris import named_organization_page
from tests.support import crossref, openalex

ANN, BO = "https://orcid.org/0000-0002-1825-0097", "https://orcid.org/0000-0002-1694-233X"
LAB, INSTITUTE = "https://ror.org/02twcfp32", "https://ror.org/026vcq606"
A, B, C, N, X, Y = (f"https://doi.org/10.5555/{suffix}" for suffix in "abcnxy")
FUND, CC_BY = "https://doi.org/10.13039/100000001", "https://creativecommons.org/licenses/by/4.0/"
KITES = "Kites: a scheduler"
TRUST = "https://example.org/" + named_organization_page("Local Trust") + "#id"
JOURNAL = "https://example.org/venue/issn/0028-0836/#id"


def author(given, family, orcid=None, place=None, ror=None):
    ids = {"id": [{"id": ror, "id-type": "ROR"}]} if ror else {}
    return {"given": given, "family": family, "ORCID": orcid, "affiliation": [{"name": place, **ids}] if place else []}


RECORDS = [
    crossref(
        "a",
        title=["Kites"],
        subtitle=["a scheduler"],
        author=[
            author("Bo", "Sample", BO, "Example Institute", INSTITUTE),
            author("Ann", "Tester", ANN, "Example Lab", LAB),
        ],
        container_title=["Example Journal"],
        ISSN=["0028-0836", "1476-4687"],
        funder=[{"name": "Example Fund", "DOI": FUND, "award": ["G-1"]}, {"name": "Local Trust", "award": ["T-1"]}],
        license=[{"URL": CC_BY}],
        reference=[
            {"DOI": "10.5555/x", "article-title": "Old kites"},
            {"DOI": "10.5555/b"},
            {"unstructured": "A letter."},
        ],
        subject=["Flight"],
        is_referenced_by_count=4,
    ),
    crossref(
        "b",
        title=["=Strings"],
        issued={"date-parts": [[2019]]},
        author=[author("A.", "Tester", ANN, "Example Lab", LAB), author("Cy", "Other", None, "Home Office")],
        container_title=["Example Journal"],
        ISSN=["1476-4687"],
        funder=[{"name": "Example Fund", "DOI": FUND}],
        reference=[{"DOI": "10.5555/x"}, {"DOI": "10.5555/y"}],
    ),
    crossref("c", type="proceedings-article", title=["Tails"], event={"name": "KiteConf", "location": "Online"}),
    crossref(
        "n",
        title=["Notice"],
        update_to=[{"DOI": "10.5555/b", "type": "retraction", "updated": {"date-parts": [[2021, 3]]}}],
    ),
    openalex(1, doi=A, title="Kites", cited_by_count=9, open_access={"is_oa": True, "oa_status": "gold"}),
    {
        "id": "W3",
        "doi": "10.5555/c",
        "type": "article",
        "prediction": {"genre_gemma": "empirical", "prediction_status": "unchecked"},
    },
]

_COUNTS = {
    "works": 4,
    "authorships": 4,
    "people with an ORCID": 2,
    "venues": 1,
    "grants": 2,
    "references": 5,
    "citation links": 4,
}
_COUNTS |= {"cited works": 3, "retracted works": 1, "source records": 6, "predictions": 1}
_OF_A, _OF_B = (0, "JournalArticle", "gold"), (0, "JournalArticle", "not stated")  # our share, type and access
_COVERED = {
    "title": 4,
    "DOI": 4,
    "date": 4,
    "authors": 2,
    "an ORCID": 2,
    "an affiliation": 2,
    "a ROR id": 2,
    "venue": 2,
    "publisher": 0,
}
_COVERED |= {"language": 0, "licence": 1, "a funder": 2, "an award": 1, "a citation link": 2, "a topic": 1}
_FABIO = "http://purl.org/spar/fabio/"

# For each stored query: its parameters, and its rows.
EXPECTED = {
    "overview": ({}, list(_COUNTS.items())),
    "coverage": ({}, [(fact, count, count * 25) for fact, count in _COVERED.items()]),
    "works": ({"year": 2019}, [(B, "=Strings", 2019, "Example Journal")]),
    "search": ({"text": "KITES: A sched"}, [(A, "Kites", "a scheduler", 2021)]),
    "work": (
        {"doi": "DOI:10.5555/A"},
        [
            (KITES, 2021, "Example Journal", 1, "Bo Sample", BO),
            (KITES, 2021, "Example Journal", 2, "Ann Tester", ANN),
        ],
    ),
    "by-year": ({}, [(2019, 1), (2021, 3)]),
    "by-type": (
        {},
        [(_FABIO + "JournalArticle", "JournalArticle", 3), (_FABIO + "ProceedingsPaper", "ProceedingsPaper", 1)],
    ),
    "by-venue": ({}, [(JOURNAL, "Example Journal", 2)]),
    "by-author": ({}, [(ANN, "Ann Tester", 2, ANN), (BO, "Bo Sample", 1, BO)]),
    "by-author-name": ({}, [("A. Tester", 1), ("Ann Tester", 1), ("Bo Sample", 1), ("Cy Other", 1)]),
    "linked-institutions": ({}, [(LAB, "Example Lab", 2), (INSTITUTE, "Example Institute", 1)]),
    "by-institution": (
        {},
        [(LAB, "Example Lab", 2, 1), ("", "Home Office", 1, 0.5), (INSTITUTE, "Example Institute", 1, 0.5)],
    ),
    "cross": (
        {"rows": "year", "columns": "funder"},
        [
            (2019, FUND, 1, "2019", "Example Fund"),
            (2021, FUND, 1, "2021", "Example Fund"),
            (2021, TRUST, 1, "2021", "Local Trust"),
            (2021, "none stated", 2, "2021", "none stated"),
        ],
    ),
    "authorships": (
        {},
        [
            (A, KITES, 2021, 1, "Bo Sample", BO, None, None, "Example Institute", None, "", 0.5, *_OF_A),
            (A, KITES, 2021, 2, "Ann Tester", ANN, None, None, "Example Lab", None, "", 0.5, *_OF_A),
            (B, "=Strings", 2019, 1, "A. Tester", ANN, None, None, "Example Lab", None, "", 0.5, *_OF_B),
            (B, "=Strings", 2019, 2, "Cy Other", None, None, None, "Home Office", None, "", 0.5, *_OF_B),
        ],
    ),
    "person-works": (
        {"orcid": "0000000218250097"},
        [(A, KITES, 2021, "Ann Tester", "author", 2), (B, "=Strings", 2019, "A. Tester", "author", 1)],
    ),
    "co-authors": ({"orcid": "orcid.org/0000-0002-1825-0097"}, [("Bo Sample", BO, 1, BO), ("Cy Other", "", 1, "")]),
    "institution-works": ({"ror": "026VCQ606"}, [(A, KITES, 2021)]),
    "institution-partners": ({"ror": LAB}, [(INSTITUTE, "Example Institute", 1)]),
    "funders": ({}, [(FUND, "Example Fund", 2), (TRUST, "Local Trust", 1)]),
    "awards": ({}, [(FUND, "Example Fund", "G-1", 1), (TRUST, "Local Trust", "T-1", 1)]),
    "funder-works": ({"funder": "10.13039/100000001"}, [(A, KITES, 2021, "G-1"), (B, "=Strings", 2019, None)]),
    "most-cited": ({}, [(X, 2, "Old kites"), (B, 1, "=Strings"), (Y, 1, "")]),
    "citation-counts": (
        {},
        [(A, KITES, "OpenAlex", 9, "2026-01-01T00:00:00Z"), (A, KITES, "Crossref", 4, "2026-01-01T00:00:00Z")],
    ),
    "cited-by": ({"doi": "http://dx.doi.org/10.5555/X"}, [(A, KITES, 2021), (B, "=Strings", 2019)]),
    "references": (
        {"doi": A},
        [
            (1, X, None, None, "Old kites", None),
            (2, B, None, None, None, None),
            (3, None, None, None, None, "A letter."),
        ],
    ),
    "co-cited": ({"doi": X}, [(B, 1, "=Strings"), (Y, 1, "")]),
    "shared-references": ({"doi": A}, [(B, "=Strings", 2019, 1)]),
    "licenses": ({}, [("none stated", 3), ("cc-by", 1)]),
    "open-access": ({}, [("not stated", 3), ("gold", 1)]),
    "retracted": ({}, [(B, "=Strings", 2019, N)]),
    "cites-retracted": ({}, [(A, KITES, 2021, B, "=Strings")]),
    "updates": ({}, [(B, "=Strings", "retraction", N, "2021-03")]),
    "events": ({}, [("KiteConf", "Online", 1)]),
    "predictions": ({}, [(C, "Tails", "genre", "gemma", "empirical", None, "unchecked")]),
    "totals": ({}, [("works", 4), ("open access", 1), ("with a funder", 2), ("retracted", 1)]),
    "linked": ({}, [("affiliations", 4, 3, 75), ("funders", 3, 2, 67), ("authors", 4, 3, 75)]),
    "open-access-by-year": ({}, [(2019, 1, 0, 0, 1, 0), (2021, 3, 1, 0, 2, 33)]),
    "grant-works": ({"grant": "Grant no. g1"}, [(KITES, 2021, "Example Fund", "G-1", A)]),
    "name-works": ({"name": "OTHER, Cy"}, [("=Strings", 2019, "Cy Other", B, None)]),
    "person-citations": ({"orcid": "Ann Tester"}, [("Crossref", 1, 4, 4, 1), ("OpenAlex", 1, 9, 9, 1)]),
    "lacking": ({"fact": "authors"}, [("Tails", 2021, C), ("Notice", 2021, N)]),
    "by-prediction": ({}, [("genre", "empirical", "gemma", "unchecked", 1)]),
    "prediction-works": ({"label": "empirical"}, [("Tails", 2021, "genre", "gemma", "unchecked", C)]),
    "prediction-by-year": ({"label": "empirical", "facet": "genre"}, [(2021, "genre", "gemma", "unchecked", 1)]),
    "prediction-by-route": ({"label": "empirical"}, [("none stated", "genre", "gemma", "unchecked", 1)]),
}
