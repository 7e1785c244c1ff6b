"""Local corrections, and what they do to a work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from bibgraph.errors import InputError
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Place
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Organization, Part, SourceRecord, Venue, Work

_WITH_POSITION = re.compile(r"(.*\S) ?#([0-9]{1,6})")


class Correction(Part, frozen=True):
    """One row of corrections.csv, checked and normalised."""

    place: Place
    action: str  # set, clear, exclude or merge
    work: str  # an identity
    field: str  # as the row names it; empty for exclude and merge
    author: str
    text: str  # the value in its normal spelling; for merge, the other identity
    values: dict[str, Any]  # what it becomes, by the fields of Work or Contributor
    sha256: str

    def record(self) -> SourceRecord:
        """How provenance shows it. The row's note is for colleagues, and is not published."""
        what = " ".join(filter(None, (self.action, self.field, self.author and f"of {self.author}")))
        note = f"{what}: {self.text}" if self.text else what
        return SourceRecord("corrections", key_hash("content", self.sha256), self.sha256, type=self.action, note=note)


Report = tuple[Correction, str, str]  # with the kind of problem and the message


def corrected(work: Work, corrections: Iterable[Correction], reports: list[Report]) -> Work:
    """The work with its corrections, each of which becomes a source record. Those that do nothing are reported."""
    settled: dict[tuple[str, str], Correction] = {}
    for correction in _with_affiliations_joined(corrections):
        other = settled.setdefault((correction.field, _words(correction.author)), correction)
        if correction.field and other is not correction:
            if other.values == correction.values:
                continue
            raise InputError(
                f"{correction.place}: line {other.place.line} gives this field another value; keep one of the two"
            )
        changed: Work | None = work
        if correction.author:
            changed = _with_contributor(work, correction, reports)
        elif correction.action != "merge":
            changed = _with_values(work, correction.values)
        if changed == work and correction.action != "merge":
            reports.append((correction, "needless-correction", "the sources now say the same; the row can go"))
        elif changed:
            work = replace(changed, records=(*changed.records, correction.record()))
    return work


def _with_affiliations_joined(corrections: Iterable[Correction]) -> Iterator[Correction]:
    """Several rows for one author's affiliation make the whole list, so they act as one."""
    rows = sorted(corrections, key=lambda row: row.sha256)
    by_author = defaultdict(list)
    for row in rows:
        if row.field == "affiliation":
            by_author[_words(row.author)].append(row)
    for row in rows:
        if row.field != "affiliation":
            yield row
        elif same := by_author.pop(_words(row.author), None):
            places = tuple(place for other in same for place in other.values["affiliations"])
            text = "; ".join(filter(None, (other.text for other in same)))
            yield replace(row, text=text, values=row.values | {"affiliations": places})


def _with_values(work: Work, values: dict[str, Any]) -> Work:
    if venue := values.get("venue"):
        return _with_venue(work, venue)
    in_force = {licence.in_force for licence in work.licences} - {None}
    if values.get("licences") and in_force == {values["licences"][0].in_force}:
        return work
    return replace(work, **values)


def _with_venue(work: Work, venue: Venue) -> Work:
    """The old venue goes whole. With its ISSNs or ISBNs, the work would stay in it."""
    if work.venue and work.venue.titles[:1] == venue.titles and set(venue.issns) <= set(work.venue.issns):
        return work
    if not venue.issns:
        kind = work.venue.kind if work.venue else "journal" if work.kind == "journal-article" else venue.kind
        venue = replace(venue, kind=kind)
    return replace(work, venue=venue)


def _with_contributor(work: Work, correction: Correction, reports: list[Report]) -> Work | None:
    """The name must be the contributor's whole name, so that the row cannot land on someone else."""
    numbered = _WITH_POSITION.fullmatch(correction.author)
    name, position = (numbered[1], int(numbered[2])) if numbered else (correction.author, None)
    positions: dict[str, int] = {}
    found = []
    for index, contributor in enumerate(work.contributors):
        positions[contributor.role] = positions.get(contributor.role, 0) + 1
        if _words(contributor.name or "") == _words(name) and position in (None, positions[contributor.role]):
            found.append((index, positions[contributor.role]))
    # One person can be both an author and an editor of a work.
    if not found or len({work.contributors[index].role for index, _ in found}) < len(found):
        listed = "; ".join(contributor.name or "" for contributor in work.contributors[:8]) or "none"
        message = (
            f"{len(found)} contributors have this name; add the position, as {name} #{found[0][1]}" if found else ""
        )
        reports.append(
            (correction, "unmatched-correction", message or f"no contributor has this name; the first are: {listed}")
        )
        return None
    contributors = list(work.contributors)
    for index, _ in found:
        contributors[index] = _changed(contributors[index], correction.values)
    return replace(work, contributors=tuple(contributors))


def _changed(contributor: Contributor, values: dict[str, Any]) -> Contributor:
    if "orcid" in values:
        if values["orcid"] == contributor.orcid:
            return contributor
        # A profile that came with another ORCID is another person's.
        same_as = () if contributor.orcid else contributor.same_as
        asserted_by = "corrections" if values["orcid"] else None
        return replace(
            contributor, orcid=values["orcid"], orcid_authenticated=None, same_as=same_as, asserted_by=asserted_by
        )
    places: tuple[Organization, ...] = values["affiliations"]
    known = {*contributor.affiliations, *(Organization(None, place.ror) for place in contributor.affiliations)}
    if len(places) == len(contributor.affiliations) and known.issuperset(places):
        return contributor
    texts = tuple(place.name for place in places if place.name and place.ror)
    return replace(contributor, affiliations=places, affiliation_texts=texts)


def _words(name: str) -> str:
    """`Tester, Ann` is `Ann Tester`. Without a comma the order counts: Li Wei is not Wei Li."""
    family, comma, given = name.partition(",")
    return fold(f"{given} {family}" if comma else name)
