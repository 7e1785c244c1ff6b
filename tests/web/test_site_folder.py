import itertools
import os
import resource
import shutil
from functools import partial

import pytest

import bibgraph
from bibgraph.errors import OutputError
from bibgraph.publication.cache import slot_of
from bibgraph.system.manifest import state_of
from bibgraph.system.switch import locked, settle
from bibgraph.web.site.folder import MANIFEST, new_site
from bibgraph.web.site.write import write_site
from tests.support import EXAMPLES, crossref, run, snapshot, spawn, write_lines
from tests.web.hosts import spoil, spoil_cache

OWN = {"CNAME": b"data.example.edu", ".git/HEAD": b"ref", "work/10.5555/gone/notes.txt": b"mine", "work/a b\n.txt": b""}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def switch(folder, files):
    with new_site(folder) as draft:
        for name, content in files.items():
            draft.write(name, content)


@pytest.fixture(scope="module")
def first_site(tmp_path_factory):
    place = tmp_path_factory.mktemp("old")
    built = bibgraph.build(write_lines(place / "in.jsonl", [crossref("gone"), crossref("kept")]), place / "output")
    return write_site(built.output, place / "site").folder


@pytest.fixture
def old_site(first_site, tmp_path):
    """A copy, of which the cache knows nothing."""
    write_files(shutil.copytree(first_site, tmp_path / "site"), OWN)
    return tmp_path / "site"


@pytest.fixture
def remembered_site(publish, tmp_path):
    """One whose pages the next run may keep without writing them."""
    write_site(publish(crossref("gone"), crossref("kept")).folder, tmp_path / "site")
    write_files(tmp_path / "site", OWN)
    return tmp_path / "site"


@pytest.mark.process
def test_the_same_publication_gives_the_same_bytes_with_any_jobs(publish, tmp_path):
    built = publish(*(crossref(n, publisher=f"Press {n % 7}") for n in range(250)))
    shutil.copytree(built.folder, tmp_path / "copy")
    write_site(built.folder, tmp_path / "one", jobs=1)
    done = run("site", "-d", tmp_path / "copy", "-o", tmp_path / "two", "--jobs", 2)
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "two")
    pages = [path for path in (tmp_path / "two").rglob("index*.html") if "<h1>Moved</h1>" not in path.read_text()]
    assert f"Wrote {len(pages)} pages" in done.stderr
    size = sum(path.stat().st_size for path in (tmp_path / "two").rglob("*") if path.is_file())
    assert f"({size / 10**6:,.1f} MB)" in done.stderr
    assert (tmp_path / "one/.nojekyll").exists()


@pytest.mark.lengthy
def test_pages_that_are_gone_are_removed_and_the_users_files_kept(publish, remembered_site, tmp_path):
    (remembered_site / "work/empty").mkdir()
    (remembered_site / "work/link").symlink_to("nowhere")
    built = publish(crossref("kept"))
    write_site(built.folder, remembered_site)
    write_site(built.folder, tmp_path / "fresh")
    assert snapshot(remembered_site) == snapshot(tmp_path / "fresh") | OWN
    assert (remembered_site / "work/empty").is_dir() and (remembered_site / "work/link").is_symlink()


@pytest.mark.parametrize("name", ["work/10.5555/new/index.html", "work/10.5555/new"])
@pytest.mark.lengthy
def test_a_users_file_is_never_overwritten(publish, old_site, name):
    write_files(old_site, {name: b"mine"})
    before = snapshot(old_site)
    with pytest.raises(OutputError, match=f"{name}: `bibgraph site` did not write this"):
        write_site(publish(crossref("new")).folder, old_site)
    assert snapshot(old_site) == before


def test_another_site_or_the_publication_is_not_written_over(examples, tmp_path):
    write_files(tmp_path, {"index.html": b"mine"})
    for folder in (tmp_path, examples.folder):
        before = snapshot(folder)
        assert run("site", "-d", examples.folder, "-o", folder).returncode == 2
        assert snapshot(folder) == before


@pytest.mark.lengthy
def test_the_users_own_error_page_is_used(examples, tmp_path):
    write_files(tmp_path, {"404.html": b"mine"})
    for _ in range(2):
        write_site(examples.folder, tmp_path)
        assert (tmp_path / "404.html").read_bytes() == b"mine"


def test_a_second_writer_is_turned_away(examples, old_site):
    before = snapshot(old_site)
    with locked(old_site):
        done = run("site", "-d", examples.folder, "-o", old_site)
    assert done.returncode == 2 and "another bibgraph is writing here" in done.stderr
    assert snapshot(old_site) == before


@pytest.mark.process
def test_a_write_that_fails_leaves_the_old_site(examples, old_site, tmp_path):
    write_site(examples.folder, tmp_path / "warm")
    before = snapshot(old_site)
    small_files = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (30_000, 30_000))
    done = spawn("site", "-d", examples.folder, "-o", old_site, preexec_fn=small_files)
    assert done.returncode == 2 and "cannot write the site" in done.stderr
    assert snapshot(old_site) == before


@pytest.mark.lengthy
def test_a_broken_stored_query_is_named_and_leaves_the_old_site(examples, old_site, tmp_path):
    (tmp_path / "broken.rq").write_text("SELECT * {")
    before = snapshot(old_site)
    done = run("site", "-d", examples.folder, "-o", old_site, "--queries", tmp_path / "broken.rq")
    assert done.returncode == 2 and "the stored query broken" in done.stderr
    assert snapshot(old_site) == before


def test_a_switch_cut_short_at_any_step_ends_as_the_old_site_or_the_new(tmp_path, monkeypatch):
    old = {"index.html": b"1", "work/10.5555/gone/index.html": b"1", "person/x/index.html": b"1", "works.ttl": b"1"}
    new = {"index.html": b"2", "work/10.5555/new/index.html": b"2", "venue/x/index.html": b"2", "works.ttl.gz": b"2"}

    site, states = tmp_path / "site", []
    switch(site, old)
    write_files(site, OWN)
    before = snapshot(site)

    def recorded(step):
        """A kill leaves the folder as it was before some step, so keep a copy from before each."""

        def call(*args, **options):
            states.append((snapshot(site), [path.relative_to(site) for path in site.rglob("*") if path.is_dir()]))
            return step(*args, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir", "link"):
            patch.setattr(os, name, recorded(getattr(os, name)))
        switch(site, new)
    after = snapshot(site)
    assert {name: content for name, content in after.items() if name != MANIFEST} == new | OWN
    outcomes = []
    for number, (files, folders) in enumerate(states):
        killed = tmp_path / str(number)
        for folder in folders:
            (killed / folder).mkdir(parents=True, exist_ok=True)
        write_files(killed, files)
        settle(killed)
        with pytest.raises(KeyboardInterrupt), new_site(killed):
            raise KeyboardInterrupt
        outcomes.append([before, after].index(snapshot(killed)))
        assert not list(killed.glob(".bibgraph-*"))[1:]
        assert (killed / "person").exists() == (outcomes[-1] == 0)
    assert [outcome for outcome, _ in itertools.groupby(outcomes)] == [0, 1]


def test_a_switch_of_many_files_replaces_and_removes_each(tmp_path):
    switch(tmp_path, {f"{n % 7}/{n // 3}/{n}.html": b"old" for n in range(300)})
    new = {f"{n % 7}/{n // 3}/{n}.html": b"new" for n in range(150, 400) if n % 7}
    switch(tmp_path, new)
    assert {name: content for name, content in snapshot(tmp_path).items() if name != MANIFEST} == new
    assert all(any(path.iterdir()) for path in tmp_path.rglob("*") if path.is_dir())


def identities(folder):
    return {name: ((folder / name).stat().st_ino, (folder / name).stat().st_mtime_ns) for name in snapshot(folder)}


@pytest.mark.lengthy
def test_only_files_that_change_are_touched(publish, remembered_site):
    before, old = identities(remembered_site), snapshot(remembered_site)
    write_site(publish(crossref("gone", title=["Another title"]), crossref("kept")).folder, remembered_site)
    touched = {name for name, identity in identities(remembered_site).items() if identity != before.get(name)}
    assert touched == {name for name, content in snapshot(remembered_site).items() if content != old.get(name)}
    assert "work/10.5555/gone/index.html" in touched and "work/10.5555/kept/index.html" not in touched


@pytest.mark.lengthy
def test_a_rebuild_of_the_same_records_touches_nothing(examples, tmp_path):
    folder = shutil.copytree(examples.folder, tmp_path / "output")
    before = identities(folder)
    assert run("build", EXAMPLES, "-o", folder).returncode == 0
    assert identities(folder) == before


def test_a_file_can_be_kept_without_writing_it(tmp_path):
    switch(tmp_path, {"a/index.html": b"1", "b/index.html": b"1", "c/index.html": b"1"})
    states = {name: state_of(tmp_path / name) for name in ("a/index.html", "b/index.html", "c/index.html")}
    (tmp_path / "b/index.html").write_text("edited")
    (tmp_path / "c/index.html").unlink()
    before = identities(tmp_path)["a/index.html"]
    with new_site(tmp_path) as draft:
        assert [draft.is_as_written("", {name: state}) for name, state in states.items()] == [True, False, False]
        draft.keep([("a/index.html", states["a/index.html"])])
    assert snapshot(tmp_path) == {"a/index.html": b"1", MANIFEST: b"a/index.html\n"}
    assert identities(tmp_path)["a/index.html"] == before


@pytest.mark.lengthy
def test_a_publication_edited_by_hand_is_refused(publish, tmp_path):
    built = publish(crossref())
    write_site(built.folder, tmp_path / "site")
    works = built.folder / "works.ttl"
    works.write_text(works.read_text().replace("Work a", "Work b"))
    for command in (["site", "-o", tmp_path / "site"], ["serve", "--port", 0]):
        done = run(*command, "-d", built.folder)
        assert done.returncode == 2 and "was changed after the build" in done.stderr


@pytest.mark.lengthy
@pytest.mark.parametrize("records", [["a"], ["a", "b"]], ids=["the same week", "the next week"])
def test_explores_index_is_made_again_if_it_alone_is_damaged(tmp_path, records):
    output = bibgraph.build(write_lines(tmp_path / "in.jsonl", [crossref("a")]), tmp_path / "output").output
    write_site(output, tmp_path / "one")
    spoil(list(slot_of(output).glob("explore*/*.sqlite")))
    bibgraph.build(write_lines(tmp_path / "in.jsonl", map(crossref, records)), output)
    write_site(output, tmp_path / "two")
    write_site(shutil.copytree(output, tmp_path / "copy"), tmp_path / "fresh")
    assert snapshot(tmp_path / "two") == snapshot(tmp_path / "fresh")


@pytest.mark.lengthy
def test_a_damaged_index_and_store_are_made_again(publish, tmp_path):
    output = publish(crossref()).folder
    write_site(output, tmp_path / "one")
    spoil_cache(output)
    write_site(output, tmp_path / "two")
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "two")
