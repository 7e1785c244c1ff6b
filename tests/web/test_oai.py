"""The verbs, errors and formats of the OAI-PMH provider, and the real server with real harvesters."""

from functools import cache

import pytest
from lxml import etree
from sickle import Sickle

import bibgraph
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.model import bylines
from bibgraph.publication.folder import Publication
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import WorkReader
from bibgraph.sparql.store import query_store
from bibgraph.system.progress import no_progress
from bibgraph.web.oai import verbs
from bibgraph.web.oai.records import FORMATS
from tests.support import crossref, run, shared, snapshot, wait_until
from tests.web.conftest import RECORDS
from tests.web.harvesting import BASE, START, Harvester, Library, error_of, replies, texts
from tests.web.hosts import HOSTILE_TITLE, ORCID, serving

MAIN = START + "10.5555/main"
LIST = "verb=ListRecords&metadataPrefix=oai_dc"
ERRORS = {
    "": "badVerb",
    "verb=identify": "badVerb",
    "verb=Identify&verb=Identify": "badVerb",
    "verb=Identify&set=open": "badArgument",
    "verb=Identify&%00%22%3C=1": "badArgument",
    "verb=ListRecords": "badArgument",
    "verb=ListRecords&metadataPrefix=": "badArgument",
    "verb=ListRecords&metadataPrefix=a+b": "badArgument",
    "verb=GetRecord&metadataPrefix=oai_dc": "badArgument",
    f"{LIST}&metadataPrefix=oai_dc": "badArgument",
    f"{LIST}&resumptionToken=x": "badArgument",
    f"{LIST}&set=a::b": "badArgument",
    f"{LIST}&from=2027": "badArgument",
    f"{LIST}&from=2027-02-30": "badArgument",
    f"{LIST}&from=2027-01-15T12:00:00": "badArgument",
    f"{LIST}&from=2027-01-15&until=2027-01-16T00:00:00Z": "badArgument",
    f"{LIST}&from=2027-01-16&until=2027-01-15": "badArgument",
    "verb=ListRecords&resumptionToken=%00%3C": "badResumptionToken",
    "verb=ListSets&resumptionToken=x": "badResumptionToken",
    "verb=ListIdentifiers&metadataPrefix=marc": "cannotDisseminateFormat",
    f"verb=GetRecord&metadataPrefix=marc&identifier={MAIN}": "cannotDisseminateFormat",
    f"verb=GetRecord&metadataPrefix=oai_dc&identifier={MAIN}x": "idDoesNotExist",
    "verb=GetRecord&metadataPrefix=oai_dc&identifier=invalid%22id%25": "idDoesNotExist",
    "verb=ListMetadataFormats&identifier=oai:x:y": "idDoesNotExist",
    f"{LIST}&set=nothing&from=2000-01-01": "noRecordsMatch",
    f"{LIST}&until=0001-01-01": "noRecordsMatch",
    f"{LIST}&until=2027-01-14": "noRecordsMatch",
    f"{LIST}&from=2027-01-15T12:00:03Z": "noRecordsMatch",
    f"{LIST}&from=9999-12-31": "noRecordsMatch",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("oai")).build(*RECORDS).serve()


def record_of(library, name, prefix):
    return library.ask(verb="GetRecord", identifier=START + name, metadataPrefix=prefix).find(".//{*}metadata")


@pytest.mark.parametrize(("query", "code"), ERRORS.items())
def test_a_wrong_request_gets_its_error(library, query, code):
    reply = library.ask(query)
    assert error_of(reply) == code
    assert bool(reply.find("{*}request").attrib) == (code not in ("badVerb", "badArgument"))


def test_a_publication_with_no_works_has_no_sets(tmp_path):
    library = Library(tmp_path).build(crossref("g", type="grant")).serve()
    assert error_of(library.ask(verb="ListSets")) == error_of(library.ask(f"{LIST}&set=open")) == "noSetHierarchy"


def test_identify_formats_and_sets(library):
    assert [child.text for child in library.ask(verb="Identify").find("{*}Identify")] == [
        *("Pots & pans", BASE + "oai", "2.0", "metadata@example.edu", "2027-01-15T12:00:01Z", "transient"),
        *("YYYY-MM-DDThh:mm:ssZ", "gzip"),
    ]
    formats = library.ask(verb="ListMetadataFormats", identifier=MAIN)
    assert texts(formats, "metadataPrefix") == ["oai_dc", "oai_openaire"]
    assert texts(library.ask(verb="ListSets"), "setSpec") == ["open", "type", "type:article", "type:journal-article"]
    assert Harvester("open").harvest(library.ask) == {"main": True}


@pytest.mark.parametrize("day_or_time", ["2027-01-15", "2027-01-15T12:00:02Z"])
def test_both_bounds_are_inclusive(library, day_or_time):
    assert MAIN in texts(library.ask(f"{LIST}&from={day_or_time}&until={day_or_time}"), "identifier")


def test_a_split_list_counts_its_parts_and_ends_with_an_empty_token(library, monkeypatch):
    monkeypatch.setitem(verbs.PER_REPLY, "ListIdentifiers", 31)
    pages = list(replies(library.ask, "ListIdentifiers"))
    tokens = [page.find(".//{*}resumptionToken") for page in pages]
    assert [(token.get("cursor"), token.get("completeListSize")) for token in tokens] == [("0", "62"), ("31", "62")]
    assert len({identifier for page in pages for identifier in texts(page, "identifier")}) == 62
    again = library.ask(verb="ListIdentifiers", resumptionToken=tokens[0].text)
    assert etree.tostring(again) == etree.tostring(pages[1])


def test_a_work_in_dublin_core(library):
    (record,) = record_of(library, "10.5555/main", "oai_dc")
    assert [(etree.QName(child).localname, child.text) for child in record] == [
        ("title", "Kite: a scheduler"),
        ("creator", "Weißberg, Zoë"),
        ("creator", "Carberry, Josiah"),
        ("creator", "Example Consortium"),
        ("publisher", "Example Press"),
        ("date", "1999-03"),
        ("type", "journal article"),
        ("type", "http://purl.org/coar/resource_type/c_6501"),
        ("identifier", BASE + "work/10.5555/main/"),
        ("identifier", "https://doi.org/10.5555/main"),
        ("source", "Journal of Psychoceramics; Vol. 5 No. 11 (1999); 12-19"),
        ("source", "urn:issn:0264-3561"),
        ("source", "urn:issn:2049-3630"),
        ("rights", "info:eu-repo/semantics/openAccess"),
        ("rights", "https://creativecommons.org/licenses/by/4.0/"),
    ]


def test_a_work_for_openaire(library):
    record = record_of(library, "10.5555/main", "oai_openaire")
    expected = {
        "nameIdentifier": [ORCID],
        "affiliation": ["Example Institute", "Brown"],
        "funderIdentifier": ["https://doi.org/10.13039/100000001"],
        "awardNumber": ["AB-123"],
        "alternateIdentifier": ["10.5555/main"],
        "rights": ["open access"],
        "file": ["https://example.com/kite.pdf"],
        "citationEndPage": ["19"],
    }
    assert {name: texts(record, name) for name in expected} == expected
    bare = record_of(library, "10.5555/bare", "oai_openaire")
    assert [texts(bare, name) for name in ("title", "creatorName", "date")] == [["(:unav)"]] * 3
    assert texts(bare, "rights") == ["metadata only access"]


def test_a_work_with_only_an_original_title_goes_by_that(tmp_path):
    library = Library(tmp_path).build(crossref("a", title=None, original_title=["並列計算"])).serve()
    assert all(texts(record_of(library, "10.5555/a", prefix), "title") == ["並列計算"] for prefix in FORMATS)


def test_a_records_text_stays_text(library):
    assert all(HOSTILE_TITLE in texts(next(replies(library.ask, metadataPrefix=p)), "title") for p in FORMATS)


def test_a_hidden_person_is_in_no_record(tmp_path):
    (corrections := tmp_path / "corrections.csv").write_text(f"action,work,author\nhide,,{ORCID}\n")
    library = Library(tmp_path).build(*RECORDS[:2], corrections=corrections).serve()
    for prefix in FORMATS:
        text = etree.tostring(next(replies(library.ask, metadataPrefix=prefix)), encoding="unicode")
        assert "Weißberg" in text and "Carberry" not in text and ORCID not in text


def test_an_administrators_address_that_is_none_is_refused(tmp_path):
    (tmp_path / "bibgraph.toml").write_text('admin-email = "the library"')
    done = run("serve", cwd=tmp_path)
    assert done.returncode == 2 and "admin-email: the library is not an address" in done.stderr


def asking(server):
    return lambda **given: etree.fromstring(server.get("oai", **{k: v for k, v in given.items() if v}).content)


def test_the_server_answers_get_and_post_with_no_configuration(server):
    wait_until(lambda: "set admin-email in bibgraph.toml" in server.log.read_text())
    for reply in (server.get("bib/oai", verb="Identify"), server.client.post("oai", data={"verb": "Identify"})):
        assert reply.headers["content-type"] == "text/xml; charset=utf-8"
        assert texts(etree.fromstring(reply.content), "baseURL") == ["https://example.org/bib/oai"]
    undecodable = server.client.get("oai?verb=%ff")
    assert undecodable.status_code == 200 and error_of(etree.fromstring(undecodable.content)) == "badArgument"
    assert "main" in Harvester().harvest(asking(server))


@pytest.mark.process
def test_a_harvest_right_after_a_build_has_its_changes_and_a_restart_adds_none(tmp_path):
    library, harvester = Library(tmp_path).build(crossref("a"), crossref("b"), crossref("c")), Harvester()
    with serving(library.output, "--admin-email", "metadata@example.edu") as server:
        assert texts(asking(server)(verb="Identify"), "adminEmail") == ["metadata@example.edu"]
        harvester.harvest(asking(server))
        library.build(crossref("a"), crossref("b", title=["Mended"]))
        built = snapshot(library.output)
        assert harvester.harvest(asking(server)).items() >= {"b": True, "c": False}.items()
        assert b"Mended" in harvester.held["b"] and "admin-email" not in server.log.read_text()
        stamps = texts(next(replies(asking(server))), "datestamp")
    with serving(library.output) as server:
        assert texts(next(replies(asking(server))), "datestamp") == stamps
    assert snapshot(library.output) == built


def title_of(work):
    """Some works have only a title in their original script, and that is then given as their title."""
    return bylines.full_title(work) or next(iter(work.other_titles), "")


@cache
def works_in(folder):
    with Publication(folder) as publication:
        reader = WorkReader(publication.base, publication.tables(), Thing)
        blocks = (block for block in publication.blocks("works") if block.is_work)
        works = ((block.page, reader.read(block.page, {"works": block.text}).work) for block in blocks)
        return {page: (title_of(work), work.issued) for page, work in works if work.kind != "grant"}


def harvested_back(server, prefix, place):
    place.mkdir()
    done = run("harvest", "--oai", server.url + "oai", "--metadata-prefix", prefix, "--name", "back", cwd=place)
    assert done.returncode == 0, done.stderr
    return works_in(bibgraph.build([place / "records"], place / "output", link=False).output)


@pytest.mark.parametrize("prefix", FORMATS)
def test_bibgraphs_own_harvester_gets_the_same_works_back(published, server, tmp_path, monkeypatch, prefix):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert harvested_back(server, prefix, tmp_path / "back") == works_in(published.folder)


def schema_of(prefix):
    return etree.XMLSchema(etree.parse(shared("schemas", f"reply-{prefix}.xsd")))


@pytest.mark.corpus
def test_every_kind_of_reply_is_valid(library, tmp_path):
    others = ["verb=Identify", "verb=ListSets", "verb=ListMetadataFormats", LIST, f"{LIST}&set=open&from=2000-01-01"]
    for query in (*ERRORS, *others, "verb=ListIdentifiers&metadataPrefix=oai_dc"):
        schema_of("oai_dc").assertValid(library.ask(query))
    kinds = library.repository.catalogue.tables.kinds
    every_kind = Library(tmp_path).build(*RECORDS, *(crossref(kind, type=kind) for kind in kinds)).serve()
    for reply in replies(every_kind.ask, metadataPrefix="oai_openaire"):
        schema_of("oai_openaire").assertValid(reply)


def test_an_author_whom_a_record_lists_twice_is_given_once(tmp_path):
    twice = [{"given": "Ada", "family": "Tester"}, {"given": "Bo", "family": "Sample"}] * 2
    library = Library(tmp_path).build(crossref(author=twice)).serve()
    assert library.ask(LIST).xpath("//*[local-name() = 'creator']/text()") == ["Tester, Ada", "Sample, Bo"]


@pytest.fixture(scope="module")
def real_server(corpus_sample):
    with Publication(corpus_sample.folder) as publication:  # this can take longer than a server may to start
        catalogue_folder(publication, no_progress)
        query_store(publication, no_progress)
    with serving(corpus_sample.folder, "--admin-email", "metadata@example.edu") as running:
        yield running


@pytest.mark.parametrize(("prefix", "method"), [("oai_dc", "GET"), ("oai_openaire", "POST")])
def test_sickle_harvests_the_real_records_whole_and_each_reply_is_valid(
    corpus_sample, real_server, monkeypatch, prefix, method
):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    schema, sickle = schema_of(prefix), Sickle(real_server.url + "oai", method, max_retries=2)
    records, identifiers, checked = sickle.ListRecords(metadataPrefix=prefix), set(), None
    for record in records:
        if checked is not records.oai_response:
            checked = records.oai_response
            schema.assertValid(etree.fromstring(checked.http_response.content))
        identifiers.add(record.header.identifier)
        if prefix == "oai_openaire":
            (resource,) = record.xml.find("{*}metadata")
            for path in ("titles/{*}title", "creators/{*}creator/{*}creatorName", "dates/{*}date[@dateType='Issued']"):
                assert resource.findtext("{*}" + path)
            assert [len(resource.findall("{*}" + name)) for name in ("identifier", "rights", "resourceType")] == [1] * 3
    assert identifiers == {"oai:example.org:" + page[:-1] for page in works_in(corpus_sample.folder)}


@pytest.mark.parametrize("prefix", FORMATS)
def test_the_real_records_come_back_as_the_same_works(corpus_sample, real_server, tmp_path, monkeypatch, prefix):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert harvested_back(real_server, prefix, tmp_path / "back") == works_in(corpus_sample.folder)
