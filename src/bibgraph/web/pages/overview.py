"""The pages about the whole collection: its home, and its quality."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from bibgraph.model import identifiers
from bibgraph.model.problem import SERIOUS, SEVERITIES
from bibgraph.publication.folder import Publication, read_problems
from bibgraph.publication.layout import PROBLEMS, media_type_of
from bibgraph.rdf import iris
from bibgraph.system.streams import stream_of
from bibgraph.web.index.lookup import PageIndex
from bibgraph.web.pages.answers import Shown
from bibgraph.web.pages.charts import Chart, bar_chart, timeline
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.nodes import nodes_of, triples_of
from bibgraph.web.pages.page import Description, Link, Page, Signpost, inside, licence_link, outside
from bibgraph.web.pages.work_head import ABOUT_PAGE

_KEYS = {"funder": "by DOI", "ror": "by ROR id", "issn": "by ISSN", "isbn": "by ISBN"}
_CONTENTS = {
    "works": "The works, with their people, venues, funding and references",
    "provenance": "Source records and citation counts",
    "predictions": "Machine predictions, which are not facts",
    "dataset": "This dataset’s description, with checksums",
    "terms": "The bg: vocabulary",
    "validation": "The SHACL report",
}


class Example(NamedTuple):
    message: str
    work: Link


def home_page(index: PageIndex, edition: Edition) -> Page:
    turtle = edition.dataset + index.blocks("")
    description = Description(turtle, triples_of(turtle), edition.prefixes)
    nodes = nodes_of(description.triples)
    dataset = nodes[edition.base + "#dataset"]
    types = index.tally("type")
    works = sum(count for _, _, count in types)
    counts = [
        (works, "Work", "Works", inside("work/")),
        (index.work_count() - works, "Grant record", "Grant records", ""),
        (index.list_length("person/"), "ORCID", "ORCIDs", inside("person/")),
        (index.list_length("venue/"), "Venue", "Venues", inside("venue/")),
        (index.list_length("org/"), "Organisation", "Organisations", inside("org/")),
        (edition.report.get("triples", 0), "Triple", "Triples", "#downloads"),
    ]
    charts = {name: _top_ten(index.tally(name)) for name in ("type", "venue", "funder")}
    licence = dataset.one("schema:license", "dcterms:license")
    agents = [node for node in nodes.values() if node.fragment.startswith(("source-", "model-"))]
    values = {
        "dataset": dataset,
        "about": dataset.one("schema:description", "dcterms:description"),
        "publisher": nodes[dataset.one("schema:publisher", "dcterms:publisher")].name,
        "licence": licence_link(licence) if licence else None,
        "counts": [(count, one if count == 1 else many, href) for count, one, many, href in counts if count],
        "years": timeline({year: count for year, _, count in index.tally("year")}),
        "charts": charts,
        "agents": [Link(node.name or node.fragment, outside(node.one("schema:url")), node.fragment) for node in agents],
        "downloads": [(name, size, _CONTENTS[name.partition(".")[0]]) for name, size in edition.downloads.items()],
    }
    posts = [Signpost("cite-as", dataset.iri), Signpost("type", "https://schema.org/Dataset"), ABOUT_PAGE]
    posts += [Signpost("license", licence)] if outside(licence) else []
    posts += [Signpost("item", inside(name), media_type_of(name)) for name in list(edition.downloads)[:3]]
    return Page("", "home", edition.title, values, description, posts)


def _top_ten(tally: list[tuple[str, str, int]]) -> Chart | None:
    """Nothing is joined by name, so one funder can be there under its DOI and its ROR id. Those say which."""
    names = Counter(label for label, _, _ in tally)
    return bar_chart(
        (Link(label, page and inside(page), note=_keyed_by(page) if names[label] > 1 else ""), count)
        for label, page, count in tally[:10]
    )


def _keyed_by(page: str) -> str:
    return _KEYS.get(page and page.split("/")[1], "by name")


def examples_of(publication: Publication, index: PageIndex) -> dict[tuple[str, str], Example]:
    """For each severity and kind of finding, the first about a published work. Nothing set aside is ever quoted."""
    found: dict[tuple[str, str], Example] = {}
    for problem in read_problems(stream_of(publication.chunks(PROBLEMS))) if PROBLEMS in publication.files() else ():
        key, work = (problem.severity, problem.kind), problem.work
        if key not in found and problem.severity not in SERIOUS and work:
            doi = identifiers.doi(work)
            if entry := index.entry(iris.work_page(f"doi:{doi}" if doi else f"openalex:{work}")):
                found[key] = Example(problem.message, Link(work, inside(entry.path)))
    return found


def quality_page(edition: Edition, examples: Mapping[tuple[str, str], Example], coverage: Shown | str | None) -> Page:
    """`coverage` is the answer to the stored query of that name, or the reason why it failed."""
    problems = edition.report.get("problems", {})
    findings = [
        (severity, kind, count, examples.get((severity, kind)))
        for severity in SEVERITIES
        for kind, count in sorted(problems.get(severity, {}).items(), key=lambda item: -item[1])
    ]
    return Page("quality/", "quality", "Data quality", {"findings": findings, "answer": coverage})
