import json
from unittest.mock import patch

import pytest
from rdflib import DCTERMS, URIRef

from bibgraph.link.registry.match import match_affiliation
from bibgraph.pipeline.build import build
from bibgraph.pipeline.settings import Settings
from bibgraph.rdf import iris
from tests.link.records import BROWN, KTH, NSF, NSF_DOI, author, authorities, link, part, review
from tests.link.registry.dumps import record
from tests.support import BASE, BG, SCHEMA, crossref, openalex, values, write_lines

NSF_NAME = "National Science Foundation"
HOSPITAL = "https://ror.org/01aw9fv09"


def at(suffix, *places):
    return crossref(suffix, author=[author("Ada Tester", *places)])


def funded(suffix, name, doi=None, ror=None):
    ids = [{"id": ror, "id-type": "ROR"}] if ror else []
    return crossref(suffix, funder=[{"name": name, "DOI": doi, "id": ids}])


def institution(number, name, ror, *above):
    lineage = [f"https://openalex.org/I{n}" for n in (number, *above)]
    return {"id": lineage[0], "display_name": name, "ror": ror, "country_code": "US", "type": "education"} | {
        "lineage": lineage
    }


@pytest.fixture
def registry(tmp_path):
    def organization(ror, name, **more):
        place = {"geonames_details": {"name": "Providence", "country_code": "US", "country_name": "United States"}}
        names = [{"value": name, "types": ["ror_display", "label"]}]
        return {"id": ror, "names": names, "status": "active", "types": ["funder"], "locations": [place]} | more

    organizations = [
        organization(BROWN, "Brown University"),
        organization(HOSPITAL, "Rhode Island Hospital", relationships=[{"type": "parent", "id": BROWN, "label": "B"}]),
        organization(NSF, NSF_NAME, external_ids=[{"type": "fundref", "all": ["100000001"], "preferred": "100000001"}]),
    ]
    (tmp_path / "ror.json").write_text(json.dumps(organizations))
    return tmp_path / "ror.json"


def test_a_string_takes_the_id_that_another_record_gives_it(publish):
    built = publish(at("a", ("Brown University", BROWN)), at("b", "BROWN UNIVERSITY."))
    assert link(built, part("b", "affiliation-1")) == ["collection", BROWN]
    assert built.report["links"]["affiliations"] == {"total": 2, "linked": 2}
    assert not built.result.notices


def test_split_evidence_links_nothing_and_goes_to_review(publish):
    name = "Example Institute for Kites"
    built = publish(at("a", (name, BROWN)), at("b", (name, BROWN)), at("c", (name, KTH)), at("d", name))
    assert link(built, part("d", "affiliation-1")) == []
    assert [(row["text"], row["target"]) for row in review(built)] == [(name, BROWN)]


@pytest.mark.parametrize("name", ["Department of Physics", "Ministry of Education", "National Research Council"])
def test_a_name_that_many_share_is_not_taken_from_another_record(publish, name):
    assert link(publish(at("a", (name, BROWN)), at("b", name)), part("b", "affiliation-1")) == []


def test_a_funder_is_one_under_its_doi_its_ror_id_and_its_name(publish):
    built = publish(funded("a", NSF_NAME, NSF_DOI, NSF), funded("b", "NSF", NSF_DOI), funded("c", NSF_NAME))
    assert link(built, "https://doi.org/" + NSF_DOI) == ["identifier", NSF]
    assert link(built, part("c", "funder-1")) == ["collection", NSF]
    assert len(values(built.graph, URIRef(NSF), SCHEMA.name)) == 1


def test_a_doi_and_a_ror_id_that_share_only_a_name_go_to_review(publish):
    built = publish(funded("a", NSF_NAME, NSF_DOI), funded("b", NSF_NAME, ror=NSF))
    assert link(built, "https://doi.org/" + NSF_DOI) == []
    assert [(row["text"], row["target"]) for row in review(built)] == [("https://doi.org/" + NSF_DOI, NSF)]


def test_a_funder_with_only_a_name_gets_one_node_which_a_publisher_may_have(publish):
    built = publish(funded("a", "Kite Trust"), funded("b", "kite trust"), crossref("c", publisher="Kite Trust"))
    method, node = link(built, part("a", "funder-1"))
    assert method == "name" and node.startswith(BASE + "org/name/") and link(built, part("b", "funder-1"))[1] == node
    assert values(built.graph, URIRef(node), SCHEMA.name) == ["Kite Trust"]
    assert built.report["triples"] == len(built.graph)
    assert built.report["links"]["funders"] == {"total": 2, "linked": 0}


def test_spellings_of_a_publisher_lead_to_the_plainest_and_keep_their_nodes(publish):
    same = {"Elsevier BV": "Elsevier", "Elsevier B.V.": "Elsevier", "The Kite Press (KP)": "Kite Press, Inc."}
    apart = ["Elsevier", "Kite Press, Inc.", "Kite Press (UK)", "Elsevier Masson", "Merck KGaA", "Merck & Co."]
    same["Kite Press Limited"] = "Kite Press, Inc."
    records = [crossref(f"w{n}", publisher=name) for n, name in enumerate([*same, *apart])]
    built = publish(*records, funded("paid", "Elsevier BV"))
    node = {name: URIRef(f"{BASE}{iris.named_organization_page(name)}#id") for name in (*same, *apart)}
    for name in node:
        assert values(built.graph, node[name], SCHEMA.name) == [name]
        assert built.graph.value(node[name], BG.resolvesTo) == node.get(same.get(name)), name
    assert link(built, part("paid", "funder-1")) == ["name", str(node["Elsevier"])]


def test_openalex_gives_countries_parents_strings_and_funder_ids(publish):
    places = [institution(1, "Hospital", HOSPITAL, 2, 3), institution(2, "Brown", BROWN, 3), institution(3, "Top", KTH)]
    written = [{"raw_affiliation_string": "RI Hosp, Providence", "institution_ids": ["https://openalex.org/I1"]}]
    funder = {"id": "https://openalex.org/F7", "display_name": NSF_NAME, "ror": NSF}
    built = publish(
        openalex(1, authorships=[{"raw_author_name": "A B", "institutions": places, "affiliations": written}]),
        openalex(2, funders=[funder]),
        openalex(3, grants=[{"funder": funder["id"], "funder_display_name": "NSF"}]),
        at("a", "RI Hosp, Providence"),
    )
    facts = [values(built.graph, URIRef(HOSPITAL), p) for p in (BG.country, BG.organizationType)]
    assert facts == [["US"], ["education"]]
    assert values(built.graph, URIRef(HOSPITAL), SCHEMA.parentOrganization) == [BROWN]
    assert link(built, part("a", "affiliation-1")) == ["collection", HOSPITAL]
    assert link(built, f"{BASE}work/openalex/w3/#funder-1") == ["identifier", NSF]


def test_the_registry_links_names_and_funder_dois_and_describes_ancestors(publish, registry):
    place = "Dept. of Surgery, Rhode Island Hospital, Providence, USA"
    built = publish(at("a", place), funded("b", "NSF", NSF_DOI), at("c", "Kite Club"), registry=registry)
    assert link(built, part("a", "affiliation-1")) == ["registry", HOSPITAL]
    assert link(built, "https://doi.org/" + NSF_DOI) == ["identifier", NSF]
    assert values(built.graph, URIRef(HOSPITAL), SCHEMA.parentOrganization, SCHEMA.name) == ["Brown University"]
    assert [row["text"] for row in review(built)] == ["Kite Club"]
    assert not built.result.notices and built.report["triples"] == len(built.graph)


def test_the_librarys_word_comes_first(publish, registry, tmp_path):
    rows = authorities(
        tmp_path,
        f"organisation,Brown University,{KTH}",
        "organisation,Rhode Island Hospital,none",
        f"organisation,Joint Centre,{KTH}; {BROWN}",
        "organisation,Kite Lab,local:Kites,,The Kite Laboratory",
        f"organisation,NSF,{NSF_DOI}",
    )
    places = "Brown University", "Rhode Island Hospital", "Joint Centre", "Kite Lab"
    built = publish(at("a", *places), funded("b", "NSF"), registry=registry, authorities=rows)
    local = f"{BASE}org/local/kites/#id"
    found = [link(built, part("a", f"affiliation-{number}")) for number in (1, 2, 3, 4)]
    assert found == [["authority", KTH], [], ["authority", KTH, BROWN], ["authority", local]]
    assert link(built, part("b", "funder-1")) == ["authority", NSF]
    assert values(built.graph, URIRef(local), SCHEMA.name) == ["The Kite Laboratory"]
    assert review(built) == []


def test_the_library_can_turn_a_pair_of_ids_round(publish, tmp_path):
    rows = authorities(tmp_path, f"organisation,{NSF},{NSF_DOI}")
    built = publish(funded("a", NSF_NAME, NSF_DOI, NSF), funded("b", NSF_NAME, ror=NSF), authorities=rows)
    assert link(built, NSF) == ["authority", "https://doi.org/" + NSF_DOI]
    assert link(built, "https://doi.org/" + NSF_DOI) == []


def test_review_puts_the_most_works_first_and_keeps_formulas_text(publish):
    built = publish(at("a", "=Kites", "Sails"), at("b", "Sails"))
    assert [(row["text"], row["note"][:7]) for row in review(built)] == [("Sails", "2 works"), ("'=Kites", "1 work;")]
    assert ["--registry" in notice for notice in built.result.notices] == [True]


def test_a_rebuild_keeps_what_the_registry_matched_until_the_registry_changes(tmp_path, registry):
    def matched(*places):
        records = write_lines(tmp_path / "records.jsonl", [at("a", *places)])
        options = Settings(inputs=[records], output=tmp_path / "output", registry=registry, runs="often")
        with patch("bibgraph.link.registry.match.match_affiliation", wraps=match_affiliation) as match:
            linked = build(options).links["affiliations"]["linked"]
        return linked, sorted(call.args[1] for call in match.call_args_list)

    brown, hospital = "Brown University, Providence", "Rhode Island Hospital, Providence"
    assert matched(brown) == (1, [brown])
    assert matched(brown, hospital) == (2, [hospital])
    registry.write_text(registry.read_text().replace("Brown University", "Kite Club"))
    assert matched(brown, hospital) == (1, [brown, hospital])


def listed(tmp_path, preferred, *funder_ids):
    """The foundation with these funder ids, and a university with a hospital that is only related to it."""
    names = [{"value": NSF_NAME, "types": ["ror_display"]}, {"value": "NSF", "types": ["acronym"]}]
    organizations = [
        {"id": NSF, "names": names, "external_ids": [{"type": "fundref", "all": funder_ids, "preferred": preferred}]},
        {"id": BROWN, "names": [{"value": "Brown University", "types": ["ror_display"]}]},
        {
            "id": HOSPITAL,
            "names": [{"value": "Rhode Island Hospital", "types": ["ror_display"]}],
            "relationships": [{"type": "related", "id": BROWN}, {"type": "related", "id": KTH}],
        },
    ]
    (tmp_path / "listed.json").write_text(json.dumps(organizations))
    return tmp_path / "listed.json"


@pytest.mark.parametrize(("preferred", "first"), [("1", ["identifier", NSF]), (None, [])])
def test_a_further_funder_doi_is_the_organisation_only_under_its_name(publish, tmp_path, preferred, first):
    names = {1: "The Foundation", 2: "national science foundation", 3: "Kite Programme"}
    records = [funded(str(n), name, f"10.13039/{n}") for n, name in names.items()]
    built = publish(*records, registry=listed(tmp_path, preferred, "1", "2", "3"))
    assert [link(built, f"https://doi.org/10.13039/{n}") for n in (1, 2, 3)] == [first, ["identifier", NSF], []]
    assert ("https://doi.org/10.13039/3", NSF) in [(row["text"], row["target"]) for row in review(built)]


def test_the_registry_adds_its_name_acronyms_and_the_related_organisations_that_are_here(publish, tmp_path):
    places = ("Brown University", BROWN), ("Rhode Island Hospital", HOSPITAL)
    built = publish(funded("a", "Former Fund", ror=NSF), at("b", *places), registry=listed(tmp_path, None, "1"))
    assert values(built.graph, URIRef(NSF), SCHEMA.alternateName) == ["NSF", NSF_NAME]
    assert values(built.graph, URIRef(BROWN), SCHEMA.alternateName) == []
    assert [values(built.graph, URIRef(ror), DCTERMS.relation) for ror in (BROWN, HOSPITAL)] == [[HOSPITAL], [BROWN]]
    assert built.report["triples"] == len(built.graph)


@pytest.mark.lengthy
def test_a_withdrawn_id_leads_to_its_last_successor(publish, tmp_path):
    old, older, closed = "00aaaaa01", "00aaaaa02", "00aaaaa03"
    organizations = [
        record(BROWN[-9:], "Brown University", "US"),
        record(old, "Brown", "US", status="withdrawn", successor=BROWN[-9:]),
        record(older, "Brown", "US", status="withdrawn", successor=old),
        record(closed, "Kite College", "US", status="inactive", successor=BROWN[-9:]),
    ]
    (tmp_path / "ror.json").write_text(json.dumps(organizations))
    old, older, closed = (f"https://ror.org/{ror}" for ror in (old, older, closed))
    works = at("a", ("Brown", older)), funded("b", "Brown", ror=old), at("c", ("Kite College", closed))
    built = publish(*works, registry=tmp_path / "ror.json")
    assert [link(built, ror) for ror in (old, older, closed)] == [["identifier", BROWN], ["identifier", BROWN], []]
    assert values(built.graph, URIRef(BROWN), SCHEMA.name) == ["Brown University"]
