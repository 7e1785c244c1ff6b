"""The public page on the collection's quality. The build's messages quote the input, so none of them is on it."""

from collections.abc import Mapping
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.facets import FACTS
from bibgraph.model.problem import SERIOUS, SEVERITIES
from bibgraph.publication.folder import Publication, read_problems
from bibgraph.publication.layout import PROBLEMS
from bibgraph.system.streams import stream_of
from bibgraph.web.pages.charts import Chart, ChartBar
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.explore_link import explore_link
from bibgraph.web.pages.lists import GRANTS
from bibgraph.web.pages.page import Page, PageLink, in_words, inside

MOST_EXAMPLES = 100

_FINDINGS = {
    "bad-date": "A date that could not be read",
    "bad-doi": "A DOI that is not valid",
    "bad-isbn": "An ISBN that is not valid",
    "bad-issn": "An ISSN that is not valid",
    "bad-orcid": "An ORCID that is not valid",
    "bad-ror": "A ROR id that is not valid",
    "bad-url": "A web address that is not valid",
    "escaped-doi": "A DOI that had to be decoded",
    "grant-funder": "An award without a funder",
    "likely-duplicate": "A work that may be here twice",
    "name-with-note": "A name with a note in brackets",
    "nameless-contributor": "A contributor without a name",
    "no-type": "A record without a type",
    "only-title": "A row that has only a title",
    "profile-mismatch": "An author’s profile that has another name",
    "records-disagree": "Sources that disagree about a work",
    "unmatched-identifier": "An identifier that no other record has",
    "unmatched-orcid": "An ORCID that fits no author",
    "work-date": "A work without a date",
    "work-title": "A work without a title",
}


class Examples(NamedTuple):
    """What the page needs of the catalogue."""

    works: int
    grants: int
    lacking: Mapping[str, int]  # the number of works, by fact
    by_finding: Mapping[tuple[str, str], list[PageLink]]


class FindingRow(NamedTuple):
    label: str
    total: int
    is_set_aside: bool
    works: list[PageLink]


def examples_of(publication: Publication, catalogue: Catalogue) -> Examples:
    """For each severity and kind of finding, its first published works. Nothing set aside is ever named."""
    found: dict[tuple[str, str], dict[str, PageLink]] = {}
    for problem in read_problems(stream_of(publication.chunks(PROBLEMS))) if PROBLEMS in publication.files() else ():
        works = found.setdefault((problem.severity, problem.kind), {})
        is_wanted = problem.severity not in SERIOUS and len(works) < MOST_EXAMPLES
        if is_wanted and (page := catalogue.work_page(problem.work)) and (entry := catalogue.entry(page)):
            works[page] = PageLink(entry.name, inside(page))
    by_finding = {key: list(works.values()) for key, works in found.items()}
    return Examples(catalogue.work_count(), catalogue.grant_count(), catalogue.counts("lacks"), by_finding)


def quality_page(edition: Edition, examples: Examples) -> Page:
    problems, records = edition.report.get("problems", {}), edition.report.get("records", {})
    works, grants, lacking, by_finding = examples
    findings = [
        FindingRow(_FINDINGS.get(kind) or in_words(kind), n, severity in SERIOUS, by_finding.get((severity, kind), []))
        for severity in SEVERITIES
        for kind, n in sorted(problems.get(severity, {}).items(), key=lambda item: -item[1])
    ]
    counts = [
        (records.get("read", 0), "Records read", ""),
        (works, "Work" if works == 1 else "Works", explore_link()),
        *([(grants, "Grant record" if grants == 1 else "Grant records", inside(GRANTS))] if grants else []),
        (records.get("merged", 0), "Merged", ""),
        (records.get("rejected", 0), "Set aside", ""),
        (records.get("excluded", 0), "Excluded", ""),
    ]
    values = {"counts": counts, "findings": findings, "chart": _coverage(lacking, works), "most": MOST_EXAMPLES}
    return Page("quality/", "quality", "Data quality", values)


def _coverage(lacking: Mapping[str, int], total: int) -> Chart | None:
    """A whole bar is all works."""
    bars = []
    for fact, label in FACTS.items() if total else ():
        without = lacking.get(fact, 0)
        percent = round(100 * (total - without) / total, 1)
        share = PageLink(label, explore_link(has=fact), note=f"{percent:g}%")
        rest = PageLink(f"{without:,} without", explore_link(lacks=fact)) if without else None
        bars.append(ChartBar(share, total - without, percent, share.href, rest))
    return Chart(False, bars) if bars else None
