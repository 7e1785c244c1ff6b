"""References without a DOI, against the works of the collection."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyoxigraph

from benchmarks.linking.duplicates import csl_record
from benchmarks.linking.scores import Row, built, labelled, labelled_data, links_of

_LINK = "Reference to work"
_TARGET = (0.98, 0.90)
_REFERENCES = "http://purl.org/spar/biro/references"
_DOI = "https://doi.org/"
_PER_WORK = 50
_DOI_IN_TEXT = re.compile(r"\S*\b10\.[0-9]{4,9}/\S+")
_TELLING = ("unstructured", "article-title", "volume-title", "journal-title", "series-title", "author")


def rows(scratch: Path) -> Iterator[Row]:
    works = [csl_record(work, " , ") for work in labelled("references/dblp_scholar.works")]
    yield from _rows_of("dblp_scholar", works, labelled("references/dblp_scholar"), scratch, _TARGET)
    first = {item["targets"][0]: item for item in reversed(labelled("references/cora"))}
    others = [item for item in labelled("references/cora") if item != first[item["targets"][0]]]
    yield from _rows_of("cora", [_cora_work(*entry) for entry in first.items()], others, scratch, None)
    yield _corpus_row(scratch / "corpus")


def _rows_of(
    name: str,
    works: Sequence[dict[str, Any]],
    references: Sequence[dict[str, Any]],
    scratch: Path,
    target: tuple[float, float] | None,
) -> Iterator[Row]:
    dois = {work["id"]: f"10.5555/cited.{number}" for number, work in enumerate(works)}
    records = [{**work, "DOI": dois[work["id"]]} for work in works]
    true, held_out = {}, {}
    for start in range(0, len(references), _PER_WORK):
        some, doi = references[start : start + _PER_WORK], f"10.5555/citing.{start}"
        listed = [{"key": str(item["id"]), "unstructured": item["text"]} for item in some]
        records.append({"DOI": doi, "type": "journal-article", "title": [doi], "reference": listed})
        for position, item in enumerate(some, 1):
            node = f"https://example.org/work/{doi}/#ref-{position}"
            true[node] = {_DOI + dois[cited] for cited in item["targets"]}
            if zlib.crc32(item["text"].encode()) % 3 == 0:
                held_out[node] = true[node]
    links = links_of(built(records, scratch / name), _REFERENCES)
    yield _row(name, links, true, target)
    yield _row(f"{name}, held out", links, held_out, target)


def _cora_work(cluster: str, item: dict[str, Any]) -> dict[str, Any]:
    """The first citation of a cluster stands for the work."""
    fields = {name: value.strip(' .,"') for name, value in item["fields"].items()}
    year = re.search(r"\b(?:19|20)\d\d", fields.get("year") or fields.get("date", ""))
    families = re.findall(r"\b[A-Z][\w'-]*[a-z][\w'-]*", fields.get("author", ""))
    venue = fields.get("journal") or fields.get("booktitle")
    described = {"title": fields.get("title"), "author": " and ".join(families), "year": year[0] if year else ""}
    return csl_record({"id": cluster, "venue": venue, **described})


def _corpus_row(folder: Path) -> Row:
    """Real records, with only those references whose DOI is known, and then hidden."""
    records: dict[str, Any] = {}
    for path in sorted(Path(labelled_data() or "").parent.glob("corpus/crossref/*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            records.update((record["DOI"].lower(), record) for record in map(json.loads, lines))
    cited: dict[str, set[str]] = {}  # by the reference's key
    for doi, record in records.items():
        known = [item for item in record.get("reference", ()) if item.get("DOI") and any(map(item.get, _TELLING))]
        record["reference"] = known
        for item in known:
            target, item["key"] = item.pop("DOI").lower(), f"hidden-{len(cited)}"
            item["unstructured"] = _DOI_IN_TEXT.sub("", item.get("unstructured", ""))
            cited[item["key"]] = {_DOI + target} if target in records and target != doi else set()
    publication = built(records.values(), folder)
    triples = pyoxigraph.parse(path=publication / "works.ttl")
    true = {quad.subject.value: cited[quad.object.value] for quad in triples if quad.object.value in cited}
    return _row(f"Crossref, {len(true):,} with their DOIs hidden", links_of(publication, _REFERENCES), true, _TARGET)


def _row(
    data: str, links: Mapping[str, set[str]], true: Mapping[str, set[str]], target: tuple[float, float] | None
) -> Row:
    """Any one of a reference's true targets is right."""
    made = [not targets.isdisjoint(map(unquote, links[node])) for node, targets in true.items() if node in links]
    findable = sum(map(bool, true.values()))
    return Row(_LINK, data, findable, sum(made) / max(len(made), 1), sum(made) / max(findable, 1), target)
