"""A harvest with `from` never misses a change or a deletion."""

import random
import shutil

import pytest

from bibgraph.web.oai import verbs
from tests.support import crossref, openalex, ror
from tests.web.harvesting import START, Harvester, Library, error_of, replies, texts

CC_BY = [{"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}]
A, B, C = (crossref(name) for name in "abc")


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


def harvested(library, *records, spec=None, **options):
    harvester = Harvester(spec)
    harvester.harvest(library.build(*records, **options).serve().ask)
    return harvester


@pytest.mark.lengthy
def test_only_what_changed_comes_again_though_all_happens_within_a_second(library):
    harvester = harvested(library, A, B, C)
    harvester.since = harvester.since.replace("02Z", "03Z")  # some harvesters add a second
    library.build(A, crossref("b", title=["Mended"]), crossref("d")).serve()
    assert harvester.harvest(library.ask) == {"b": True, "c": False, "d": True}
    assert b"Mended" in harvester.held["b"] and harvester.is_up_to_date(library.ask)


@pytest.mark.lengthy
def test_neither_a_restart_nor_news_of_provenance_alone_changes_a_datestamp(library):
    before = texts(library.build(A, B).serve().ask("verb=ListIdentifiers&metadataPrefix=oai_dc"), "datestamp")
    library.now += 3600
    library.serve().build(A, crossref("b", indexed={"date-time": "2026-06-01T00:00:00Z"})).serve()
    assert texts(library.ask("verb=ListIdentifiers&metadataPrefix=oai_dc"), "datestamp") == before


def test_a_journal_renamed_by_other_works_changes_the_work(library):
    def article(name, journal):
        return crossref(name, container_title=[journal], ISSN=["0264-3561"])

    harvester = harvested(library, article("a", "Old Pots"), C)
    library.now += 60
    harvester.harvest(library.ask)
    library.build(article("a", "Old Pots"), C, article("x", "New Pots"), article("y", "New Pots")).serve()
    assert harvester.harvest(library.ask) == {"a": True, "x": True, "y": True}
    assert b"New Pots" in harvester.held["a"]


@pytest.mark.lengthy
def test_a_link_that_another_work_brings_about_changes_the_work(library):
    funded = crossref("a", funder=[{"name": "Sample Kiln Foundation"}])
    harvester = harvested(library, funded, C)
    library.now += 60
    harvester.harvest(library.ask)
    library.build(funded, C, crossref("x", funder=[{"name": "Sample Kiln Foundation", "DOI": "10.13039/100000001"}]))
    assert harvester.harvest(library.serve().ask) == {"a": True, "x": True}
    assert b"10.13039/100000001" in harvester.held["a"]


def test_a_retraction_notice_changes_its_target(library):
    harvester = harvested(library, A)
    library.build(A, crossref("notice", update_to=[{"DOI": "10.5555/a", "type": "retraction"}])).serve()
    harvester.harvest(library.ask)
    assert b"Status: Retracted" in harvester.held["a"]


def test_an_excluded_work_is_deleted_with_nothing_of_its_metadata(library):
    library.build(A, crossref("b", license=CC_BY)).serve()
    (corrections := library.folder / "corrections.csv").write_text("action,work\nexclude,10.5555/b\n")
    library.build(A, crossref("b", license=CC_BY), corrections=corrections).serve()
    reply = library.ask(verb="GetRecord", identifier=START + "10.5555/b", metadataPrefix="oai_dc")
    (header,) = reply.find(".//{*}record")
    assert header.get("status") == "deleted" and len(header) == 2
    assert error_of(library.ask(verb="ListMetadataFormats", identifier=START + "10.5555/b")) == "noMetadataFormats"


@pytest.mark.parametrize("lost", ["nothing", "the ledger", "the ledger and moved.ttl"])
def test_a_work_that_gains_a_doi_is_deleted_under_its_old_identifier(library, lost):
    harvester = harvested(library, openalex(7))
    if "ledger" in lost:
        library.lose_ledger()
    if "moved" in lost:
        shutil.rmtree(library.output)
    library.build(openalex(7, doi="https://doi.org/10.5555/a")).serve()
    assert harvester.harvest(library.ask) == {"a": True, "openalex/w7": False}


def test_a_first_harvest_is_not_told_of_ids_that_were_never_records(library):
    library.build(openalex(7, doi="https://doi.org/10.5555/a"), crossref("g", type="grant")).serve()
    earliest = library.ask(verb="Identify").findtext(".//{*}earliestDatestamp")
    assert Harvester().harvest(library.ask) == Harvester(since=earliest).harvest(library.ask) == {"a": True}


@pytest.mark.parametrize("spec", [None, "open"])
@pytest.mark.parametrize("mishap", ["lost", "damaged", "restored"])
@pytest.mark.lengthy
def test_after_a_mishap_to_the_ledger_everything_looks_changed(library, mishap, spec):
    a, b, c = (crossref(name, license=CC_BY) for name in "abc")
    harvester = harvested(library, a, b, c, spec=spec)
    backup = shutil.copytree(library.ledger, library.folder / "backup")
    harvester.harvest(library.build(crossref("a", title=["For a week"], license=CC_BY), b, c).serve().ask)
    library.build(a, B)
    library.lose_ledger()
    if mishap != "lost":
        shutil.copytree(backup, library.ledger)
    if mishap == "damaged":
        next(library.ledger.glob("*.sqlite")).write_bytes(b"x" * 5000)
    assert harvester.harvest(library.serve().ask) == {"a": True, "b": not spec, "c": False}
    assert harvester.is_up_to_date(library.ask)


@pytest.mark.lengthy
def test_a_clock_that_is_set_back_hides_no_change(library):
    harvester = harvested(library, A)
    library.now -= 86400
    library.build(crossref("a", title=["Mended"])).serve()
    assert harvester.harvest(library.ask) == {"a": True} and b"Mended" in harvester.held["a"]


def test_a_work_that_changes_its_unit_leaves_one_set_before_it_joins_the_other(library):
    units, staff = library.folder / "units.csv", library.folder / "staff.csv"
    units.write_text(f"id,name,parent,ror\nuni,Sample University,,{ror(1)}\nclay,Clay,uni,\nglaze,Glaze,uni,\n")
    place = {"name": "Sample University", "id": [{"id": ror(1), "id-type": "ROR"}]}
    work = crossref("a", author=[{"given": "Ada", "family": "Tester", "affiliation": [place]}])
    staff.write_text("given,family,unit\nAda,Tester,clay\n")
    clay, glaze = harvested(library, work, B, spec="unit:clay", staff=staff, units=units), Harvester("unit:glaze")
    sets = library.ask(verb="ListSets")
    names = dict(zip(texts(sets, "setSpec"), texts(sets, "setName"), strict=True))
    assert names.items() >= {"ours": "Ours", "unit": "By unit", "unit:clay": "Clay"}.items()
    assert list(clay.held) == ["a"] and Harvester("ours").harvest(library.ask) == {"a": True}
    assert glaze.harvest(library.ask) == {}

    staff.write_text("given,family,unit\nAda,Tester,glaze\n")
    library.build(work, B, staff=staff, units=units).serve()
    assert clay.harvest(library.ask) == {"a": False}
    assert glaze.harvest(library.ask) == Harvester("unit").harvest(library.ask) == {"a": True}
    left, joined = (texts(next(replies(library.ask, set=spec)), "datestamp") for spec in ("unit:clay", "unit:glaze"))
    assert left < joined


@pytest.mark.lengthy
def test_a_token_goes_on_through_a_rebuild_and_brings_its_changes(library, monkeypatch):
    monkeypatch.setitem(verbs.PER_REPLY, "ListRecords", 2)
    works = {name: crossref(name) for name in "abcdef"}
    library.build(*works.values()).serve()
    harvester, pages = Harvester(), replies(lambda **given: library.ask(**given), metadataPrefix="oai_openaire")
    assert list(harvester.take([next(pages)])) == ["a", "b"]
    del works["b"], works["e"]
    library.build(*(works | {"a": crossref("a", title=["Mended"]), "0": crossref("0")}).values()).serve()
    harvester.take(pages)
    assert sorted(harvester.held) == list("0acdf") and harvester.is_up_to_date(library.ask)


def test_a_token_of_a_lost_ledger_is_refused(library, monkeypatch):
    monkeypatch.setitem(verbs.PER_REPLY, "ListRecords", 2)
    (token,) = texts(next(replies(library.build(A, B, C).serve().ask)), "resumptionToken")
    library.lose_ledger()
    assert error_of(library.serve().ask(verb="ListRecords", resumptionToken=token)) == "badResumptionToken"


@pytest.mark.process
def test_harvesters_stay_up_to_date_through_random_weeks(library, monkeypatch):
    """Builds come while the server is down, harvesters miss their turns, and the ledger gets lost."""
    monkeypatch.setitem(verbs.PER_REPLY, "ListRecords", 3)
    chance = random.Random(1)

    def work(number):
        return crossref(
            f"w{number}",
            title=[f"Work {number} {chance.choice(['on clay', 'on glaze'])}"],
            type=chance.choice(["journal-article", "report"]),
            license=chance.choice([None, CC_BY]),
            container_title=[chance.choice(["Old Pots", "New Pots"])],
            ISSN=["0264-3561"],
            funder=[{"name": "Sample Kiln Foundation", **chance.choice([{}, {}, {"DOI": "10.13039/100000001"}])}],
        )

    works = {number: work(number) for number in range(8)}
    harvesters = [Harvester(spec) for spec in (None, "open", "type", "type:report")]
    for _ in range(25):
        changed = chance.randrange(10)
        works[changed] = work(changed)
        works.pop(chance.randrange(25), None)
        library.build(*works.values())
        library.now += chance.choice([0, 0, 1, 86400])
        if chance.random() < 0.3:
            continue
        if chance.random() < 0.2 and library.ledger.exists():
            library.lose_ledger()
        library.serve()
        for harvester in chance.sample(harvesters, 3):
            harvester.harvest(library.ask)
            assert harvester.is_up_to_date(library.ask)
