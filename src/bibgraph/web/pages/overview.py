"""The home page, and the page on quality. The build's messages quote the input, so none of them is on either."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.facets import FACTS, Facet, facets_of
from bibgraph.model.problem import SERIOUS, SEVERITIES
from bibgraph.publication.folder import Publication, read_problems
from bibgraph.publication.layout import PROBLEMS, media_type_of
from bibgraph.rdf.read_nodes import Thing, dataset_of
from bibgraph.system.streams import stream_of
from bibgraph.web.pages.charts import Chart, ChartBar, bar_chart, newest_year, timeline
from bibgraph.web.pages.feeds import FEED_LINK
from bibgraph.web.pages.finding_labels import finding_label
from bibgraph.web.pages.lists import GRANTS
from bibgraph.web.pages.page import (
    Edition,
    Page,
    PageLink,
    PageRequest,
    Signpost,
    explore_link,
    graph_of,
    inside,
    licence_link,
    outside,
)
from bibgraph.web.pages.staff_and_units import for_home_page
from bibgraph.web.pages.work_page import ABOUT_PAGE

_RECENT = 6
_CHARTED = [facets_of(())[name] for name in ("type", "venue", "funder")]
_DESCRIPTION_LENGTHS = range(50, 5001)
_CONTENTS = {
    "works": "The works, with their people, venues, funding and references",
    "provenance": "Source records and citation counts",
    "predictions": "Machine predictions, which are not facts",
    "links": "Links that bibgraph made, each with its method",
    "moved": "Former addresses, each with its successor",
    "dataset": "This dataset’s description, with checksums",
    "terms": "The bg: vocabulary",
    "validation": "The SHACL report",
}


def home_page(request: PageRequest) -> Page:
    catalogue, edition = request.catalogue, request.edition
    turtle = edition.dataset + b"".join(catalogue.blocks("").values())
    description = graph_of(turtle, edition.prefixes)
    dataset = dataset_of(edition.dataset, edition.base, catalogue.vocabulary)
    years = catalogue.years(None)
    counts = [
        (catalogue.work_count(), "Work", "Works", inside("work/")),
        (catalogue.grant_count(), "Grant record", "Grant records", inside(GRANTS)),
        (catalogue.list_length("person/"), "Person", "People", inside("person/")),
        (catalogue.list_length("venue/"), "Venue", "Venues", inside("venue/")),
        (catalogue.list_length("org/"), "Organisation", "Organisations", inside("org/")),
        (edition.report.get("triples", 0), "Statement in RDF", "Statements in RDF", "#downloads"),
    ]
    charts = {facet.label.lower(): _top_ten(catalogue, facet) for facet in _CHARTED}
    licence = dataset.one("licence") or ""
    values = {
        "ours": for_home_page(catalogue),
        "about": dataset.one("description"),
        "publisher": dataset.one("publisher"),
        "licence": licence_link(licence) if licence else None,
        "counts": [(count, one if count == 1 else many, href) for count, one, many, href in counts if count],
        "years": timeline(years, {}),
        "recent": catalogue.newest_works(newest_year(years), _RECENT),
        "charts": charts,
        "agents": [_agent(thing) for thing in catalogue.things_on("")],
        "downloads": [
            (name, size, media_type_of(name), _CONTENTS[name.partition(".")[0]])
            for name, size in edition.downloads.items()
        ],
    }
    signposts = [
        Signpost("cite-as", dataset.iri),
        Signpost("type", "https://schema.org/Dataset"),
        ABOUT_PAGE,
        FEED_LINK,
    ]
    signposts += [Signpost("license", licence)] if outside(licence) else []
    signposts += [Signpost("item", inside(name), media_type_of(name)) for name in edition.data_files]
    return Page("", "home", edition.title, values, description, signposts)


def _agent(thing: Thing) -> PageLink:
    note = "a model whose predictions are published apart from the facts" if thing.form == "model" else ""
    return PageLink(thing.name or thing.anchor, outside(thing.one("url") or ""), thing.anchor, note)


def _top_ten(catalogue: Catalogue, facet: Facet) -> Chart | None:
    """A funder that has only a name competes too. Namesakes are told apart by their identifiers."""
    bars, name = [], facet.parameter
    for value, works in islice(catalogue.counts(name).items(), 10):
        href, entry = explore_link(**{name: value}), catalogue.entry(value) if facet.kind == "node" else None
        label = PageLink(entry.name, inside(value), note=entry.identifier) if entry else PageLink(value, href)
        bars.append((label, works, href))
    for value in islice(catalogue.counts(f"unlinked {name}"), 10):
        href = explore_link(**{f"{name}-name": value})
        bars.append((PageLink(value, href), catalogue.count(f"{name}-name", value), href))
    bars = sorted(bars, key=lambda bar: (-bar[1], bar[0].text))[:10]
    names = Counter(label.text for label, _, _ in bars)
    return bar_chart(
        (label._replace(note=(label.note or "by name") if names[label.text] > 1 else ""), works, href)
        for label, works, href in bars
    )


def description_notices(catalogue: Catalogue, edition: Edition) -> list[str]:
    length = len(dataset_of(edition.dataset, edition.base, catalogue.vocabulary).one("description") or "")
    if length in _DESCRIPTION_LENGTHS:
        return []
    return [
        f"the dataset's description has {length:,} characters, and Google Dataset Search wants 50 to 5,000; "
        "give another with --description and build again"
    ]


MOST_EXAMPLES = 100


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
        FindingRow(finding_label(kind), n, severity in SERIOUS, by_finding.get((severity, kind), []))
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
