"""The linker of references: what pass 2 gathers for it, and the search in the workers."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from bibgraph.link.references.check import cited_work
from bibgraph.link.references.keys import Citable, citable_keys, citable_of, reference_keys
from bibgraph.link.stage import AcceptedWork, Facts, LinkedShare, Linker, ReferenceLink, Stage, reading
from bibgraph.model.work import Part, Reference

_NAME = "references"
_SCHEMA = """
CREATE TABLE citable (page PRIMARY KEY, work);
CREATE TABLE citable_keys (page, keys);
CREATE TABLE citing (open, total, linked, works);
"""
_MOST_CANDIDATES = 30  # a key that more works share is dropped
_TASK_REFERENCES = 200_000  # each task loads the keys anew, so tasks are few and long


class _Citing(Part, frozen=True):
    page: str
    iri: str
    year: int | None
    cited: list[str]  # DOIs
    references: list[tuple[int, Reference]]  # those without a DOI, and their positions


_encode = msgspec.msgpack.Encoder().encode
_decode_citing = msgspec.msgpack.Decoder(list[_Citing]).decode
_decode_citable = msgspec.msgpack.Decoder(Citable).decode


def _facts(works: Sequence[AcceptedWork]) -> Facts:
    citables, keys, citing = [], [], []
    total = linked = 0
    for accepted in works:
        work, citable = accepted.work, citable_of(accepted.work, accepted.iri)
        citables.append((accepted.page, _encode(citable)))
        keys.append((accepted.page, "\n".join(citable_keys(citable))))
        cited = [reference.doi for reference in work.references if reference.doi]
        total, linked = total + len(work.references), linked + len(cited)
        references = [
            (position, reference)
            for position, reference in enumerate(work.references, 1)
            if not reference.doi and (reference.text or reference.title or reference.containers)
        ]
        if references:
            cited += [found.value for found in work.cites if found.scheme == "doi"]
            citing.append(_Citing(accepted.page, accepted.iri, work.year, cited, references))
    count = sum(len(work.references) for work in citing)
    return {"citable": citables, "citable_keys": keys, "citing": [(count, total, linked, _encode(citing))]}


def _searches(stage: Stage) -> list[Callable[[], bytes]]:
    (count,) = stage.database.execute("SELECT total(open) FROM citing").fetchone()
    tasks = int(count // _TASK_REFERENCES) + 1
    if count > _TASK_REFERENCES / 10:
        tasks = max(tasks, stage.runner.jobs)
    return [partial(_search, stage.path(_NAME), tasks, task) for task in range(tasks if count else 0)]


def _link(stage: Stage) -> None:
    total, linked = stage.database.execute("SELECT total(total), total(linked) FROM citing").fetchone()
    for done, search in enumerate(stage.searches[_NAME], 1):
        citations = msgspec.msgpack.decode(search.result(), type=list[ReferenceLink])
        stage.cite(citations)
        linked += len(citations)
        stage.progress("Matching references", "parts", done, len(stage.searches[_NAME]))
    stage.shares["references"] = LinkedShare(int(total), int(linked))


def _search(path: Path, tasks: int, task: int) -> bytes:
    """The citations in this task's share of the batches."""
    with reading(path) as database:
        pages_by_key = _pages_by_key(database)

        @lru_cache(maxsize=2000)
        def citable(page: str) -> Citable:
            return _decode_citable(database.execute("SELECT work FROM citable WHERE page = ?", (page,)).fetchone()[0])

        batches = database.execute("SELECT works FROM citing WHERE rowid % ? = ?", (tasks, task))
        works = (work for (encoded,) in batches for work in _decode_citing(encoded))
        return _encode([citation for work in works for citation in _citations(work, pages_by_key, citable)])


def _pages_by_key(database: sqlite3.Connection) -> dict[str, tuple[str, ...]]:
    pages_by_key: dict[str, tuple[str, ...]] = {}
    for page, keys in database.execute("SELECT page, keys FROM citable_keys WHERE keys != ''"):
        for key in keys.split("\n"):
            if len(pages := pages_by_key.get(key, ())) <= _MOST_CANDIDATES:
                pages_by_key[key] = (*pages, page)
    for key in [key for key, pages in pages_by_key.items() if len(pages) > _MOST_CANDIDATES]:
        del pages_by_key[key]
    return pages_by_key


def _citations(
    citing: _Citing, pages_by_key: dict[str, tuple[str, ...]], citable: Callable[[str], Citable]
) -> Iterator[ReferenceLink]:
    for position, reference in citing.references:
        if not (keys := reference_keys(reference, pages_by_key.keys())):
            continue
        pages = sorted({page for key in keys for page in pages_by_key[key]} - {citing.page})
        works = [work for work in map(citable, pages) if _can_cite(citing, work)]
        if works and (found := cited_work(reference, works)):
            work, method = found
            yield ReferenceLink(citing.page, citing.iri, position, work.iri, method, work.doi not in citing.cited)


def _can_cite(citing: _Citing, work: Citable) -> bool:
    """A paper in press can be cited two years before it is printed."""
    return not citing.year or not work.years or int(work.years[0]) <= citing.year + 2


LINKER = Linker(_NAME, _SCHEMA, _facts, _link, _searches)
