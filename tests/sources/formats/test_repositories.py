"""What repositories and catalogues hold: XML, MARC and DSpace's CSV."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import pymarc
import pytest

from bibgraph import InputError, limits
from bibgraph.config.tables import load_tables
from tests.sources.formats.reading import ids, outcomes, outcomes_of, people, work, works
from tests.support import PRISM, ROOT, SCHEMA, crossref, shared

XML = {
    path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("repositories").iterdir())
}
DSPACE = (ROOT / "tests" / "cases" / "formats" / "dspace.csv").read_text(encoding="utf-8")
MARC = pymarc.parse_xml_to_array(io.BytesIO(XML["marc"].encode()))[0].as_marc()
DI, BO = ("Di", "Müster"), ("Bo", "Sample")


def read(content):
    [found] = outcomes(content)
    assert (found.error, found.reading.notes) == ("", [])
    return found.work, found.reading.unmapped


def funding(work):
    return [(given.funder.name, *(award.number for award in given.awards)) for given in work.funding]


def record(number, stamp, terms=None, repository="example.org"):
    header = f"<identifier>oai:{repository}:{number}</identifier><datestamp>{stamp}</datestamp></header>"
    if terms is None:
        return f'<record><header status="deleted">{header}</record>\n'
    return f"<record><header>{header}<metadata><dc>{terms}</dc></metadata></record>\n"


def reply(*records, host="example.org"):
    return f"<OAI-PMH><request>https://{host}/oai</request><ListRecords>\n{''.join(records)}</ListRecords></OAI-PMH>"


@pytest.fixture
def saved(tmp_path):
    def save(*contents):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return paths

    return save


def titles(built):
    return sorted(str(title) for title in built.graph.objects(None, SCHEMA.name) if title.startswith("Kite"))


def test_dublin_core():
    w, unmapped = read(XML["oai"])
    assert (w.kind, w.title, w.issued) == ("journal-article", "Kites & their tails in a steady wind", "2021-03-04")
    assert (people(w), w.doi, ids(w), w.language) == ([DI, BO], "10.5555/kites", {"handle": "10673/11"}, "en")
    assert (w.venue.titles, w.volume, w.issue, w.pages.last) == (("Sample Letters",), "12", "3", "67")
    assert (w.is_open, w.links[0].url[-9:], funding(w)) == (True, "kites.pdf", [("EC", "123456")])
    assert (w.records[0].indexed, unmapped) == ("2022-05-06T07:08:09Z", {"dc.date", "dc.format"})


def test_mods():
    w, unmapped = read(XML["mods"])
    assert (w.kind, w.title, w.subtitle, w.issued) == ("book-chapter", "The kite", "a history", "2007")
    assert (people(w), people(w, "editor"), w.contributors[0].orcid) == ([DI], [BO], "0000-0002-1825-0097")
    assert (w.contributors[0].affiliations[0].name, w.publisher) == ("Sample University", "Sample Press")
    assert (w.venue.titles, w.pages.first, w.pages.last) == (("Things that fly",), "45", "67")
    assert (ids(w), w.links[0].url) == ({"handle": "10673/12"}, "https://repository.example.org/12")
    assert unmapped == {"classification"}


@pytest.mark.parametrize("content", [XML["marc"], MARC, b"\xef\xbb\xbf" + MARC + b"\r\n"], ids=["xml", "mrc", "bom"])
def test_marc(content):
    w, unmapped = read(content)
    assert (w.kind, w.title, w.subtitle, w.issued) == ("dissertation", "The kite", "a history", "2007")
    assert (people(w), people(w, "editor"), w.language) == ([DI, "KITE Collaboration"], [BO], "en")
    assert (w.publisher, w.place, w.degrees) == ("Sample Press", None, ("Ph. D.",))
    assert (w.institutions[0].name, len(w.topics)) == ("Sample University", 1)
    assert (ids(w), w.links, unmapped) == ({"handle": "10673/13"}, (), {"300", "856u"})


def test_invenios_marc():
    def field(tag, **subfields):
        inner = "".join(f'<subfield code="{code}">{text}</subfield>' for code, text in subfields.items())
        return f'<datafield tag="{tag}" ind1="C" ind2="4">{inner}</datafield>'

    names = field(100, a="Müster, D") + field(720, a="Müster, Di") + field(720, a="Sample, Bo")
    rest = field("037", a="hep-th/0001001") + field(245, a="Kites") + field(909, p="Sample Letters", v=12, y=2000)
    w = work(f"<record>{names}{rest}</record>")
    assert (people(w), ids(w), w.issued) == ([("D", "Müster"), BO], {"arxiv": "hep-th/0001001"}, "2000")
    assert (w.venue.titles, w.volume) == (("Sample Letters",), "12")


def test_a_related_title_is_the_host_only_of_an_article_or_chapter():
    mods = "<mods><titleInfo>Kites</titleInfo><genre>{}</genre>"
    mods += "<relatedItem><titleInfo>Air</titleInfo></relatedItem></mods>"
    assert work(mods.format("article")).venue.titles == ("Air",)
    assert work(mods.format("report")).venue is None


@pytest.mark.parametrize(("path", "is_own"), [("id/eprint/12/", True), ("communities/kites2021/", False)])
def test_a_related_page_beside_a_doi(path, is_own):
    terms = f"<title>Kites</title><identifier>10.5555/a</identifier><relation>https://example.org/{path}</relation>"
    w = work(f"<dc>{terms}</dc>")
    assert (bool(w.url), bool(w.relations)) == (is_own, not is_own)


def test_a_citation_gives_the_century_that_excel_dropped():
    assert work("dc.title,dc.date.issued,dc.identifier.citation\nKites,4/14/08,Kites (2008)\n").issued == "2008-04-14"


def test_marc_8():
    field = b"10\x1faK\xe8uhe\x1e"
    assert work(b"00048nam  2200037   4500245001000000\x1e" + field + b"\x1d").title == "Kühe"


def test_utf_8_under_a_leader_that_says_marc_8():
    field = "10\x1faKühe\x1e".encode()
    assert work(b"00048nam  2200037   4500245001000000\x1e" + field + b"\x1d").title == "Kühe"


def test_datacite():
    w, unmapped = read(XML["datacite"])
    assert (w.kind, w.title, w.doi, w.issued, people(w)) == ("dataset", "Wind speeds", "10.5555/wind", "2021", [DI])
    assert (w.contributors[0].orcid, w.contributors[0].affiliations[0].ror) == ("0000-0002-1825-0097", "02twcfp32")
    assert [(r.type, r.target.value) for r in w.relations] == [("is-supplement-to", "10.5555/kites")]
    assert (funding(w), unmapped) == ([("Sample Fund", "A-1")], {"sizes"})


def test_datacite_with_a_handle_for_its_identifier():
    w = work(XML["datacite"].replace('"DOI">10.5555/WIND', '"Handle">http://hdl.handle.net/10673/14'))
    assert (w.doi, ids(w), w.url) == (None, {"handle": "10673/14"}, "http://hdl.handle.net/10673/14")


def test_pubmed():
    w, unmapped = read(XML["pubmed"])
    assert (w.kind, w.title, w.issued, w.online) == (
        "journal-article",
        "Flight of Milvus at x=2",
        "2021-01",
        "2020-12-03",
    )
    assert (people(w), w.doi, ids(w)) == ([DI, "Kite Study Group"], "10.5555/milvus", {"pmid": "15", "pmcid": "PMC16"})
    assert (w.pages.last, w.references[0].doi, funding(w)) == ("167", "10.5555/kites", [("Sample Fund", "A-1")])
    assert unmapped == {"CoiStatement"} and "@" not in str(w)


@pytest.mark.parametrize("content", [DSPACE, DSPACE.replace("dc.", "DC.").replace("[", " [")], ids=["clean", "retyped"])
def test_dspace_csv(content):
    assert [(w.title, w.kind, w.issued, ids(w)["handle"], people(w)) for w in works(content)] == [
        ("No language", "journal-article", "2020-03", "10673/11", [("Ada", "Tester"), BO]),
        ("Any language", "journal-article", "2021", "10673/12", [("Cy", "Probe"), ("Di", "Muster")]),
        ("English", "dissertation", "2022", "10673/13", [("Cy", "Probe")]),
    ]


def test_dspace_csv_with_authority_keys_dates_from_excel_and_a_second_header():
    rows = "dc.title;dc.creator;dc.date.issued\nA;Sample, Bo::virtual::7::600;3/4/2021\nB;;3/14/2021\n"
    rows += "dc.type;dc.title\nBook;C"
    found = [(w.title, people(w), w.issued) for w in works(rows)]
    assert found == [("A", [BO], "2021-03-04"), ("B", [], "2021-03-14"), ("C", [], None)]


def test_a_mapping_that_names_dspaces_columns_still_decides(tmp_path):
    (tmp_path / "columns.toml").write_text('[columns]\n"dc.title" = "title"\n"dc.format" = "edition"\n')
    assert work("dc.title,dc.format\nKites,Second\n", tables=load_tables(tmp_path)).edition == "Second"


@pytest.mark.parametrize("encoding", ["ISO-8859-2", "UTF-16", "macintosh"])
def test_the_files_declaration_gives_its_encoding(encoding):
    assert read(XML["mods"].replace("UTF-8", encoding).encode(encoding)) == read(XML["mods"])


@pytest.mark.parametrize("by_doi", [True, False])
@pytest.mark.parametrize("deposited", ["2021-11-30", "2022"])
def test_a_deposit_joins_the_publishers_record_and_leaves_its_date(publish, saved, by_doi, deposited):
    deposit = re.sub("(<dc:date>.*\n)+", f"<dc:date>{deposited}</dc:date>", XML["oai"])
    deposit = deposit if by_doi else deposit.replace("https://doi.org/10.5555/kites", "")
    published = crossref(
        "kites",
        title=["Kites & their tails in a steady wind"],
        author=[{"given": given, "family": family} for given, family in (DI, BO)],
        issued={"date-parts": [[2021]]},
        volume="12",
        page="45-67",
        **{"container-title": ["Sample Letters"]},
    )
    built = publish(published, *saved(deposit))
    assert built.result.works == 1
    assert list(map(str, built.graph.objects(None, SCHEMA.datePublished))) == ["2021"]
    text = (built.folder / "works.ttl").read_text(encoding="utf-8")
    assert '"10673/11"' in text and "/1/kites.pdf>" in text


def test_the_newest_copy_counts_and_a_deletion_removes_only_earlier_ones(publish, saved):
    old = reply(*(record(n, "2021-01-01T10:00:00Z", f"<title>Kite {n}</title>") for n in (1, 2, 3)))
    new = reply(record(1, "2021-02-01", "<title>Kite one</title>"), record(2, "2021-02-01"), record(3, "2020-01-01"))
    built = publish(*saved(new, old))
    assert titles(built) == ["Kite 3", "Kite one"]
    assert (built.result.read, built.result.excluded, built.result.rejected) == (4, 1, 0)
    assert "records excluded because their source has since marked them as deleted: 1" in built.result.notices


def test_two_repositories_that_call_themselves_localhost_are_kept_apart(publish, saved):
    replies = [
        reply(record(1, f"202{n}-01-01", f"<title>Kite {n}</title>", "localhost"), host=f"r{n}.example") for n in (1, 2)
    ]
    assert titles(publish(*saved(*replies))) == ["Kite 1", "Kite 2"]


def test_pubmed_and_marc_delete_too(publish, saved):
    gone = "<PubmedArticleSet><DeleteCitation><PMID>15</PMID></DeleteCitation></PubmedArticleSet>"
    result = publish(*saved(XML["pubmed"], gone, XML["marc"], MARC[:5] + b"d" + MARC[6:], XML["mods"])).result
    assert (result.works, result.excluded) == (1, 2)


GOOD = record(1, "2021-01-01", "<title>Kites</title>")
BROKEN = {
    "mismatched tag": GOOD.replace("</title>", ""),
    "undefined entity": GOOD.replace("Kites", "&nbsp;"),
    "no end tag </record>": GOOD.replace("</dc></metadata></record>", ""),
    "no start tag <record>": "<leader/></record>\n",
    "<xoai> holds no kind of XML": GOOD.replace("dc>", "xoai>"),
    "has no metadata": GOOD.replace("<dc><title>Kites</title></dc>", ""),
    "nests deeper than the limit of 64": GOOD.replace("Kites", "<i>" * 64 + "</i>" * 64),
    "replied with an error (badResumptionToken)": '<error code="badResumptionToken"/>\n',
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_record_is_set_aside_and_its_neighbours_are_read(cause):
    first, broken, last = outcomes(reply(GOOD, BROKEN[cause], GOOD))
    assert first.work.title == last.work.title == "Kites" and cause in broken.error


def test_broken_marc_is_set_aside_and_its_neighbours_are_read():
    found = outcomes(MARC + MARC[9:] + b"0" * limits.MARC_RECORD_BYTES + MARC + MARC + MARC[:50])
    assert [bool(outcome.work) for outcome in found] == [True, False, False, True, False]
    for outcome, cause in zip(found, ("", "as long as its leader", "99,999 bytes", "", "ends inside"), strict=True):
        assert cause in outcome.error


def test_a_file_that_was_cut_between_records_says_so():
    whole, rest = outcomes(reply(GOOD).partition("</ListRecords>")[0])
    assert whole.work and "ends too early" in rest.error


REFUSED = {
    "root element <xml> is not read": "<xml><records><record><titles/></record></records></xml>",
    "root element <eprints> is not read": "<eprints><eprint><datestamp>2021</datestamp></eprint></eprints>",
    "root element <article> is not read": "<article><p>See datacite.org/schema/kernel-4</p></article>",
    "reply to ListIdentifiers": "<OAI-PMH><ListIdentifiers><header/></ListIdentifiers></OAI-PMH>",
    "declares XML entities": '<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]>' + reply(GOOD.replace("Kites", "&e;")),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_other_xml_is_refused(cause):
    with pytest.raises(InputError, match=cause):
        outcomes(REFUSED[cause])


def terms(**given):
    return "".join(f"<{term}>{text}</{term}>" for term, texts in given.items() for text in texts.split("|"))


def test_a_related_doi_is_the_works_own_only_if_nothing_speaks_against_it(publish, saved):
    deposits = [
        ("Kite tails: a study", "Article", "10.5555/tails"),
        ("Kite lore", "Book Section", "10.5555/lore"),
        ("Kite alone", "Article", "10.5555/alone"),
        ("Kite notes on tails", "Article", "10.5555/tails"),
        ("Kite book", "Book Section", "10.5555/book"),
        ("Kite one", "Article", "10.5555/issue"),
        ("Kite two", "Article", "10.5555/issue"),
        ("Kite chapter", "Book Section", "10.5555/whole"),
        ("Kite review", "Book review", "10.5555/reviewed"),
        ("Kite counts", "Article", "10.5061/dryad.1"),
    ]
    records = [
        record(n, "2021-01-01", terms(title=title, type=type, relation=f"doi:{doi}", creator="Sample, Bo"))
        for n, (title, type, doi) in enumerate(deposits)
    ]
    kinds = {"tails": "journal-article", "lore": "book-chapter", "book": "book"}
    published = [crossref(name, title=[f"Kite {name}"], type=kind) for name, kind in kinds.items()]
    built = publish(*published, *saved(reply(*records)))
    related = sorted(problem["value"] for problem in built.problems if problem["kind"] == "related-doi")
    assert (built.result.works, related) == (11, sorted(doi for _, _, doi in deposits[3:]))
    assert sorted(doi[8:] for doi in built.graph.objects(None, PRISM.doi)) == ["alone", "book", "lore", "tails"]
    assert "<https://doi.org/10.5061/dryad.1>" in (built.folder / "works.ttl").read_text(encoding="utf-8")


def marc(*fields, fixed=""):
    """Each field is its tag and subfields, as `245$aKites$cby Bo Sample`."""
    xml = f'<leader>00000nam a2200000 a 4500</leader><controlfield tag="008">{fixed}</controlfield>'
    for tag, *subfields in (field.split("$") for field in fields):
        inner = "".join(f'<subfield code="{text[0]}">{text[1:]}</subfield>' for text in subfields)
        xml += f'<datafield tag="{tag}" ind1=" " ind2=" ">{inner}</datafield>'
    return f'<record xmlns="http://www.loc.gov/MARC21/slim">{xml}</record>'


@pytest.mark.parametrize(
    ("statement", "role", "warns"),
    [
        ("by Di Müster and Bo Sample.", "author", False),
        ("Di Müster; Bo Sample.", "author", False),
        ("Di Müster ... [et al.]", "author", False),
        ("written and illustrated by Di Müster and Bo Sample", "author", False),
        ("by Di Müster ; edited by Al Probe and B. Sample.", "editor", False),
        ("Di Müster ; Bo Sample, editor.", "editor", False),
        ("Di Müster and Al Sample ; aus dem Engl. übers. von Bo Sample", "translator", False),
        ("by Di Müster, with an introduction by Bo Sample", "contributor", False),
        ("Di Müster ; kuvittanut Bo Sample", "contributor", True),
        ("by Di Müster.", "contributor", True),
    ],
)
def test_the_title_page_gives_the_role_of_an_added_entry(statement, role, warns):
    [found] = outcomes(marc("100$aMüster, Di.", f"245$aKites /$c{statement}", "700$aSample, Bo."))
    assert [person.role for person in found.work.contributors] == ["author", role]
    assert [note.kind for note in found.reading.notes] == ["doubtful-role"] * warns


@pytest.mark.parametrize(
    ("stated", "version"), [("acceptedVersion", "am"), ("article", "repository copy"), ("publishedVersion", "vor")]
)
def test_a_copys_licence_is_the_works_only_if_it_is_the_published_version(publish, saved, stated, version):
    licence = "https://creativecommons.org/licenses/by-nc-nd/4.0/"
    deposit = terms(title="Work a", identifier="doi:10.5555/a", rights=licence, type=f"info:eu-repo/semantics/{stated}")
    built = publish(crossref(), *saved(reply(record(1, "2021-01-01", deposit))))
    [published] = built.graph.subjects(PRISM.doi)
    assert list(map(str, built.graph.objects(published, SCHEMA.license))) == [licence] * (version == "vor")
    assert f'"{version}"' in (built.folder / "works.ttl").read_text(encoding="utf-8") and built.result.ok


def deposit(**given):
    return work(reply(record(1, "2021-01-01", terms(title="Kites", **given))))


def test_roles_and_life_dates_in_dublin_cores_names():
    w = deposit(
        creator="Probe, Ed|Müster, Di, 1950- (Thesis advisor)|Sample, Bo, editor.|Tester, Al, 1899-1977, translator",
        contributor="Géosciences Rennes ( GR ) ; Université de Rennes|Laboratoire de Mécanique, Modélisation",
    )
    assert (people(w), people(w, "editor"), people(w, "translator")) == ([("Ed", "Probe")], [BO], [("Al", "Tester")])
    assert set(people(w, "contributor")) == {DI, "Géosciences Rennes (GR)", "Laboratoire de Mécanique, Modélisation"}
    w = deposit(contributor="Sample, Bo|Müster, Di (advisor)|Department of Physics")
    assert (people(w), set(people(w, "contributor"))) == ([BO], {DI, "Department of Physics"})


@pytest.mark.parametrize("date", ["[19--?]", "[between 1900 and 1999]", ""])
def test_a_span_of_possible_years_is_no_date(date):
    [found] = outcomes(marc("245$aKites", f"260$c{date}", fixed="200304q19001999".ljust(40)))
    assert (found.work.issued, [note.kind for note in found.reading.notes]) == (None, ["bad-date"])


def test_the_day_of_accession_gives_only_its_year():
    times = "<extension><dateAccessioned>2022-06-09T20:39:36Z</dateAccessioned></extension>"
    mods = f"<mods><titleInfo><title>Kites</title></titleInfo>{times}<originInfo>%s</originInfo></mods>"
    issued = [work(mods % f"<dateIssued>{day}</dateIssued>").issued for day in ("2022-06-09", "2022-06-08")]
    assert issued == ["2022", "2022-06-08"]


def test_marcs_notes_and_a_numbered_name():
    fields = ["100$aJohn Paul$bII,$cPope", "245$aKites", "502$aZugl.: Bremen, Univ., Diss., 2010", "506$aOpen access."]
    w = work(marc(*fields).replace('ind1=" "', 'ind1="0"', 1))
    assert (w.contributors[0].name, w.is_open) == ("John Paul II", True)
    assert (w.degrees, w.institutions[0].name) == (("Diss.",), "Bremen, Univ.")


@pytest.mark.parametrize(
    ("term", "text", "place"),
    [
        ("identifier", "Sample, B. (2021) Kites. Sample Letters, 12 .  pp. 45-67. ISSN 2049-3630", ("12", None, "45")),
        ("identifier", "Sample, B. (2021) Kites. Sample Letters, 12 (S2). ISSN 2049-3630", ("12", "S2", None)),
        (
            "identifier",
            "(2021) Kites. In: Probe, A, (ed.) Sample Letters. Press , Leeds, pp. 45-67.",
            (None, None, "45"),
        ),
        ("source", "Sample , B 2021 , ' Kites ' , Sample Letters , vol. 12 , no. 3 , pp. 45-67 .", ("12", "3", "45")),
        ("bibliographicCitation", "Sample Letters|2049-3630|Leeds", (None, None, None)),
    ],
)
def test_a_citation_gives_the_venue(term, text, place):
    w = deposit(type="Book Section" if "In:" in text else "Article", **{term: text})
    assert (w.venue.titles, (w.volume, w.issue, w.pages and w.pages.first)) == (("Sample Letters",), place)


def test_a_dspace_page_gives_a_registered_handle_and_eprints_code_a_licence():
    w = deposit(identifier="http://example.org/jspui/handle/2062/90", rights="cc_by_nc_nd")
    assert (ids(w), w.licences[0].name, w.licences[0].url) == ({"handle": "2062/90"}, "CC BY-NC-ND", None)
    w = deposit(identifier="http://example.org/handle/123456789/90", rights="cc_by_4")
    assert (ids(w), w.licences[0].in_force) == ({}, "https://creativecommons.org/licenses/by/4.0/")


def test_a_note_that_no_funder_is_known_is_no_funder():
    text, count = re.subn("(?<=<funderName>)[^<]+", "Funding information not available.", XML["datacite"])
    assert count and not any(given.funder and given.funder.name for given in work(text).funding)


@pytest.mark.corpus
def test_every_real_file_gives_its_number_of_records():
    """That of a workbook is its first sheet's."""
    folder, found = shared("repositories"), Counter()
    with (folder / "SOURCES.tsv").open(encoding="utf-8") as table:
        expected = {row["file"]: int(row["records"]) for row in csv.DictReader(table, delimiter="\t")}
    for name in expected:
        is_workbook = name.endswith((".xls", ".xlsx", ".ods"))
        read = [outcome for outcome in outcomes_of(folder / name) if not is_workbook or outcome.item in (None, 1)]
        found[name] = sum(bool(outcome.work) for outcome in read)
        assert is_workbook or not any(outcome.error for outcome in read), name
    assert found == expected
