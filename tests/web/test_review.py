"""Each answer has the effect that it promises, and is asked for once."""

import html
import re
import shutil
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
from rdflib import DCTERMS, Graph, URIRef

from bibgraph.errors import InputError
from bibgraph.rdf import iris
from bibgraph.web.review.screens import Fields, Screens
from bibgraph.web.review.state import ReviewState
from tests.link.records import BROWN, CARBERRY, KTH, NSF, author, part
from tests.support import BASE, BG, doi, graph_of, registered, run, snapshot, write_lines
from tests.web.hosts import text_of
from tests.web.reviewing import HOME, HOSTILE, journal, new_project, paper, saved

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

ADA, ALAN = (f"{BASE}person/staff/{name}-tester/#id" for name in ("ada", "alan"))
LEFT = {"staff": 2, "institutions": 2, "funders": 1, "journals": 1, "duplicates": 1, "versions": 1, "unlisted": 1}


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    return new_project(tmp_path_factory.mktemp("review"))


class Librarian:
    """Fills in the pages' forms."""

    def __init__(self, state):
        self.state, self.screens = state, Screens(state)

    def see(self, screen, **fields):
        self.state.catch_up()
        self.state.lookups.ready_catalogue()
        return self.screens.show(screen, Fields({name: [value] for name, value in fields.items()}))

    def send(self, action, **fields):
        form = Fields({name: value if isinstance(value, list) else [value] for name, value in fields.items()})
        return parse_qs(self.screens.act(action, form).partition("?")[2])

    def answer(self, queue, choice, item=None, ticked=slice(None), **more):
        self.state.catch_up()
        question = self.state.queues[queue].questions[item or self.state.queues[queue].open_from(None)[0]]
        works = [work.page + work.author for work in question.spelling.works] if hasattr(question, "spelling") else []
        return self.send(queue, item=question.id, choice=choice, work=works[ticked], **more)

    def offered(self, screen, **fields):
        return [
            html.unescape(found) for found in re.findall('name="choice" value="([^"]+)"', self.see(screen, **fields))
        ]

    def apply(self):
        self.state.apply().join()
        assert not self.state.rebuild.error and not self.state.rebuild.idle_rows
        self.graph = graph_of(self.state.output)

    def left(self):
        self.state.catch_up()
        return {name: queue.left for name, queue in self.state.queues.items()}

    def leads(self, node, by=BG.resolvesTo):
        return sorted(map(str, self.graph.objects(URIRef(node), by)))


@pytest.fixture
def project(built_project, tmp_path, monkeypatch):
    shutil.copytree(built_project, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def user(project, monkeypatch):
    """The catalogue is made without a process of its own. test_review_browser.py has one."""
    in_process = SimpleNamespace(call=lambda task: task(), close=lambda: None, kill=lambda: None)
    monkeypatch.setattr("bibgraph.web.review.lookups.Worker", lambda: in_process)
    with closing(ReviewState(jobs=1)) as state:
        yield Librarian(state)


def harvest(project, *records):
    write_lines(project / "records" / "new.jsonl", records)
    assert run("refresh", cwd=project).returncode == 0


def test_the_queues_show_their_evidence_with_the_most_works_first(user):
    assert user.left() == LEFT
    assert list(user.state.queues["staff"].questions) == ["A. Tester", "Z. Weißberg"]
    assert "1 co-author in common:</b> <mark>Bo Friend</mark>" in user.see("staff")
    assert user.offered("staff") == ["7001", "7002"] and user.offered("staff", item="A. Tester", q="weiss") == ["7003"]
    assert user.offered("institutions") == [BROWN] and "Work unit1" in user.see("institutions")
    assert user.offered("institutions", item="Department of Kites", q="loft") == ["local:sail"]
    assert user.offered("journals") == ["0264-3561"] and "Work unit1" in user.see("journals")
    assert re.search(r"Volume</th>.*<mark>1</mark>.*<mark>2</mark>", user.see("duplicates"))
    assert "<mark>field</mark>" in user.see("versions")
    assert "<img" not in user.see("institutions", item=HOSTILE.partition("<")[0]) + user.see("works", q="hyperlink")


@pytest.mark.lengthy
def test_what_is_accepted_is_linked_after_apply(user, project):
    user.answer("staff", "7001")
    user.answer("unlisted", "7002")
    user.answer("institutions", BROWN)
    user.answer("institutions", "local:sail")
    user.answer("funders", NSF)
    user.answer("journals", "0264-3561")
    user.answer("duplicates", "merge 10.5555/twin2 10.5555/twin1")
    user.answer("versions", user.offered("versions")[0])
    assert user.left() == dict.fromkeys(LEFT, 0) | {"staff": 1}
    assert saved(project / "authorities.csv", "kind", "text", "target")[0] == ("person", "A. Tester", "staff:7001")
    user.apply()
    assert [user.leads(part(name, "author-1")) for name in ("initial0", "initial2", "student")] == [
        [ADA],
        [ADA],
        [ALAN],
    ]
    assert user.leads(part("unit0", "affiliation-1")) == [BROWN] and user.leads(part("hostile", "funder-1")) == [NSF]
    assert user.leads(part("hostile", "affiliation-1")) == [BASE + "org/local/sail/#id"]
    assert (None, BG.resolvesTo, URIRef(BASE + "venue/issn/0264-3561/#id")) in user.graph
    assert (doi("twin1"), None, None) not in user.graph and (doi("twin2"), None, doi("twin1")) in user.graph
    assert user.leads(doi("preprint"), BG.versionOf) == [str(doi("article"))]
    # The author whose affiliation is now a unit of ours is a new question.
    assert user.left() == dict.fromkeys(LEFT, 0) | {"staff": 1, "unlisted": 1}
    assert "Works: 15 before, 14 now" in user.see("apply")


@pytest.mark.lengthy
def test_what_is_rejected_stays_unlinked_and_is_not_asked_again(user, project):
    links = (project / "output" / "links.ttl").read_bytes()
    for queue, count in LEFT.items():
        for _ in range(count):
            user.answer(queue, "")
    with closing(ReviewState()) as restarted:
        assert Librarian(restarted).left() == dict.fromkeys(LEFT, 0)
    user.apply()
    assert (project / "output" / "links.ttl").read_bytes() == links
    people = author("A. Tester", HOME), author("Sam Student", HOME), author("Di Other", "Department of Kites")
    harvest(project, paper("new", *people, funder=[{"name": "FONDATION ETE"}], **journal("Kites")))
    assert user.left() == dict.fromkeys(LEFT, 0)
    assert saved(project / "output" / "review.csv", "text") == []


@pytest.mark.lengthy
def test_a_rejection_does_not_block_the_right_answer(user, project):
    for queue in ("staff", "unlisted", "institutions", "funders"):
        user.answer(queue, "")
    user.send("claim", page="work/10.5555/initial0/", author="A. Tester #1", choice="7002")
    with (project / "authorities.csv").open("a") as file:
        file.write(f"organisation,Department of Kites,{KTH},,\n")
    with (project / "staff.csv").open("a") as file:
        file.write("7004,Sam,Student\n")
    write_lines(project / "records" / "new.jsonl", [paper("new", funder=[{"name": "Fondation Été", "ROR": NSF}])])
    user.apply()
    assert user.leads(part("initial0", "author-1")) == [ALAN] and user.leads(part("initial1", "author-1")) == []
    assert user.leads(part("student", "author-1")) == [BASE + "person/staff/sam-student/#id"]
    assert user.leads(part("unit0", "affiliation-1")) == [KTH]


@pytest.mark.lengthy
def test_a_rejected_organisation_or_journal_is_not_linked_when_the_build_grows_sure(user, project):
    (project / "authorities.csv").write_text(
        f"kind,text,target\nfunder,Fondation Été,not {NSF}\njournal,Winds,not 2049-3630\n"
    )
    write_lines(project / "ror.json", [[registered(NSF, "Fondation Été", kind="funder")]])
    (project / "bibgraph.toml").write_text('registry = "ror.json"\n')
    write_lines(project / "records" / "new.jsonl", [paper("new", **journal("Winds"))])
    user.apply()
    assert NSF not in user.leads(part("hostile", "funder-1"))
    assert (None, BG.resolvesTo, URIRef(BASE + "venue/issn/2049-3630/#id")) not in user.graph


@pytest.mark.lengthy
def test_apply_tells_of_titles_and_names_and_keeps_the_sites_own_face(user, project):
    with (project / "bibgraph.toml").open("a") as file:
        file.write('site = "site"\n[appearance]\nhomepage = "https://library.example.edu/"\n')
    user.answer("staff", "7001")
    user.answer("duplicates", "merge 10.5555/twin2 10.5555/twin1")
    user.apply()
    said = text_of(user.see("apply"))
    assert "Work initial0 · 10.5555/initial0" in said and "A. Tester is Ada Tester" in said
    assert "(now Tails and their drag · 10.5555/twin2)" in said
    assert "#id" not in said and "https://" not in said
    assert "https://library.example.edu/" in (project / "site" / "index.html").read_text()


@pytest.mark.lengthy
def test_a_type_is_called_what_the_site_calls_it(user, project):
    harvest(project, paper("talk", author("Hal Other"), type="proceedings-article"))
    assert '<p class="kicker">Proceedings paper' in user.see("work", page="work/10.5555/talk/")


@pytest.mark.lengthy
def test_an_answer_changes_only_the_bylines_that_were_shown(user, project):
    namesake = paper("namesake", author("A. Tester", "Far Away College"), title=["Soils"])
    harvest(project, namesake, paper("own", author("Z. Weißberg", orcid=CARBERRY)))
    assert "Accept also for 1 other byline" in user.see("staff")
    user.answer("staff", "7001", ticked=slice(1))
    assert "<h2>2 works" in user.see("staff", item="A. Tester")
    user.answer("staff", "7002")
    user.answer("staff", "7003")
    user.apply()
    found = [user.leads(part(name, "author-1")) for name in ("initial0", "initial1", "namesake")]
    assert found == [[ADA], [ALAN], []]
    assert user.leads(part("own", "author-1")) == user.leads(part("unplaced", "author-1")) != []
    assert user.left()["staff"] == 0


@pytest.mark.parametrize("more", [{"everyone": "on"}, {"work": ["work/10.5555/earlier/Z. Weißberg #1"]}])
@pytest.mark.lengthy
def test_a_spellings_works_from_another_institution_are_offered_and_can_be_included(user, project, more):
    harvest(project, paper("earlier", author("Z. Weißberg", "Far Away College")))
    assert 'value="work/10.5555/earlier/Z. Weißberg #1" aria' in user.see("staff", item="Z. Weißberg")
    ticked = ["work/10.5555/unplaced/Z. Weißberg #1", *more.get("work", ())]
    user.send("staff", item="Z. Weißberg", choice="7003", **more | {"work": ticked})
    user.apply()
    assert saved(project / "authorities.csv", "text", "target") == [("Z. Weißberg", "staff:7003")]
    assert user.leads(part("earlier", "author-1")) == user.leads(part("unplaced", "author-1")) != []


@pytest.mark.lengthy
def test_accepting_for_every_byline_covers_one_that_has_an_orcid(user, project):
    harvest(project, paper("earlier", author("Z. Weißberg", "Far Away College", orcid=CARBERRY)))
    user.answer("staff", "7003", item="Z. Weißberg", everyone="on")
    user.apply()
    assert user.leads(part("earlier", "author-1")) == user.leads(part("unplaced", "author-1")) != []


@pytest.mark.lengthy
def test_accepting_a_spelling_that_always_has_an_orcid_gives_no_warning(user, project):
    harvest(project, paper("own", author("Zed Other", HOME, orcid=CARBERRY)))
    user.answer("unlisted", "7003", item="Zed Other")
    user.apply()
    assert saved(project / "authorities.csv", "text") == [("Zed Other",)] and not user.state.rebuild.idle_rows


def test_a_funder_is_shown_with_its_works(user):
    assert "work%2F10.5555%2Fhostile%2F" in user.see("funders")


@pytest.mark.lengthy
def test_our_unit_is_offered_for_its_name_with_the_institutions_but_not_with_anothers(user, project):
    ours, theirs = f"Sail Loft, {HOME}", "Sail Loft, Far Away College"
    harvest(project, paper("funded", funder=[{"name": ours}, {"name": theirs}]))
    assert user.offered("funders", item=ours) == ["local:sail"]
    assert user.offered("funders", item=theirs) == []


def test_our_unit_is_found_before_a_registered_organisation_of_its_name(user, project):
    write_lines(project / "ror.json", [[registered(NSF, "Society for Air in Lofts", "SAIL")]])
    (project / "bibgraph.toml").write_text('registry = "ror.json"\n')
    user.apply()
    assert user.offered("institutions", item="Department of Kites", q="SAIL") == ["local:sail", NSF]


@pytest.mark.lengthy
def test_a_work_from_elsewhere_is_ticked_if_it_has_the_same_orcid(user, project):
    harvest(
        project,
        paper("here", author("A. Tester", HOME, orcid=CARBERRY)),
        paper("earlier", author("A. Tester", "Far Away College", orcid=CARBERRY)),
        paper("namesake", author("A. Tester", "Far Away College"), title=["Soils"]),
    )
    page = user.see("staff", item="A. Tester")
    assert 'earlier/A. Tester #1" checked' in page and 'namesake/A. Tester #1" aria' in page


@pytest.mark.parametrize(("queue", "name", "places"), [("staff", "Z. Weißberg", ()), ("unlisted", "Zed Other", [HOME])])
@pytest.mark.lengthy
def test_the_page_of_an_author_or_funder_leads_to_what_it_was_accepted_as(user, project, queue, name, places):
    harvest(project, paper("own", author(name, *places, orcid=CARBERRY)))
    user.answer(queue, "7003", item=name)
    user.answer("funders", "local:sail")
    user.apply()
    moved = Graph().parse(project / "output" / "moved.ttl")
    assert {str(old): str(new) for old, new in moved.subject_objects(DCTERMS.isReplacedBy)} == {
        CARBERRY: BASE + "person/staff/zoe-weissberg/#id",
        BASE + iris.named_organization_page("Fondation Été") + "#id": BASE + "org/local/sail/#id",
    }


@pytest.mark.lengthy
def test_from_a_work_an_author_is_claimed_or_rejected_and_the_work_excluded(user, project):
    assert "work%2F10.5555%2Fada%2F" in user.see("works", q="tester friend ada") and "Work ada" in user.see(
        "works", q="10.5555/ADA"
    )
    assert user.offered("work", page="work/10.5555/ada/") == ["7001"]
    user.send("reject", page="work/10.5555/ada/", author="Ada Tester #1", choice="7001")
    assert "not Ada Tester</span>" in user.see("work", page="work/10.5555/ada/")
    user.send("claim", page="work/10.5555/ada/", author="Bo Friend #2", choice="7001")
    user.send("claim", page="work/10.5555/ada/", author="Bo Friend #2", choice="7002")
    user.send("exclude", page="work/10.5555/twin1/")
    assert user.left()["duplicates"] == 0
    user.apply()
    assert [user.leads(part("ada", f"author-{n}")) for n in (1, 2)] == [[], [ALAN]]
    assert (doi("twin1"), None, None) not in user.graph


def test_undo_brings_the_question_back_and_keeps_what_others_wrote(user, project):
    number = user.answer("staff", "")["saved"][0]
    user.answer("duplicates", "")
    with (project / "corrections.csv").open("a") as file:
        file.write("set,10.5555/ada,volume,,3,by hand\n")
    assert user.send("undo", number=number)["item"] == ["A. Tester"]
    assert user.state.unapplied == 1
    assert saved(project / "corrections.csv", "action") == [("separate",), ("set",)]
    assert saved(project / "authorities.csv", "text") == [] and user.left() == LEFT | {"duplicates": 0}


def test_a_second_tab_cannot_answer_again_and_a_bad_target_is_not_saved(user, project):
    user.answer("institutions", BROWN)
    before = (project / "authorities.csv").read_bytes()
    with pytest.raises(InputError, match="answered meanwhile"):
        user.answer("institutions", KTH, item="Department of Kites")
    with pytest.raises(InputError, match=r"nothing was saved: authorities.csv:3: the ROR id .* fails its checksum"):
        user.answer("funders", "https://ror.org/05gq02988")
    assert (project / "authorities.csv").read_bytes() == before


@pytest.mark.lengthy
def test_apply_writes_the_site_in_the_librarys_own_appearance(user, project):
    settings = 'site = "site"\n[appearance]\nhomepage = "https://library.example.edu/"\n'
    (project / "bibgraph.toml").write_text(settings)
    user.apply()
    assert "https://library.example.edu/" in (project / "site/index.html").read_text(encoding="utf-8")


def test_a_failed_build_says_why_and_leaves_the_publication(user, project):
    user.answer("staff", "7001")
    before = snapshot(project / "output")
    (project / "staff.csv").write_text("id,given,family,orcid\n7001,Ada,Tester,0000-0002-1825-0098\n")
    user.state.apply().join()
    page = user.screens.show("apply", Fields())
    assert "The build failed" in page and "staff.csv:2" in page and snapshot(project / "output") == before


@pytest.mark.lengthy
def test_lost_corrections_are_not_replaced_by_a_file_that_hides_nothing(user, project):
    user.send("exclude", page="work/10.5555/twin1/")
    user.apply()
    (project / "corrections.csv").unlink()
    with pytest.raises(InputError, match="corrections"):
        user.send("duplicates", item="any", choice="")
    assert not (project / "corrections.csv").exists()


def test_the_sheets_open_in_excel_and_describe_both_sides(project):
    assert all(
        (project / "output" / name).read_bytes()[:3] == b"\xef\xbb\xbf" for name in ("review.csv", "duplicates.csv")
    )
    notes = dict(saved(project / "output" / "review.csv", "text", "note"))
    assert notes["Kites"].endswith(": Kites") and notes["Department of Kites"].endswith(": Department of Kites")
    assert notes["Fondation Été"].startswith("1 work; funder; ")
    assert all(" || " in note for (note,) in saved(project / "output" / "duplicates.csv", "note"))


@pytest.mark.lengthy
def test_works_without_a_doi_can_be_claimed_and_merged(user, project):
    entry = "TY  - JOUR\nTI  - Reels\nAU  - Weißberg, Z.\nPY  - 2020\nJO  - Lines\nVL  - {}\n{}ER  - \n"
    pubmed = "UR  - https://pubmed.ncbi.nlm.nih.gov/123456/\n"
    (project / "records" / "more.ris").write_text(entry.format(1, "") + entry.format(2, pubmed), encoding="utf-8")
    user.apply()
    user.answer("staff", "7003", item=user.state.queues["staff"].open_from(None)[0], ticked=slice(1, None))
    (pair,) = (id for id in user.state.queues["duplicates"].questions if "key:" in id)
    user.answer("duplicates", user.offered("duplicates", item=pair)[0], item=pair)
    assert [action for (action,) in saved(project / "corrections.csv", "action")] == ["claim", "claim", "merge"]
    user.state.apply().join()
    assert "17 before, 16 now" in user.see("apply") and user.left()["duplicates"] == 1


def test_the_command_needs_a_project_that_was_built(tmp_path):
    assert "bibgraph init" in run("review", cwd=tmp_path).stderr
    run("init", cwd=tmp_path)
    assert "no publication here" in run("review", "--no-open", cwd=tmp_path).stderr
