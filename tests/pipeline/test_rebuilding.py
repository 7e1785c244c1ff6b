"""A rebuild reuses what it can, and gives what a build from an empty cache gives."""

import os
import random
import shutil
from dataclasses import replace
from unittest.mock import patch

import pytest

import bibgraph
from bibgraph.check import validate_blocks
from bibgraph.errors import InputError
from bibgraph.pipeline import checked_works, read_pass
from bibgraph.pipeline.build import build
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.cache import cache_folder, slot_of
from tests.support import crossref, openalex, problems_of, run, snapshot, write_lines

ADA = {"given": "Ada", "family": "Quillfeather", "ORCID": "https://orcid.org/0000-0002-1825-0097"}
HEADER = "action,work,field,author,value\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BIBGRAPH_CACHE", str(tmp_path / "cache"))
    write_lines(tmp_path / "records/a.jsonl", [crossref("a", author=[ADA]), crossref("b", issued=None), crossref("c")])


@pytest.fixture
def options(tmp_path):
    return Settings(inputs=[tmp_path / "records"], output=tmp_path / "output", runs="often")


def watched(options):
    """The result, how many entries were read, and how many works were written."""
    with (
        patch.object(read_pass, "read_entry", wraps=read_pass.read_entry) as read,
        patch.object(checked_works, "_checked_anew", wraps=checked_works._checked_anew) as written,
    ):
        return build(options), read.call_count, sum(len(call.args[1]) for call in written.call_args_list)


def states(folder):
    return {path: (path.stat().st_ino, path.stat().st_ctime_ns) for path in [folder, *folder.rglob("*")]}


def assert_as_from_an_empty_cache(options):
    """Both builds replace the same publication."""
    other = options.output.with_name("afresh")
    shutil.rmtree(other, ignore_errors=True)
    if options.output.exists():
        shutil.copytree(options.output, other)
    result, expected = build(options), build(replace(options, output=other, runs="once"))
    assert snapshot(options.output) == snapshot(other)
    assert replace(result, output=other, notices=()) == replace(expected, notices=())
    assert len(result.notices) == len(expected.notices)


def test_with_nothing_changed_nothing_is_touched_and_the_same_is_said(tmp_path):
    records = tmp_path / "records/a.jsonl"
    records.write_text(records.read_text() + "{broken\n")
    first, before = run("build", "records"), states(tmp_path / "output")
    records.write_bytes(records.read_bytes())
    again = run("build", "records")
    assert (again.returncode, again.stdout, again.stderr) == (1, first.stdout, first.stderr)
    assert states(tmp_path / "output") == before


def test_only_what_changed_is_read_and_written_again(options, tmp_path):
    assert watched(options)[1:] == (3, 3)
    records = [crossref("d"), crossref("a", author=[ADA]), crossref("b", issued=None), crossref("c", title=["New"])]
    write_lines(tmp_path / "records/a.jsonl", records)
    assert watched(options)[1:] == (2, 2)
    assert [row["line"] for row in problems_of(options.output) if row["work"] == "10.5555/b"] == ["3"]


def test_an_edit_that_keeps_the_size_and_date_is_seen(options, tmp_path):
    build(options)
    path = tmp_path / "records/a.jsonl"
    state = path.stat()
    path.write_text(path.read_text().replace("Work c", "Work z"))
    os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
    build(options)
    assert "Work z" in (options.output / "works.ttl").read_text()


RULE = """@prefix sh: <http://www.w3.org/ns/shacl#> .
<urn:rule> sh:targetClass <https://schema.org/ScholarlyArticle> ;
    sh:property [ sh:path <https://schema.org/author> ; sh:minCount %d ] ."""


@pytest.mark.parametrize(
    ("option", "name", "before", "after"),
    [
        ("corrections", "corrections.csv", HEADER, HEADER + "exclude,10.5555/c,,,\n"),
        ("authorities", "authorities.csv", "kind,text,target\n", "kind,text,target\norganisation,Nowhere,none\n"),
        ("mapping", "own/sources.toml", "[sources]\n", '[sources]\ncrossref = { name = "Renamed" }\n'),
        ("shapes", "rule.ttl", RULE % 0, RULE % 1),
        pytest.param("queries", "own/one.rq", "SELECT (1 AS ?n) {}", "SELECT (2 AS ?n) {}", marks=pytest.mark.process),
    ],
)
@pytest.mark.lengthy
def test_a_change_to_any_other_file_is_seen(options, tmp_path, option, name, before, after):
    (tmp_path / "own").mkdir()
    given = tmp_path / name.partition("/")[0]
    value = [given] if option in ("shapes", "queries") else given
    options = replace(options, answers=option == "queries", **{option: value})
    (tmp_path / name).write_text(before)
    build(options)
    first = snapshot(options.output)
    (tmp_path / name).write_text(after)
    assert_as_from_an_empty_cache(options)
    assert snapshot(options.output) != first


@pytest.mark.parametrize("change", [{"base": "https://example.edu/"}, {"abstracts": True}, {"gzip": True}])
@pytest.mark.lengthy
def test_a_changed_option_is_seen(options, tmp_path, change):
    write_lines(tmp_path / "records/b.jsonl", [crossref("d", abstract="About it")])
    build(options)
    assert_as_from_an_empty_cache(replace(options, **change))
    assert_as_from_an_empty_cache(replace(options, **change))


def test_other_code_remembers_nothing(options):
    build(options)
    with patch("bibgraph.pipeline.build_cache.code_stamp", return_value="another"):
        assert watched(options)[1:] == (3, 3)


@pytest.mark.parametrize("name", ["works.ttl", "problems.csv", "report.json"])
@pytest.mark.lengthy
def test_an_edited_publication_is_made_whole(options, name):
    build(options)
    whole = snapshot(options.output)
    (options.output / name).write_bytes(whole[name] + b"\n")
    build(options)
    assert snapshot(options.output) == whole


@pytest.mark.lengthy
def test_a_person_who_is_hidden_later_does_not_come_back(options, tmp_path):
    build(options)
    (tmp_path / "corrections.csv").write_text(HEADER + "hide,,,Ada Quillfeather,\n")
    build(replace(options, corrections=tmp_path / "corrections.csv"))
    assert not [name for name, content in snapshot(options.output).items() if b"Quillfeather" in content]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"Work", b"Fork").replace(b'"notices":[', b'"notices":["wrong"'),
        lambda content: content[:100] + random.Random(1).randbytes(max(0, len(content) - 100)),
    ],
)
@pytest.mark.lengthy
def test_a_damaged_cache_only_costs_time(options, damage):
    build(options)
    for title in (None, "Another"):
        for path in filter(os.path.isfile, slot_of(options.output).rglob("*")):
            path.write_bytes(damage(path.read_bytes()))
        assert_as_from_an_empty_cache(replace(options, title=title))


@pytest.mark.lengthy
def test_a_cache_that_cannot_be_written_only_costs_time(options, tmp_path):
    (tmp_path / "cache").write_text("a file in its place")
    assert [build(options).works for _ in range(2)] == [3, 3]


@pytest.mark.lengthy
def test_a_build_that_may_be_the_only_one_leaves_next_to_nothing():
    bibgraph.to_graph(crossref())
    assert not cache_folder().exists()
    bibgraph.build("records")
    assert sum(map(len, snapshot(cache_folder()).values())) < 1000


CITING_RULES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix schema: <https://schema.org/> .
<urn:cites> sh:targetClass schema:ScholarlyArticle ;
    sh:property [ sh:path schema:citation ; sh:class schema:ScholarlyArticle ; sh:severity sh:Warning ] ."""
VENUE_RULES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix schema: <https://schema.org/> .
<urn:venue> sh:targetClass schema:ScholarlyArticle ;
    sh:property [ sh:path ( schema:isPartOf schema:name ) ; sh:hasValue "Tides" ; sh:severity sh:Warning ] .
<urn:name> sh:targetClass schema:Person ; sh:property [ sh:path schema:givenName ; sh:minLength 3 ] ."""


def with_rules(options, rules):
    (path := options.output.with_name("rules.ttl")).write_text(rules)
    return replace(options, shapes=[path])


@pytest.mark.lengthy
def test_house_rules_check_again_only_the_works_that_changed_or_whose_venue_did(options, tmp_path):
    def checked(*names):
        journal = [crossref(f"j{n}", ISSN=["2049-3630"], container_title=[name]) for n, name in enumerate(names)]
        write_lines(tmp_path / "records/b.jsonl", journal)
        with patch.object(validate_blocks, "_check_each", wraps=validate_blocks._check_each) as check:
            assert_as_from_an_empty_cache(with_rules(options, VENUE_RULES))
        return sorted(piece.page.split("/")[2] for call in check.call_args_list for piece in call.args[1])

    assert checked("Tides") == ["a", "b", "c", "j0"]
    assert checked("Tides", "Tides") == ["j1"]
    assert checked("Tides", "Tides", "Waves", "Waves", "Waves") == ["j0", "j1", "j2", "j3", "j4"]


@pytest.mark.lengthy
def test_a_house_rule_that_looked_at_another_work_is_checked_again_when_that_goes(options, tmp_path):
    options, citing = with_rules(options, CITING_RULES), crossref("d", reference=[{"key": "1", "DOI": "10.5555/e"}])
    for records, warnings in (([citing, crossref("e")], 0), ([citing], 1)):
        write_lines(tmp_path / "records/b.jsonl", records)
        build(options)
        assert sum(row["work"] == "10.5555/d" for row in problems_of(options.output)) == warnings


def some_record(chance):
    """From few enough ids, titles and names that records meet: as copies, merges, citations and retractions."""
    number, other = chance.randrange(60), chance.randrange(60)
    title = f"On the tides of the {chance.choice(['northern', 'southern'])} lake number {number}"
    if chance.random() < 0.3:
        return openalex(
            number,
            title=title,
            doi=chance.choice([None, f"https://doi.org/10.5555/{number}"]),
            referenced_works=[f"https://openalex.org/W{other}"],
        )
    if chance.random() < 0.05:
        return {"unknown": number}
    return crossref(
        number,
        title=chance.choice([[title], [title], None]),
        author=[chance.choice([ADA, {"given": "A.", "family": "Quillfeather", "affiliation": [{"name": "Lake Lab"}]}])],
        container_title=[chance.choice(["Tides", "Tides Quarterly"])],
        ISSN=chance.choice([["2049-3630"], ["1234-5678"], None]),
        reference=[{"key": "1", "unstructured": f"Quillfeather A (2021) {title.replace(str(number), str(other))}"}],
        update_to=chance.choice([None, None, [{"DOI": f"10.5555/{other}", "type": "retraction"}]]),
    )


@pytest.mark.process
@pytest.mark.parametrize(("seed", "settings"), [(1, {}), (2, {"gzip": True}), (3, {"jobs": 2}), (4, {})])
def test_weeks_of_random_changes_give_the_bytes_of_builds_from_an_empty_cache(options, tmp_path, seed, settings):
    chance, corrections = random.Random(seed), tmp_path / "corrections.csv"
    options = replace(options, corrections=corrections, **settings)
    options = with_rules(options, VENUE_RULES) if seed > 2 else options
    records, rows = [some_record(chance) for _ in range(40)], []
    for _ in range(3 if settings else 6):
        for _ in range(4):
            records.pop(chance.randrange(len(records)))
            records.insert(chance.randrange(len(records)), some_record(chance))
        one, other = (f"10.5555/{number}" for number in chance.sample(range(60), 2))
        kinds = [
            f"merge,{one},,,{other}",
            f"exclude,{one},,,",
            f"set,{one},title,,Set",
            f"hide,{one},,Ada Quillfeather,",
        ]
        rows = [chance.choice(kinds), *rows[:2]]
        corrections.write_text(HEADER + "\n".join(rows))
        write_lines(tmp_path / "records/a.jsonl", records[:20])
        write_lines(tmp_path / "records/b.jsonl", records[20:])
        try:
            assert_as_from_an_empty_cache(options)
        except InputError as refusal:
            # A row's DOI can be gone while a new one looks like it. The user then removes the row.
            assert "corrections.csv" in str(refusal) and "nothing was published" in str(refusal)
            rows = []
            corrections.write_text(HEADER)
            assert_as_from_an_empty_cache(options)


@pytest.mark.lengthy
def test_a_work_whose_block_was_edited_or_is_gone_is_written_again(options, tmp_path):
    write_lines(tmp_path / "records/b.jsonl", [crossref(f"n{number}") for number in range(20)])
    build(options)
    whole = snapshot(options.output)
    blocks = whole["works.ttl"].replace(b"Work n7", b"Fork n7").split(b"\n\n")
    (options.output / "works.ttl").write_bytes(b"\n\n".join(block for block in blocks if b'"Work n3"' not in block))
    assert watched(options)[1:] == (0, 2)
    assert snapshot(options.output) == whole
