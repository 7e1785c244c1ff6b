"""What must not be published of the staff, and addresses that must stay one person's."""

import csv
import gzip
import shutil

import pytest
from rdflib import DCTERMS, URIRef

from bibgraph.link.staff.private_lists import read_private_lists
from bibgraph.web.site.write import write_site
from tests.link.records import CARBERRY, OTHER, author
from tests.link.staff.college import ADA, LIST, at_home, staff_names, whose, work
from tests.support import BASE, graph_of, snapshot

STAFF = f"""Employee No,First name,Surname,Department,Start date,End date,ORCID,Other names,Salary
P7100001,Ada,Tester,PHYS,1987-11-23,2971-10-19,,Adelheid Formerly,salary-band-q
P7100002,Zebedee,Workless,CHEM,,,{OTHER},,
P7100003,Alberich,Tester,CHEM,,,,,
"""
SECRETS = "7100001 7100002 7100003 7100099 1987-11 2971-10 formerly salary zebedee workless alberich 5109-3700"


def every_byte(*folders):
    files = {name: content for folder in folders for name, content in snapshot(folder).items()}
    unpacked = (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content for content in files.values())
    return b"\n".join([*map(str.encode, files), *unpacked]).lower()


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.lengthy
def test_nothing_private_is_in_the_publication_or_the_site(college, tmp_path, compressed):
    built = college(
        STAFF,
        work("a", at_home("Ada Tester")),
        work("b", at_home("A. Tester")),
        work("c", author("A. Lovel"), at_home("Bo Other", orcid=CARBERRY)),
        corrections="claim,10.5555/c,,A. Lovel,P7100001\nreject,10.5555/b,,A. Tester,P7100002\n"
        "claim,10.5555/gone,,Z. Workless,P7100002\nclaim,10.5555/a,,Z. Workless,Zebedee Workless\n"
        "claim,10.5555/c,,Bo Other,P7100099",
        authorities=f"person,Zebedee Workless,staff:P7100002\nperson,{OTHER},staff:P7100002",
        gzip=compressed,
        answers=True,
    )
    write_site(built.folder, tmp_path / "site", jobs=1)
    published = every_byte(built.folder, tmp_path / "site")
    assert b"person/staff/ada-tester" in published
    assert built.kinds.count("unmatched-correction") == 3
    assert [secret for secret in SECRETS.split() if secret.encode() in published] == []


@pytest.mark.lengthy
def test_the_personnel_numbers_and_the_order_of_rows_change_no_byte(college, tmp_path):
    records = work("a", at_home("Ada Tester", orcid=CARBERRY)), work("b", at_home("Bo Prover"))
    rows = "claim,10.5555/b,,Bo Prover,{}\nreject,10.5555/a,,Ada Tester,{}"
    staff = f"1,Ada Tester,{CARBERRY}", "2,Bo Prover,"
    one = college("id,name,orcid\n{}\n{}".format(*staff), *records, corrections=rows.format(2, 1))
    other = college(
        "id,name,orcid\n8{1}\n9{0}".format(*staff), *records, corrections=rows.format(82, 91), output=tmp_path / "other"
    )
    assert snapshot(one.folder) == snapshot(other.folder)


@pytest.mark.parametrize("row", ["hide,,,Ada Tester,", "hide,,,Ada Lovel,", f"hide,,,,{CARBERRY}"])
@pytest.mark.lengthy
def test_hide_wins_over_the_list_under_each_of_its_names(college, row):
    staff = f"id,name,other names,orcid\n1,Ada Tester,Ada Lovel,{CARBERRY}"
    records = work("a", at_home("Ada Tester")), work("b", at_home("Ada Lovel")), work("c", at_home("Bo Other"))
    college(staff.replace(CARBERRY, ""), *records)
    built = college(staff, *records, corrections=f"{row}\nclaim,10.5555/c,,Bo Other,1")
    assert [word for word in (b"tester", b"lovel", b"1825-0097") if word in every_byte(built.folder)] == []


@pytest.mark.lengthy
def test_what_is_left_is_beside_the_publication_with_the_most_works_first(college, tmp_path):
    records = [work(w, at_home("Zoe Many")) for w in "ab"] + [work("c", at_home("Bo Few"), at_home("Ada Tester"))]
    for _ in range(3):
        shutil.rmtree(tmp_path / "output-private", ignore_errors=True)
        left = read_private_lists(college(STAFF, *records).folder)
    assert [(one.name, len(one.works)) for one in left.unmatched] == [("Zoe Many", 2), ("Bo Few", 1)]
    with (tmp_path / "output-private" / "staff-without-works.csv").open(encoding="utf-8-sig") as rows:
        assert [row["name"] for row in csv.DictReader(rows)] == ["Alberich Tester", "Zebedee Workless"]
    assert (tmp_path / "output-private").stat().st_mode & 0o077 == 0


def successor(built, address):
    found = graph_of(built.folder, ["moved.ttl"]).value(URIRef(address), DCTERMS.isReplacedBy)
    return found and str(found)


def test_a_changed_name_and_a_new_orcid_move_the_address(college):
    record, lovel = work("a", at_home("Ada Tester")), f"{BASE}person/staff/ada-lovel/#id"
    college(LIST, record)
    built = college("id,name,other names\n7100001,Ada Lovel,Tester", record)
    assert (whose(built), successor(built, ADA), staff_names(built)) == (lovel, lovel, ["Ada Lovel"])
    built = college(f"id,name,other names,orcid\n7100001,Ada Lovel,Tester,{CARBERRY}", record)
    assert successor(built, ADA) == successor(built, lovel) == CARBERRY


def test_an_address_never_passes_to_a_namesake_and_comes_back_to_its_holder(college):
    record = work("a", at_home("Ada Tester"))
    college(LIST, record)
    built = college(LIST.replace("7100001", "7100002"), record)
    assert (whose(built), successor(built, ADA)) == (ADA.replace("tester", "tester-2"), None)
    assert whose(college(LIST, record)) == ADA


@pytest.mark.parametrize("keeps_private_folder", [True, False])
@pytest.mark.lengthy
def test_a_namesake_who_joins_gets_another_address(college, tmp_path, keeps_private_folder):
    hers = work("b", at_home("Ada Tester", "Department of Physics"))
    theirs = work("a", at_home("Ada Tester", "Department of Chemistry"))
    college(LIST, hers)
    if not keeps_private_folder:
        shutil.rmtree(tmp_path / "output-private")
    built = college(LIST + "7000000,Ada,Tester,CHEM", hers, theirs)
    assert (whose(built, "b"), whose(built, "a")) == (ADA, ADA.replace("tester", "tester-2"))
