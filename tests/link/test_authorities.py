import pytest

import bibgraph
from tests.link.records import BROWN, KTH, author, authorities, link, part
from tests.support import EXAMPLES, ROOT, crossref, report_of, run, snapshot, write_lines

PLACE = "Université d'Exemple, Côte d'Azur"
RECORD = crossref(author=[author("Ada Tester", PLACE)])


@pytest.mark.parametrize(
    "text, encoding",
    [
        (f'kind,text,target\r\norganisation,"{PLACE}",{BROWN}\r\n', "utf-8-sig"),
        (f"Kind;Text;Target;Note\r\nOrganization; {PLACE} ;05GQ02987;\r\n;;;\r\n", "cp1252"),
        (f"target\tkind\ttext\tworks\nror.org/05gq02987\torganisation\t{PLACE}\t3\n", "utf-16"),
    ],
)
def test_the_file_is_read_as_spreadsheets_save_it(publish, tmp_path, text, encoding):
    (tmp_path / "own.csv").write_bytes(text.encode(encoding))
    assert link(publish(RECORD, authorities=tmp_path / "own.csv"), part("a", "affiliation-1")) == ["authority", BROWN]


@pytest.mark.parametrize(
    "rows, message",
    [
        (["organisaton,A,none"], ":2: the kind is .* did you mean organisation"),
        (["organisation,,none"], ":2: the text is empty"),
        (["organisation,A,0028-0836"], ":2: the target 0028-0836 is not a ROR id"),
        (["venue,A,0028-0837"], ":2: the target 0028-0837 is not an ISSN"),
        (["person,A B,0000-0002-1825-0098"], ":2: .* not an ORCID"),
        (["person,0000-0002-1825-0098,none"], ":2: .* looks like an identifier"),
        (["organisation,A,https://ror.org/05gq02978"], ":2: the ROR id .*05gq02978 fails its checksum"),
        ([f"funder,A,{KTH}; 05qg02987"], ":2: the ROR id 05qg02987 fails its checksum"),
        (["venue,A,978-0-306-40615-8"], ":2: .* is not an ISSN or an ISBN"),
        (["venue,ISBN 978-0-306-40615-8,none"], ":2: .* looks like an identifier"),
        (["person,orcid.org/0000-0002-1825-0098,none"], ":2: .* looks like an identifier"),
        (["organisation,A,local:a"], ":2: a local target needs its name"),
        ([f"organisation,A,{KTH}", "organisation,a,none"], ":3: a has more than one target with line 2"),
        ([f"organisation,{KTH},{BROWN}", f"organisation,{BROWN},{KTH}"], ":2: the rows lead in a circle"),
        ([f"organisation,Kites, Sails,{KTH}"], ":2: the target Sails is not"),
    ],
)
def test_a_bad_row_is_an_error_and_changes_nothing(publish, tmp_path, rows, message):
    built = publish(RECORD)
    before = snapshot(built.folder)
    with pytest.raises(bibgraph.InputError, match="authorities.csv" + message):
        bibgraph.build(EXAMPLES, built.folder, authorities=authorities(tmp_path, *rows))
    assert snapshot(built.folder) == before


def test_all_bad_rows_are_reported_at_once(publish, tmp_path):
    rows = authorities(tmp_path, "organisation,A,local:a", f"organisation,B,{KTH}", "venue,C,1", "persn,D,none")
    with pytest.raises(bibgraph.InputError) as raised:
        publish(RECORD, authorities=rows)
    assert [line.split(":")[1] for line in str(raised.value).splitlines()] == ["2", "4", "5"]


def test_a_row_mends_a_mistyped_id_in_a_record(publish, tmp_path):
    mistyped = "https://ror.org/05gq02978"
    record = crossref(author=[author("Ada Tester", (PLACE, mistyped))])
    built = publish(record, authorities=authorities(tmp_path, f"organisation,{mistyped},{BROWN}"))
    assert link(built, mistyped) == ["authority", BROWN]


@pytest.mark.lengthy
def test_a_query_takes_a_local_id_in_any_case(publish, tmp_path):
    rows = tmp_path / "own.csv"
    rows.write_text(f'kind,text,target,name\nperson,"Tester, Ada",local:S002,Ada\nfunder,"{PLACE}",local:Lab,Lab\n')
    built = publish(RECORD, authorities=rows)
    for wanted in ("person=local:S002", "person=LOCAL:s002", "institution=local:LAB"):
        assert "10.5555/a" in run("query", "works", "-d", str(built.folder), "-p", wanted).stdout


def test_rows_that_do_nothing_are_reported(publish, tmp_path):
    built = publish(RECORD, authorities=authorities(tmp_path, f"organisation,Nowhere,{KTH}", "venue,Pots,"))
    found = {problem["kind"]: problem["line"] for problem in built.problems if problem["file"] == "authorities.csv"}
    assert found == {"unmatched-authority": "2", "unfilled-authority": "3"}


@pytest.mark.lengthy
def test_review_csv_serves_as_an_authorities_file(publish, tmp_path):
    record = crossref(author=[author("Ada Tester", "=Kites")])
    text = (publish(record).folder / "review.csv").read_text().replace("Kites,,", f"Kites,{KTH},")
    (tmp_path / "own.csv").write_text(text)
    assert link(publish(record, authorities=tmp_path / "own.csv"), part("a", "affiliation-1")) == ["authority", KTH]


@pytest.mark.lengthy
def test_a_project_finds_the_file_beside_it_and_can_turn_linking_off(tmp_path):
    write_lines(tmp_path / "records" / "a.jsonl", [RECORD])
    (tmp_path / "bibgraph.toml").write_text("link = false\n")
    authorities(tmp_path, f'organisation,"{PLACE}",{BROWN}')
    assert "Linked 1 of 1 affiliations (100%)" in run("build", "--link", cwd=tmp_path).stderr
    assert "Linked" not in run("build", cwd=tmp_path).stderr
    files = snapshot(tmp_path / "output")
    assert "review.csv" not in files and b"bg:resolvesTo" not in files["links.ttl"]
    assert b'bg:institutionName "' + PLACE.encode() in files["links.ttl"]
    assert report_of(tmp_path / "output")["links"] == {}


@pytest.mark.lengthy
def test_the_demo_links_every_institution_and_funder(publish):
    built = publish(EXAMPLES, authorities=ROOT / "demo" / "authorities.csv")
    assert [built.report["links"][kind] for kind in ("affiliations", "funders")] == [
        {"total": 8, "linked": 8},
        {"total": 5, "linked": 5},
    ]
    assert "unmatched-authority" not in built.kinds
