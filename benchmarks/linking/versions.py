"""A college's preprints to their articles. The labels are made by rule from OpenAlex's records, without bibgraph."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.linking.scores import Row, built, labelled_data, links_of
from bibgraph.model.facets import BG
from bibgraph.rdf import iris

Record = dict[str, Any]

_SERVERS = re.compile(r"https://doi\.org/10\.(?:48550/arxiv|2139/ssrn|5194/[a-z]+-20\d\d-\d+$)")
_VERSION = re.compile(r"[./]v?\d$")


def rows(scratch: Path) -> Iterator[Row]:
    """Recall is over the preprints that have a journal's article of the same title.

    A tie is right if it leads from a preprint to a paper with an author in common and nearly the same words in its
    title. A numbered version of a DOI may have another title, if another version of that DOI has the paper's.
    """
    college = Path(labelled_data() or "").with_name("college")
    if not college.is_dir():
        return
    with gzip.open(college / "works.jsonl.gz", "rt", encoding="utf-8") as lines:
        works = {_iri(work): work for work in map(json.loads, lines)}
    made = {work: min(to) for work, to in links_of(built(works.values(), scratch), BG + "versionOf").items()}
    articles, numbered = defaultdict(set), defaultdict(list)
    for iri, work in works.items():
        numbered[_VERSION.sub("", iri)].append(work)
        if _in_journal(work):
            articles["".join(_words(work))].add(iri)
    true = {iri: articles["".join(_words(work))] for iri, work in works.items() if _is_preprint(work)}
    found = [made.get(iri) in wanted for iri, wanted in true.items() if wanted]
    right = [any(_fits(work, works[to]) for work in numbered[_VERSION.sub("", iri)]) for iri, to in made.items()]
    yield Row("Preprint to article", "college", len(found), sum(right) / len(right), sum(found) / len(found), (1, 0.95))


def _iri(work: Record) -> str:
    return iris.doi_iri(work["doi"].lower().removeprefix(iris.DOI)) if work["doi"] else str(work["id"])


def _words(work: Record) -> list[str]:
    return re.findall(r"\w+", re.sub(r"<[^>]+>|\\n", "", work["title"] or "").lower())


def _in_journal(work: Record) -> bool:
    source = (work["primary_location"] or {}).get("source") or {}
    return source.get("type") == "journal" and work["type"] in ("article", "review", "preprint")


def _is_preprint(work: Record) -> bool:
    return not _in_journal(work) and (work["type"] == "preprint" or bool(_SERVERS.match(work["doi"] or "")))


def _fits(preprint: Record, paper: Record) -> bool:
    own, theirs = set(_words(preprint)), set(_words(paper))
    names, other_names = (
        {word for one in work["authorships"] for word in re.findall(r"\w{2,}", one["raw_author_name"].lower())}
        for work in (preprint, paper)
    )
    is_paper = paper["type"] in ("article", "review", "preprint")
    return _is_preprint(preprint) and is_paper and bool(names & other_names) and len(own & theirs) >= 0.75 * len(own)
