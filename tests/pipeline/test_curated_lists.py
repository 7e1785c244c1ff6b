"""A sheet that ranks above Crossref wins where they disagree, and loses nothing where it only says less."""

import pytest
from rdflib import RDF

from tests.support import BASE, BG, FABIO, SCHEMA, crossref, doi, graph_of, names, problems_of, run, values, write_lines

AUTHORS = [("Ada", "Tester"), ("Michael A.", "Bender"), ("Zoe", "Bender")]
PAPER = {
    "author": [{"given": given, "family": family} for given, family in AUTHORS],
    "container_title": ["European Journal of Pharmacology"],
    "ISSN": ["0014-2999"],
    "funder": [{"name": "Swiss National Science Foundation", "DOI": "10.13039/501100001711"}],
}


@pytest.fixture
def merged(tmp_path):
    def build(sheet, **fields):
        write_lines(tmp_path / "crossref.jsonl", [crossref(**PAPER | fields)])
        (tmp_path / "f.csv").write_text(sheet, encoding="utf-8")
        inputs = '"crossref.jsonl", { path = "f.csv", name = "Faculty list", rank = 5 }'
        (tmp_path / "bibgraph.toml").write_text(f"inputs = [{inputs}]\n")
        assert run("build", cwd=tmp_path).returncode == 0
        return graph_of(tmp_path / "output")

    return build


@pytest.mark.parametrize(("typed", "kind"), [("", FABIO.BookChapter), ("article", FABIO.JournalArticle)])
def test_a_stated_type_beats_a_guessed_one(merged, typed, kind):
    graph = merged(f"DOI,Journal,Type\n10.5555/a,Kites,{typed}\n", type="book-chapter")
    assert (doi(), RDF.type, kind) in graph


@pytest.mark.parametrize("name", ["Eur J Pharmacol", "Eur. J. Pharmacology", "EJP"])
def test_an_abbreviated_journal_keeps_its_name_and_issn(merged, name):
    graph = merged(f"DOI,Journal\n10.5555/a,{name}\n")
    assert values(graph, doi(), BG.venue) == [BASE + "venue/issn/0014-2999/#id"]
    assert values(graph, doi(), BG.venue, SCHEMA.name) == PAPER["container_title"]


@pytest.mark.parametrize("typed", ["Bender, M.", "Bender MA et al.", "Bender, Z.; Tester, A.", "Tester A"])
def test_some_of_the_authors_keep_the_rest_and_their_given_names(merged, typed):
    graph = merged(f'DOI,Authors\n10.5555/a,"{typed}"\n')
    assert names(graph, doi()) == [" ".join(author) for author in AUTHORS]


def test_an_acronym_does_not_rename_a_funder(merged):
    graph = merged("DOI,Funding\n10.5555/a,SNSF\n")
    assert values(graph, doi(), SCHEMA.funder, SCHEMA.name) == ["Swiss National Science Foundation"]


def test_a_real_disagreement_goes_to_the_sheet(merged):
    graph = merged('DOI,Journal,Authors\n10.5555/a,Eur J Physiol,"Tester, Adaline; Probe, Cy"\n')
    assert values(graph, doi(), BG.venue, SCHEMA.name) == ["Eur J Physiol"]
    assert names(graph, doi()) == ["Adaline Tester", "Cy Probe"]


def test_a_doi_with_a_closing_dot_joins_the_work_without_it(merged, tmp_path):
    graph = merged("DOI,Volume\n10.5555/a.,9\n", volume="7")
    assert list(graph.subjects(RDF.type, BG.Publication)) == [doi()]
    assert "10.5555/a." not in graph.serialize() and '"7"' not in graph.serialize()
    [problem] = problems_of(tmp_path / "output")  # and none of the row's missing type
    assert (problem["kind"], problem["work"]) == ("doubtful-doi", "10.5555/a")
    assert "read without it" in problem["message"]
