import pytest

from tests.link.records import CARBERRY, link
from tests.support import BASE, SCHEMA, contributors, doi, values

SCOPUS = "https://www.scopus.com/authid/detail.uri?authorId=57190000001"
RESEARCHER = "https://www.webofscience.com/wos/author/record/K-7689-2014"
OPENALEX = "https://openalex.org/A5000000001"
EXPORTS = {
    "names.csv": (
        'Author full names,Title,DOI\n"Quibble, Zelda (57190000002); Carberry, Josiah (57190000001)",Pots,10.5555/a\n',
        [SCOPUS],
        ["identifier", f"{BASE}person/scopus/57190000001/#id"],
    ),
    "older.csv": (
        'Authors,Author(s) ID,Title,DOI\n"Quibble Z., Carberry J.",57190000002;57190000001;,Pots,10.5555/a\n',
        [SCOPUS],
        ["identifier", f"{BASE}person/scopus/57190000001/#id"],
    ),
    "works.csv": (
        "display_name,doi,authorships.author.display_name,authorships.author.id\n"
        f"Pots,10.5555/a,Zelda Quibble|Josiah Carberry,|{OPENALEX}\n",
        [OPENALEX],
        ["identifier", OPENALEX],
    ),
    "savedrecs.txt": (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAF Quibble, Zelda\n   Carberry, Josiah\nTI Pots\n"
        "RI Carberry, Josiah/K-7689-2014\nOI Carberry, Josiah/0000-0002-1825-0097\nDI 10.5555/a\nER\n",
        [CARBERRY, RESEARCHER],
        [],
    ),
    "pubmed.nbib": (
        "PMID- 1\nTI  - Pots\nFAU - Quibble, Zelda\nAU  - Quibble Z\nFAU - Carberry, Josiah\nAU  - Carberry J\n"
        "AUID- ORCID: 0000-0002-1825-0097\nAID - 10.5555/a [doi]\n",
        [CARBERRY],
        [],
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_author_ids_of_an_export_are_kept(publish, tmp_path, name):
    text, same_as, linked = EXPORTS[name]
    (tmp_path / name).write_text(text)
    built = publish(tmp_path / name)
    person = contributors(built.graph, doi())[1]
    assert values(built.graph, person, SCHEMA.sameAs) == same_as
    assert link(built, person) == linked


def test_scopus_saying_that_there_is_no_id_leaves_no_column_unused(publish, tmp_path):
    row = "[No author name available],[No author id available],Pots,10.5555/a"
    (tmp_path / "scopus.csv").write_text(f"Authors,Author(s) ID,Title,DOI\n{row}\n")
    assert "Author(s) ID" not in str(publish(tmp_path / "scopus.csv").report)
