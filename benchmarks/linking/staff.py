"""Bylines to a college's staff list: by names alone, and with the list's ids. The labels are OpenAlex's profiles."""

import copy
import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bibgraph
from benchmarks.linking.scores import Row, labelled_data, links_of
from bibgraph.model.text import fold
from bibgraph.rdf import iris

Record = dict[str, Any]

PROFILE = "OpenAlex ID"
_STAFF_OF = "https://w3id.org/bibgraph/terms#staffOf"
_NAME = "https://schema.org/name"


class Authorship(NamedTuple):
    node: str
    byline: str
    profile: str
    is_home: bool


class College(NamedTuple):
    works: list[Record]
    staff: list[dict[str, str]]
    units: Path
    authorships: list[Authorship]


def labelled_college() -> College | None:
    labelled = labelled_data()
    if not labelled or not (folder := labelled.with_name("college")).is_dir():
        return None
    with gzip.open(folder / "works.jsonl.gz", "rt", encoding="utf-8") as lines:
        works = list({(work["doi"] or work["id"]): work for work in map(json.loads, lines)}.values())
    units = folder / "units.csv"
    return College(works, _sheet(folder / "staff.csv"), units, list(_authorships(works, _sheet(units)[0]["ror"])))


def write_inputs(college: College, folder: Path, *, has_ids: bool) -> None:
    """records.jsonl, staff.csv and units.csv."""
    folder.mkdir()
    records = college.works if has_ids else map(_without_ids, college.works)
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    (folder / "units.csv").write_bytes(college.units.read_bytes())
    with (folder / "staff.csv").open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, [c for c in college.staff[0] if has_ids or c != PROFILE], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(college.staff)


def rows(scratch: Path) -> Iterator[Row]:
    if not (college := labelled_college()):
        return
    for data, has_ids, target in (("college, names only", False, (0.98, 0.90)), ("college, ids", True, (0.99, 0.99))):
        write_inputs(college, folder := scratch / str(has_ids), has_ids=has_ids)
        bibgraph.build(folder / "records.jsonl", folder / "output", staff=folder / "staff.csv", units=college.units)
        made = matches(folder / "output", college.staff)
        yield Row("Author to staff", data, *score(college.authorships, made, college.staff), target)


def _sheet(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _authorships(works: Sequence[Record], home: str) -> Iterator[Authorship]:
    for work in works:
        iri = (work["doi"] or "").lower() or work["id"]
        for position, one in enumerate(work["authorships"], 1):
            node = f"{iris.DEFAULT_BASE}{iris.usual_page(iri)}#author-{position}"
            is_home = any(institution.get("ror") == home for institution in one["institutions"])
            profile = (one["author"].get("id") or "").removeprefix(iris.OPENALEX)
            yield Authorship(node, one["raw_author_name"] or "", profile, is_home)


def _without_ids(work: Record) -> Record:
    work = copy.deepcopy(work)
    work.pop("corresponding_author_ids", None)
    for authorship in work["authorships"]:
        authorship["author"] = {"display_name": authorship["raw_author_name"]}
        authorship.pop("raw_orcid", None)
    return work


def matches(publication: Path, staff: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """For each authorship that leads to a member of staff, the profile that the list has for that member."""
    profiles = {f"{row['First name']} {row['Last name']}": row[PROFILE] for row in staff}
    names = links_of(publication, _NAME)
    members = {person: profiles[min(names[person])] for person in links_of(publication, _STAFF_OF)}
    return {node: members[min(targets)] for node, targets in links_of(publication).items() if min(targets) in members}


def score(
    authorships: Sequence[Authorship], made: Mapping[str, str], staff: Sequence[Mapping[str, str]]
) -> tuple[int, float, float]:
    """OpenAlex splits people over profiles, so a match on an unlisted profile is wrong only if its byline is new."""
    listed, bylines = {row[PROFILE] for row in staff}, defaultdict(set)
    for one in authorships:
        bylines[one.profile].add(_first_and_last(one.byline))
    right = wrong = 0
    for one in (one for one in authorships if one.node in made):
        if one.profile == made[one.node]:
            right += 1
        elif one.profile in listed or _first_and_last(one.byline) not in bylines[made[one.node]]:
            wrong += 1
    true = [one for one in authorships if one.profile in listed and one.is_home]
    return len(true), right / (right + wrong), sum(made.get(one.node) == one.profile for one in true) / len(true)


def _first_and_last(byline: str) -> frozenset[str]:
    words = fold(byline).split()
    return frozenset(words[:1] + words[-1:])
