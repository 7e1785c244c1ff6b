# ruff: noqa: E501
"""One invented article in each vendor's dialect."""

import pytest

from tests.sources.formats.reading import ids, outcomes, people, warnings, work

ORCID = "0000-0002-1825-0097"
FULL = [("Ada", "Tester"), ("Bo", "van Sample")]
DOTTED = [("A.", "Tester"), ("B.", "van Sample")]
BARE = [("A", "Tester"), ("B", "van Sample")]

EXPORTS = {
    "zotero csv": """\ufeff"Key","Item Type","Publication Year","Author","Title","Publication Title","ISSN","DOI","Date","Pages","Issue","Volume","Type","Extra","Manual Tags"
"AB12","journalArticle","2021","Tester, Ada; van Sample, Bo","Kites, at night","Sample Letters","0000-0019","10.5555/kite","2021-03-04","45-67","3","12","","PMID: 123
lent to a friend","kites; night"
""",
    "scopus csv": """"Authors","Author full names","Title","Year","Source title","Volume","Cited by","DOI","Affiliations","Authors with affiliations","Funding Details","References","ISSN","Document Type","Open Access","Source","EID"
"Tester A.; van Sample B.","Tester, Ada (5550000001); van Sample, Bo (5550000002)","Kites, at night",2021,"Sample Letters","12",7,"10.5555/kite","Sample Univ, Oslo; Kite Lab","Tester A., Sample Univ, Oslo; van Sample B., Kite Lab","Kite Fund, KF, (A-1, B-2)","Mock C.; Dummy D.E., Strings, Lett, 5, (2019); Tails, (2001)","00000019","Article","All Open Access; Gold Open Access","Scopus","2-s2.0-555"
""",
    "older scopus csv": """Authors,Title,Year,Source title,DOI,Authors with affiliations,Funding Details,Document Type,Source,EID
"Tester A., van Sample B.","Kites, at night",2021,"Sample Letters","10.5555/kite","Tester, A., Sample Univ, Oslo; van Sample, B., Kite Lab","Kite Fund, KF: A-1, B-2",Article,Scopus,2-s2.0-555
""",
    "wos csv": f"""Publication Type,Authors,Author Full Names,Article Title,Source Title,Document Type,Addresses,ORCIDs,Funding Orgs,Publication Date,Publication Year,DOI,UT (Unique WOS ID)
J,"Tester, A; van Sample, B","Tester, Ada; van Sample, Bo","Kites, at night",Sample Letters,,"[Tester, Ada] Sample Univ, Oslo; [van Sample, Bo] Kite Lab","van Sample, B./{ORCID}","Kite Fund, KF [A-1, B-2]",MAR 4,2021,10.5555/kite,WOS:000555000000001
""",
    "wos tab": "PT\tAU\tAF\tTI\tSO\tDT\tAB\tPD\tPY\tDI\nJ\tTester, A; van Sample, B\tTester, Ada; van Sample, Bo\t"
    'Kites, at night\tSample Letters\tArticle\t"Up we go\tMAR 4\t2021\t10.5555/kite\t\n',
    "openalex csv": f"""id,display_name,authorships.author.display_name,authorships.author.orcid,doi,primary_location.source.display_name,primary_location.source.type,publication_date,publication_year,type
https://openalex.org/W55,"Kites, at night",Ada Tester|Bo van Sample,|https://orcid.org/{ORCID},https://doi.org/10.5555/kite,Sample Letters,journal,2021-03-04,2021,article
""",
    "lens csv": """Lens ID,Title,Date Published,Publication Year,Publication Type,Source Title,ISSNs,Author/s,PMID,DOI,References
000-000-000-000-55X,"Kites, at night",2021-03-04,2021,journal article,Sample Letters,00000019,Ada Tester; Bo van Sample,123,10.5555/kite,000-000-000-000-001
""",
    "ieee csv": """"Document Title",Authors,"Author Affiliations","Publication Title",Date Added To Xplore,"Publication Year","DOI",Funding Information,Document Identifier
"Kites, at night","A. Tester; B. van Sample","Sample Univ, Oslo; Kite Lab","Sample Letters","4 Feb 2022","2021","10.5555/kite","Kite Fund, KF(grant numbers:A-1,B-2); ","IEEE Journals"
""",
    "springer csv": """Item Title,Publication Title,Book Series Title,Item DOI,Authors,Publication Year,Content Type
"Kites, at night","Sample Letters","","10.5555/kite","Prof. Dr. Ada TesterBo van Sample","2021","Article"
""",
    "embase csv": """Title,Author Names,Source,DOI,Medline PMID
"Kites, at night","Tester A., van Sample B.",Sample Letters (2021) 12:3 (45-67). Date of Publication: 4 Mar 2021,10.5555/kite,123
""",
    "pubmed csv": """PMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year,Create Date,PMCID,NIHMS ID,DOI
123,"Kites, at night","Tester A, van Sample B.",Sample Letters. 2021 Mar 4;12(3):45-67. doi: 10.5555/kite.,Tester A,Sample Letters,2021,2020/12/01,PMC55,,10.5555/kite
""",
    "home-made csv": 'Title,Authors,Year,Journal,DOI\n"Kites, at night",Ada Tester and Bo van Sample,2021,Sample Letters,10.5555/kite\n',
    "zotero ris": """TY  - JOUR
TI  - Kites, at night
AU  - Tester, Ada
AU  - van Sample, Bo
T2  - Sample Letters
DA  - 2021/03/04/
PY  - 2021
DO  - 10.5555/kite
VL  - 12
IS  - 3
SP  - 45
EP  - 67
ER  -
""",
    "embase ris": """TY  - JOUR
Y1  - 2021
JF  - Sample Letters
DB  - Embase
C5  - 123
DO  - 10.5555/kite
A1  - Tester A.
A1  - van Sample B.
AD  - A. Tester, Sample Univ, Oslo
T1  - Kites, at night
ER  -
""",
    "ovid ris": """1.
TY  - JOUR
DO  - http://dx.doi.org/10.5555/kite
T1  - Kites, at night
A1  - Tester, Ada
A1  - van Sample, Bo
A2  - Mock, Dummy, Placeholder
Y1  - 2021//
JF  - Sample Letters
SP  - No
EP  - Specified
ER  -
NL  - Sample Lett

Link to the Ovid Full Text or citation: https://example.org/x
""",
    "scopus ris": """TY  - JOUR
TI  - Kites, at night
T2  - Sample Letters
PY  - 2021
DO  - 10.5555/kite
SN  - 00000019 (ISSN)
AU  - Tester, A.
AU  - van Sample, B.
C2  - 123
DB  - Scopus
N1  - Funding details: Kite Fund, KF: A-1, B-2
N1  - References: Mock, C., Strings (2019);
Tails (2001)
ER  -
""",
    "ieee ris": "TY  - JOUR\nTI  - Kites, at night\nJO  - Sample Letters\nAU  - A. Tester\nAU  - B. van Sample\nPY  - 2021\n"
    "DO  - 10.5555/kite\nY1  - 1 Jan.-Feb. 2021\nER  - \n",
    "endnote ris": """TY  - JOUR
AN  - 123
AU  - Tester, A.
AU  - van Sample, B.
DA  - Mar 4
DO  - 10.5555/kite
DP  - NLM
KW  - Kites
Wind, Nightly
PY  - 2021
SP  - 45-67
T2  - Sample Letters
TI  - Kites, at
night
VL  - 12
IS  - 3
ER  -
""",
    "proquest ris": "TY -  JOUR\nT1  - Kites, at night\nAN  - 555; 51\nJF  - Sample Letters\nAU  - Tester, Ada\n"
    "AU  - van Sample, Bo\nPY  - 2021\nSN  - 0000-0019, 0000-0019\nDO  - http://dx.doi.org/10.5555/kite\nER  -\n",
    "wos ris": "TY  - JOUR\nAU  - Tester, A\nAU  - van Sample, B\nTI  - Kites, at night\nT2  - Sample Letters\nDA  - MAR 4\n"
    "PY  - 2021\nDO  - 10.5555/kite\nFU  - Kite Fund, KF [A-1, B-2]\nAN  - WOS:000555000000001\nER  -\n",
    "medline": """PMID- 123
IS  - 0000-0019 (Print)
VI  - 12
IP  - 3
DP  - 2021 Mar 4
TI  - Kites, at
      night
PG  - 45-67
LID - S555 [pii]
LID - 10.5555/kite [doi]
FAU - Tester, Ada
AU  - Tester A
AD  - Sample Univ,
      Oslo
FAU - van Sample, Bo
AU  - van Sample B
AD  - Kite Lab
PT  - Journal Article
JT  - Sample Letters
""",
    "wos text": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Tester, A
   van Sample, B
AF Tester, Ada
   van Sample, Bo
TI Kites, at
   night
SO Sample Letters
DT Article
C1 [Tester, Ada] Sample Univ, Oslo
   [van Sample, Bo] Kite Lab
OI van Sample, Bo/{ORCID}
CR Mock C, 2019, LETT, V5, DOI 10.5555/String
   Dummy D, 2001, TAILS
PD MAR 4
PY 2021
DI 10.5555/kite
ER

EF
""",
    "endnote text": "%0 Journal Article\n%T Kites, at night\n%A Tester, Ada\n%A van Sample, Bo\n%J Sample Letters\n%D 2021\n%R 10.5555/kite\n",
    "scopus bibtex": """\ufeffScopus
EXPORT DATE: 01 May 2021

@ARTICLE{Tester202145,
\tauthor = {Tester, Ada and van Sample, Bo},
\ttitle = {Kites, at night},
\tyear = {2021},
\tjournal = {Sample Letters},
\tvolume = {12},
\tnumber = {3},
\tpages = {45 – 67},
\tdoi = {10.5555/kite},
\ttype = {Article},
\tnote = {Cited by: 7}
}
""",
    "wos bibtex": f"""@article{{ WOS:000555000000001,
Author = {{Tester, Ada and van Sample,
   Bo}},
Title = {{{{Kites, at
   night}}}},
Journal = {{Sample Letters}},
Year = {{2021}},
Month = {{MAR 4}},
DOI = {{10.5555/kite}},
Early Access Date = {{JAN 2021}},
ORCID-Numbers = {{van Sample, Bo/{ORCID}
   }},
Funding-Acknowledgement = {{Kite Fund, KF {{[}}A-1, B-2]}},
Unique-ID = {{WOS:000555000000001}},
}}
""",
    "mendeley bibtex": "@article{T2021,\n author = {Ada Tester and Bo van Sample},\n doi = {10.5555/kite},\n issue = {3},\n"
    " journal = {Sample Letters},\n month = {3},\n title = {Kites, at night},\n year = {2021},\n}\n",
    "biblatex": "@article{t,\n title = {Kites, at {{night}}},\n author = {Tester, Ada and family=Sample, given=Bo, prefix=van},\n"
    " date = {2021-03-04},\n journaltitle = {Sample Letters},\n doi = {10.5555/kite}\n}\n",
    "pure bibtex": '@article{55ab,\n title = "Kites, at night",\n author = "A. Tester and {van Sample}, B.",\n year = "2021",\n'
    ' month = "3",\n day = "4",\n journal = "Sample Letters",\n doi = "10.5555/kite",\n}\n',
}
AUTHORS = {
    **dict.fromkeys(("older scopus csv", "ieee csv", "embase csv", "embase ris", "scopus ris"), DOTTED),
    **dict.fromkeys(("ieee ris", "endnote ris", "pure bibtex"), DOTTED),
    **dict.fromkeys(("pubmed csv", "wos ris"), BARE),
}


@pytest.mark.parametrize("vendor", EXPORTS)
def test_title_authors_year_venue_and_doi_are_read_without_a_warning(vendor):
    [outcome] = outcomes(EXPORTS[vendor])
    found = outcome.work
    assert (found.title, found.year, found.doi) == ("Kites, at night", 2021, "10.5555/kite")
    assert (found.kind, found.venue.kind, found.venue.titles) == ("journal-article", "journal", ("Sample Letters",))
    assert people(found) == AUTHORS.get(vendor, FULL) and len(found.contributors) == 2
    assert warnings(outcome) == []


@pytest.mark.parametrize("vendor", ["zotero csv", "embase csv", "pubmed csv", "zotero ris", "endnote ris", "medline"])
def test_day_volume_issue_and_pages_are_read(vendor):
    found = work(EXPORTS[vendor])
    assert (found.issued, found.volume, found.issue) == ("2021-03-04", "12", "3")
    assert (found.pages.first, found.pages.last) == ("45", "67")


@pytest.mark.parametrize("vendor", ["zotero csv", "lens csv", "pubmed csv", "embase ris", "scopus ris", "endnote ris"])
def test_the_pmid_is_found_where_the_vendor_keeps_it(vendor):
    assert ids(work(EXPORTS[vendor]))["pmid"] == "123"


@pytest.mark.parametrize("vendor", ["scopus csv", "older scopus csv", "wos csv", "ieee csv", "medline", "wos text"])
def test_each_author_has_their_own_affiliation(vendor):
    found = work(EXPORTS[vendor])
    assert [[place.name for place in c.affiliations] for c in found.contributors] == [
        ["Sample Univ, Oslo"],
        ["Kite Lab"],
    ]


@pytest.mark.parametrize("vendor", ["wos csv", "openalex csv", "wos text", "wos bibtex"])
def test_an_orcid_goes_to_the_author_that_it_is_for(vendor):
    assert [c.orcid for c in work(EXPORTS[vendor]).contributors] == [None, ORCID]


def test_orcids_that_cannot_be_placed_go_to_nobody():
    [outcome] = outcomes(EXPORTS["openalex csv"].replace(",|https", ",https"))
    assert [c.orcid for c in outcome.work.contributors] == [None, None]
    assert "authorships.author.orcid" in outcome.reading.unmapped


@pytest.mark.parametrize(
    "vendor", ["scopus csv", "older scopus csv", "wos csv", "ieee csv", "scopus ris", "wos bibtex"]
)
def test_a_funder_is_parted_from_its_awards(vendor):
    [funding] = work(EXPORTS[vendor]).funding
    assert (funding.funder.name, [award.number for award in funding.awards]) == ("Kite Fund, KF", ["A-1", "B-2"])


def test_references_are_cut_between_works_not_between_their_authors():
    texts = [reference.text for reference in work(EXPORTS["scopus csv"]).references]
    assert texts == ["Mock C.; Dummy D.E., Strings, Lett, 5, (2019)", "Tails, (2001)"]
    assert [reference.doi for reference in work(EXPORTS["wos text"]).references] == ["10.5555/string", None]
    assert len(work(EXPORTS["scopus ris"]).references) == 2
    assert work(EXPORTS["lens csv"]).references == ()


def test_an_address_for_letters_is_no_institution():
    assert work(EXPORTS["embase ris"]).institutions == ()


def test_each_line_of_a_ris_keyword_is_one_keyword():
    assert [term.label for term in work(EXPORTS["endnote ris"]).keywords] == ["Kites", "Wind, Nightly"]


def test_counts_and_open_access_are_kept():
    found = work(EXPORTS["scopus csv"])
    assert (found.records[0].citation_count, found.is_open, found.open_status) == (7, True, "gold")
    assert work(EXPORTS["scopus bibtex"]).records[0].citation_count == 7


@pytest.mark.parametrize(
    ("cell", "status"),
    [("Green Published, gold", "gold"), ("Green Submitted, Bronze", "bronze"), ("Green; Hybrid Gold", "hybrid")],
)
def test_of_several_open_routes_the_best_is_the_status(cell, status):
    assert work(f'Title,DOI,Open Access Designations\nKites,10.5555/kite,"{cell}"\n').open_status == status


@pytest.mark.parametrize("vendor", EXPORTS)
def test_two_exports_joined_end_to_end_give_both_records(vendor):
    text = EXPORTS[vendor]
    found = outcomes(text + text.replace("10.5555/kite", "10.5555/other"))
    assert [outcome.work.doi for outcome in found] == ["10.5555/kite", "10.5555/other"]


@pytest.mark.parametrize("vendor", ["medline", "wos text", "endnote text", "zotero ris"])
@pytest.mark.parametrize(("typed", "pasted"), [(" ", "\xa0"), ("-", "–")])
def test_a_tag_that_was_pasted_from_a_web_page_is_still_a_tag(vendor, typed, pasted):
    lines = EXPORTS[vendor].splitlines()
    changed = [line if line[:1] == " " else line[:6].replace(typed, pasted) + line[6:] for line in lines]
    found, plain = work("\n".join(changed)), work(EXPORTS[vendor])
    assert (found.title, found.doi, people(found)) == (plain.title, plain.doi, people(plain))


def test_a_list_of_authors_with_no_break_spaces_shows_that_a_ris_file_has_lists():
    lines = "Ada Tester, Bo Sample, Cy Probe".replace(" ", "\xa0"), "Ada Tester, Bo Sample"
    found = outcomes("".join(f"TY  - JOUR\nAU  - {line}\nTI  - Kites\nER  - \n" for line in lines))
    assert [len(outcome.work.contributors) for outcome in found] == [3, 2]
