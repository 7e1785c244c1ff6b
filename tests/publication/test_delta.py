"""What changed between two versions, from the publications and from the cache's copies of their blocks."""

import io
import random
import shutil

import pytest

import bibgraph
from bibgraph.publication import block_copy, delta, unequal_blocks
from bibgraph.publication.cache import derived
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import shared_block_start, work_block_start
from bibgraph.system.progress import no_progress
from tests.support import crossref, write_lines

SHARES = {"works": 0.9, "predictions": 0, "links": 0.4}  # of the pages that have a block in each data file
JOURNAL = {"ISSN": ["0028-0836"], "container_title": ["Kites"]}
BEFORE = [crossref("a"), crossref("b"), crossref("c")]
AFTER = [crossref("a", title=["New"]), crossref("c"), crossref("d", **JOURNAL)]
WORKS = [("work/10.5555/a/", "changed"), ("work/10.5555/b/", "removed"), ("work/10.5555/d/", "added")]


def built(tmp_path, records):
    bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output")
    return Publication(tmp_path / "output")


def followed(publication, kind):
    found = []

    def make(publication, folder, progress):
        with block_copy.follow(publication, folder, progress) as changes:
            found.append(changes and (changes.changes, list(changes.pairs())))

    return derived(publication, kind, make, no_progress), found[0]


def test_two_publications_give_their_added_changed_and_removed_pages_once(tmp_path):
    with built(tmp_path, BEFORE) as old, built(tmp_path, AFTER) as new:
        found = delta.between(old, new)
        assert delta.between(old, new) is found
    assert [(page, kind) for page, is_work, kind in found.changes if is_work] == WORKS
    assert ("venue/issn/0028-0836/", False, "added") in found.changes
    first = next(found.pairs(["works"]))
    assert first.old.keys() == {"works"} and b'"New"' in first.new["works"] and b'"New"' not in first.old["works"]


@pytest.mark.parametrize("is_known", [False, True])
@pytest.mark.lengthy
def test_the_cache_gives_the_same_delta_and_holds_the_text_once(tmp_path, monkeypatch, is_known):
    with built(tmp_path, BEFORE) as first:
        assert followed(first, "one")[1] is None and followed(first, "other")[1] is None
    shutil.copytree(tmp_path / "output", tmp_path / "old")
    with built(tmp_path, BEFORE[:1]) as passed_over:
        followed(passed_over, "one")
    with Publication(tmp_path / "old") as old, built(tmp_path, AFTER) as new:
        expected = delta.between(old, new)
        if not is_known:
            monkeypatch.setattr(delta, "_latest", {})
        (one, _), (other, found) = followed(new, "one"), followed(new, "other")
    assert found == (expected.changes, list(expected.pairs()))
    assert (one / block_copy.FILE).samefile(other / block_copy.FILE)


@pytest.mark.parametrize("seed", range(30))
def test_passing_over_equal_text_finds_what_comparing_every_block_finds(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(unequal_blocks, "_STRETCH_BYTES", chance.choice([1, 60, 400, 10_000]))
    share_changed = chance.choice([0, 0.05, 0.9])

    def block(place):
        start = shared_block_start(place[1]) if place[0] else work_block_start("b/", place[1])
        return (start + "<a> <b> <c> .\n" * chance.choice([1, 2, 3, 40])).encode()

    places = [(False, f"work/{n:02}/") for n in range(40)] + [(True, ""), *((True, f"t/{n}/") for n in range(9))]
    old = {data: {p: block(p) for p in places if chance.random() < share} for data, share in SHARES.items()}
    new = {data: dict(blocks) for data, blocks in old.items()}
    for place in places:
        for blocks in new.values() if chance.random() < share_changed else ():
            blocks[place] = chance.choice([b"", block(place), blocks.get(place, b"")])

    def opened(blocks):
        return unequal_blocks.DataFile(io.BytesIO(b"@base <b/> .\n" + b"".join(map(blocks.get, sorted(blocks)))), "b/")

    def at(place, files):
        return {data: blocks[place] for data, blocks in files.items() if blocks.get(place)}

    found = unequal_blocks.unequal_blocks({data: (opened(old[data]), opened(new[data])) for data in SHARES})
    assert list(found) == [(p, at(p, old), at(p, new)) for p in places if at(p, old) != at(p, new)]
