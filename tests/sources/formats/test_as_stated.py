"""What services' records and reference managers' files state in their less obvious fields."""

import pytest

from bibgraph.model.degrees import level_of
from bibgraph.model.work import Identifier
from tests.rdf.test_reader import round_trip
from tests.sources.formats.reading import ids, outcomes, people, work, works
from tests.support import crossref, openalex, write_lines


def deposited(name, raw_type, type="article", **location):
    place = {"source": None, "raw_source_name": name, "raw_type": raw_type, **location}
    return work(openalex(type=type, primary_location=place))


def ris(type, *lines):
    return work("\n".join([f"TY  - {type}", "TI  - Kites", *lines, "ER  - \n"]))


def repository(name):
    return {"type": "repository", "display_name": name}


@pytest.mark.parametrize(
    ("raw_type", "type", "location", "kind", "venue"),
    [
        ("proceedings-article", "article", {}, "proceedings-article", "proceedings"),
        ("proceedings-article", "review", {}, "review", "proceedings"),
        ("journal-article", "article", {}, "journal-article", "journal"),
        ("book-chapter", "article", {}, "book-chapter", "book"),
        ("other", "other", {}, "other", "container"),
        (None, "article", {"id": "mag:1"}, "article", "container"),
        (None, "article", {"source": repository("PubMed")}, "journal-article", "journal"),
        (
            "proceedings-article",
            "article",
            {"source": {"type": "journal", "display_name": "Sand 2020"}},
            "proceedings-article",
            "proceedings",
        ),
    ],
)
def test_openalex_gives_the_venue_and_type_as_deposited(raw_type, type, location, kind, venue):
    found = deposited("Sand 2020", raw_type, type, **location)
    assert (found.kind, found.venue.kind, found.venue.titles) == (kind, venue, ("Sand 2020",))


@pytest.mark.parametrize(
    ("name", "raw_type", "location", "kind"),
    [
        ("https://example.org/mice.pdf", "text", {}, "article"),
        ("www.example.org", "proceedings-article", {}, "proceedings-article"),
        ("Tester, A 2009, Kites. in Sand", "info:eu-repo/semantics/publishedVersion", {}, "article"),
        ("Tester, A, Kites", "conferenceObject", {"source": repository("Sample Portal")}, "proceedings-article"),
        ("SSRN Journal", "journal-article", {"source": repository("SSRN Journal")}, "article"),
    ],
)
def test_an_address_a_citation_or_a_repository_is_no_venue(name, raw_type, location, kind):
    found = deposited(name, raw_type, **location)
    assert (found.kind, found.venue, found.series) == (kind, None, None)


def test_the_entry_in_pubmed_is_an_identifier_and_no_full_text():
    pubmed, copy = "https://pubmed.ncbi.nlm.nih.gov/123456", "https://repository.example.edu/1"
    found = work(openalex(ids={"pmid": pubmed}, locations=[{"landing_page_url": url} for url in (pubmed, copy)]))
    assert [link.url for link in found.links] == [copy]
    assert Identifier("pmid", "123456") in found.identifiers


def test_an_entry_in_doaj_is_no_full_text():
    urls = "https://journal.example.org/1", "https://doaj.org/article/0a1b", "https://repository.example.edu/1"
    found = work(openalex(locations=[{"landing_page_url": url} for url in urls], open_access={"oa_url": urls[1]}))
    assert [link.url for link in found.links] == [urls[0], urls[2]]


def test_openaire_gives_the_journals_issn_as_what_the_work_is_part_of():
    found = work(
        """<resource xmlns="http://namespace.openaire.eu/schema/oaire/" xmlns:d="http://datacite.org/schema/kernel-4">
        <d:titles><d:title>Kites</d:title></d:titles>
        <resourceType resourceTypeGeneral="literature">journal article</resourceType>
        <d:relatedIdentifiers>
        <d:relatedIdentifier relatedIdentifierType="ISSN" relationType="IsPartOf">0264-3561</d:relatedIdentifier>
        <d:relatedIdentifier relatedIdentifierType="ISSN" relationType="Cites">0028-0836</d:relatedIdentifier>
        </d:relatedIdentifiers><citationTitle>Winds</citationTitle></resource>"""
    )
    assert (found.venue.titles, found.venue.issns) == (("Winds",), ("0264-3561",))


def test_the_deposited_name_is_a_thesis_university_a_preprints_server_and_a_books_series():
    assert deposited("Sample University", "dissertation", "dissertation").institutions[0].name == "Sample University"
    assert deposited("KiteRxiv", "posted-content", "preprint").provider == "KiteRxiv"
    assert deposited("Kite Notes", "book", "book").series.titles == ("Kite Notes",)


@pytest.mark.parametrize("field", ["approved", "posted", "published"])
def test_crossref_without_a_date_of_issue_is_dated_by_another(field):
    other = {field: {"date-parts": [[2019, 5, 25]]}}
    assert work(crossref(type="dissertation", issued={"date-parts": [[None]]}, **other)).issued == "2019-05-25"
    assert work(crossref(type="dissertation", issued={"date-parts": [[2020]]}, **other)).issued == "2020"


@pytest.mark.parametrize(
    ("fields", "server"),
    [
        ({"institution": [{"name": "bioRxiv"}], "group-title": "Genetics"}, "bioRxiv"),
        ({"group-title": "SocArXiv"}, "SocArXiv"),
        ({"group-title": "Chemistry", "DOI": "10.26434/chemrxiv-1"}, "ChemRxiv"),
        ({"group-title": "Chemistry"}, None),
    ],
)
def test_a_preprint_has_its_server(fields, server):
    found = work(crossref(type="posted-content", subtype="preprint") | fields)
    assert (found.provider, found.institutions) == (server, ())


def datacite(name="a", **fields):
    return {"doi": f"10.5555/{name}", "titles": [{"title": name}], "types": {"resourceTypeGeneral": "Text"}, **fields}


def test_deposited_versions_are_relations():
    other = Identifier("doi", "10.5555/b")
    for type in ("is-preprint-of", "has-preprint", "is-version-of", "has-version"):
        [found] = work(crossref(relation={type: [{"id": "10.5555/B", "id-type": "doi"}]})).relations
        assert (found.type, found.target) == (type, other)
    for word, type in {
        "IsVersionOf": "is-version-of",
        "HasVersion": "has-version",
        "IsNewVersionOf": "is-new-version-of",
        "IsPreviousVersionOf": "is-previous-version-of",
    }.items():
        related = {
            "relationType": word,
            "relatedIdentifier": "https://doi.org/10.5555/b",
            "relatedIdentifierType": "URL",
        }
        [found] = work(datacite(relatedIdentifiers=[related])).relations
        assert (found.type, found.target) == (type, other)


@pytest.mark.parametrize(
    "envelope",
    [
        lambda records: records,
        lambda records: [{"data": {"type": "dois", "attributes": record}} for record in records],
        lambda records: {"data": [{"type": "dois", "attributes": record} for record in records]},
    ],
)
@pytest.mark.parametrize("hidden", [{"state": "draft"}, {"state": "Registered"}, {"isActive": False}])
def test_only_findable_dois_are_read(envelope, hidden):
    found = works(envelope([datacite("a", state="findable", isActive=True), datacite("b", **hidden), datacite("c")]))
    assert [one and one.doi for one in found] == ["10.5555/a", None, "10.5555/c"]


def test_only_findable_dois_are_read_from_a_sheet():
    found = works("doi,state,title\n10.5555/a,findable,Kites\n10.5555/b,draft,Wind\n")
    assert [one and one.doi for one in found] == ["10.5555/a", None]


def test_a_doi_that_was_taken_down_is_not_published_from_an_earlier_export(publish, tmp_path):
    records = [
        datacite("a"),
        datacite("secret", state="findable", updated="2020-01-01T00:00:00Z"),
        datacite("secret", state="registered", updated="2021-01-01T00:00:00Z"),
    ]
    folder = publish(write_lines(tmp_path / "dois.jsonl", records)).folder
    assert b"10.5555/a" in (folder / "works.ttl").read_bytes()
    assert (folder / "problems.csv").read_text().count("not-findable") == 1
    assert [path.name for path in folder.rglob("*") if path.is_file() and b"secret" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("level", "words"),
    [
        (
            "Master's thesis",
            "masterThesis|M.Sc.|MA|Mestrado em Física|Masterarbeit|Magíster|c_bdcc|硕士论文|Yüksek Lisans",
        ),
        ("Bachelor's thesis", "info:eu-repo/semantics/bachelorThesis|B.A.|Trabajo de fin de grado|Bakalářská práce"),
        ("Doctoral thesis", "Ph.D.|PhD thesis|doctoralThesis|Doktorarbeit|Doutorado|Thèse de doctorat|博士論文"),
        (None, "Thesis|Dissertation|Mathematics|Bauwesen|12"),
    ],
)
def test_the_level_of_a_thesis(level, words):
    assert {word: level_of(word) for word in words.split("|")} == dict.fromkeys(words.split("|"), level)


@pytest.mark.parametrize("type", ["Masterarbeit", "Thesis (Masters)", "Tesis de maestría", "硕士论文"])
def test_a_thesis_is_known_by_any_word_for_it(type):
    registered = datacite(types={"resourceTypeGeneral": "Text", "resourceType": type})
    for found in (work(f"Title,Type\nKites,{type}\n"), work(registered), deposited(None, type)):
        assert (found.kind, found.degrees) == ("dissertation", ("Master's thesis",))


def test_datacites_hosting_university_is_that_of_a_thesis():
    hosts = [{"name": name, "contributorType": "HostingInstitution"} for name in ("Data Store", "Sample University")]
    found = work(datacite(types={"resourceTypeGeneral": "Dissertation"}, contributors=hosts))
    assert [place.name for place in found.institutions] == ["Sample University"]


@pytest.mark.parametrize("number", ["9781555550219", "978-1-55555-021-9 (pbk.)", "ISBN 9781555550219"])
def test_a_reports_isbn_is_not_its_number(number):
    assert ids(ris("RPRT", f"SN  - {number}", "M1  - KI-17")) == {"isbn": "9781555550219", "number": "KI-17"}
    assert ids(work(f"@techreport{{a, title={{Kites}}, number={{{number[:18]}}}}}")) == {"isbn": "9781555550219"}


def test_a_reports_issn_is_that_of_its_series_and_its_number_stays():
    assert ris("RPRT", "SN  - 0028-0836").series.issns == ("0028-0836",)
    assert ids(ris("RPRT", "SN  - 2020-0011")) == {"number": "2020-0011"}


def test_endnote_gives_a_reports_publisher_as_its_third_kind_of_author():
    tagged = work("%0 Report\n%T Kites\n%I Kite Institute\n%Y Sample Press\n%@ KI-17\n")
    for found in (ris("RPRT", "PB  - Kite Institute", "A3  - Sample Press", "M1  - KI-17"), tagged):
        assert (found.publisher, found.institutions[0].name) == ("Sample Press", "Kite Institute")
        assert (found.contributors, ids(found)) == ((), {"number": "KI-17"})
    assert people(ris("RPRT", "A3  - van Probe, Cy"), "contributor") == [("Cy", "van Probe")]


@pytest.mark.parametrize("tag", ["U1", "U2", "N1", "AN"])
def test_an_id_with_its_scheme_behind_it(tag):
    assert ids(ris("JOUR", f"{tag}  - 99000004 [PMID]", f"{tag}  - 17")) == {"pmid": "99000004"}


@pytest.mark.parametrize(
    "name",
    [
        "family=Tester, given=Ada, prefix=van useprefix=false",
        "given=Ada given-i=A prefix=van family=Tester",
        "family = {Tester}, prefix = {van} useprefix = true, given = {Ada}",
    ],
)
def test_the_parts_of_an_extended_name_need_no_commas(name):
    assert people(work(f"@book{{a, title={{Kites}}, author={{{name}}}}}")) == [("Ada", "van Tester")]


def test_entries_inside_a_comment_are_not_read_unless_it_is_never_closed():
    entries = "@comment{\n@book{a, title={Draft}}\n@book{b, title={Old}}\nEND\n@book{c, title={Kites}}\n"
    assert [found.title for found in works(entries.replace("END", "}"))] == ["Kites"]
    assert [found.title for found in works(entries.replace("END", ""))][-2:] == ["Old", "Kites"]


def test_private_tags_are_no_keywords():
    mendeley = work("@book{a, title={Kites}, keywords={Wind,for chapter 2}, mendeley-tags={for chapter 2}}")
    tagged = ris("JOUR", *(f"KW  - {tag}" for tag in ("To-Read", "_tablet", "/unread", "⛔ No DOI found", "Wind")))
    assert [[term.label for term in found.keywords] for found in (mendeley, tagged)] == [["Wind"], ["Wind"]]


def test_the_other_names_show_that_md_is_a_degree():
    assert people(work("Title,Authors\nKites,Ada Tester MD; Bo Sample\n")) == [("Ada", "Tester"), ("Bo", "Sample")]
    assert people(work("Title,Authors\nKites,Garcia Lopez MD; Sample B\n"))[0] == ("MD", "Garcia Lopez")


AUTHORS = ["Li, Yan", "Li, Yong-Hua", "García López, Ada"]
ADDRESS = "Kite Lane 7, Northtown"


def sheet(column, cell):
    return f'Title,Authors,{column}\nKites,"{"; ".join(AUTHORS)}","{cell}"\n'


def bibtex(field, value):
    return f"@article{{a, title={{Kites}}, author={{{' and '.join(AUTHORS)}}}, unique-id={{x}}, {field}={{{value}}}}}"


def tagged(*lines):
    return "\n".join(["TY  - JOUR", "TI  - Kites", *(f"AU  - {name}" for name in AUTHORS), *lines, "ER  - \n"])


SCOPUS = f"Y.-H. Li; {ADDRESS}; email: li@example.org; A. García López; {ADDRESS}; email: ada@example.org"
WOS = f"Li, YH; Garcia Lopez, A (corresponding author), {ADDRESS}."


@pytest.mark.parametrize(
    ("content", "places"),
    [
        (sheet("Correspondence Address", SCOPUS), [1, 2]),
        (sheet("Correspondence Address", f"García López, A.; {ADDRESS}"), [2]),
        (sheet("Correspondence Address", f"Y.H. Li, {ADDRESS}. Email: li@example.org"), [1]),
        (sheet("Reprint Addresses", WOS), [1, 2]),
        (
            sheet("Reprint Addresses", f"Li, YH (reprint author), {ADDRESS}.; Li, Yan (reprint author), {ADDRESS}"),
            [0, 1],
        ),
        (sheet("Corresponding Authors", "Li, Yan (Kite Lane; Other Univ); Ada García López (Kite Lane)"), [0, 2]),
        (sheet("Corresponding author", "Yan Li and Ada García López"), [0, 2]),
        (sheet("Corresponding author", "Yan Li <li@example.org>"), [0]),
        (sheet("Corresponding author", "García López"), [2]),
        (sheet("Corresponding author", "Y. Li"), []),
        (sheet("Corresponding author", "yes"), []),
        (sheet("Corresponding author", "li@example.org"), []),
        (sheet("authorships.is_corresponding", "False|True|False"), [1]),
        ("Title,Authors\nKites,Yan Li; Bo Sample (corresponding author)\n", [1]),
        (bibtex("correspondence_address", SCOPUS), [1, 2]),
        (bibtex("affiliation", f"Li, YH (Corresponding Author), {ADDRESS}.\n   Li, Yan, Sample Univ."), [1]),
        (tagged("DB  - Scopus", f"N1  - Correspondence Address: {SCOPUS}"), [1, 2]),
        (tagged("DB  - Embase", f"AD  - Y.-H. Li, {ADDRESS}"), [1]),
        (f"PT J\nAF {AUTHORS[0]}\n   {AUTHORS[1]}\n   {AUTHORS[2]}\nTI Kites\nRP {WOS}\nER\n", [1, 2]),
        ("PMID- 1\nTI  - Kites\nFAU - Li, Yan\nFAU - Li, Bo\nAD  - Sample Univ. Corresponding author.\n", [1]),
        (crossref(author=[{"family": "Li"}, {"family": "Wu", "role": [{"role": "corresponding-author"}]}]), [1]),
        (openalex(authorships=[{"raw_author_name": "Yan Li", "is_corresponding": True}]), [0]),
    ],
)
def test_corresponding_authors_are_marked_without_their_addresses(content, places):
    [outcome] = outcomes(content)
    assert [place for place, person in enumerate(outcome.work.contributors) if person.is_corresponding] == places
    said = repr((outcome.work, outcome.reading.notes))
    assert "@example.org" not in said and "Kite Lane" not in said


def test_a_corresponding_author_outlasts_a_merge(publish, tmp_path):
    (other := tmp_path / "list.csv").write_text("DOI,Authors,Corresponding Author\n10.5555/a,Li Y; Wu B,Wu B\n")
    authors = [{"given": "Yan", "family": "Li"}, {"given": "Bo", "family": "Wu"}]
    folder = publish(write_lines(tmp_path / "in.jsonl", [crossref("a", author=authors)]), other).folder
    [found] = round_trip(folder).values()
    assert [(person.name, person.is_corresponding) for person in found.contributors] == [
        ("Yan Li", False),
        ("Bo Wu", True),
    ]


@pytest.mark.parametrize(
    "content",
    [
        sheet("Addresses", "[Li, Yan] North Univ, Oslo; [Li, Yan; Li, Yong-Hua] South Univ, Rome"),
        bibtex("affiliation", "Li, Yan, North Univ, Oslo\n   Li, Yan; Li, Yong-Hua, South Univ, Rome"),
        tagged(
            "DB  - Embase",
            "M1  - (Li Yan, li@example.org) North Univ, Oslo",
            "M1  - (Li Yan; Li Y.-H.) South Univ, Rome",
        ),
        sheet(
            "Affiliations,Authors with affiliations",
            'North Univ, Oslo; South Univ, Rome","Li Y., North Univ, Oslo, South Univ, Rome; '
            "Li Y.-H., South Univ, Rome; García López A.",
        ),
    ],
)
def test_each_author_gets_their_own_affiliations(content):
    found = [[place.name for place in person.affiliations] for person in work(content).contributors]
    assert found == [["North Univ, Oslo", "South Univ, Rome"], ["South Univ, Rome"], []]


def test_namesakes_get_their_own_researcher_ids():
    found = work(sheet("Researcher Ids", "Li, Yong-Hua/A-1234-2008; LI, YAN/B-5678-2010")).contributors
    assert [[profile[-11:] for profile in person.same_as] for person in found] == [["B-5678-2010"], ["A-1234-2008"], []]
