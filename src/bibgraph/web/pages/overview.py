"""The pages about the whole collection: its home, and its quality."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.problem import SERIOUS, SEVERITIES
from bibgraph.publication.folder import Publication, read_problems
from bibgraph.publication.layout import PROBLEMS, media_type_of
from bibgraph.rdf.reader.things import Thing, dataset_of
from bibgraph.system.streams import stream_of
from bibgraph.web.pages.answers import Shown
from bibgraph.web.pages.charts import Chart, bar_chart, timeline
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.lists import GRANTS
from bibgraph.web.pages.page import Description, Link, Page, Signpost, inside, licence_link, outside, triples_of
from bibgraph.web.pages.work_head import ABOUT_PAGE

_CONTENTS = {
    "works": "The works, with their people, venues, funding and references",
    "provenance": "Source records and citation counts",
    "predictions": "Machine predictions, which are not facts",
    "links": "Links that bibgraph made, each with its method",
    "dataset": "This dataset’s description, with checksums",
    "terms": "The bg: vocabulary",
    "validation": "The SHACL report",
}


class Example(NamedTuple):
    message: str
    work: Link


def home_page(catalogue: Catalogue, edition: Edition) -> Page:
    turtle = edition.dataset + b"".join(catalogue.blocks("").values())
    description = Description(turtle, triples_of(turtle), edition.prefixes)
    dataset = dataset_of(edition.dataset, edition.base, catalogue.vocabulary)
    types = catalogue.tally("type")
    works = sum(count for _, _, count in types)
    counts = [
        (works, "Work", "Works", inside("work/")),
        (catalogue.grant_count(), "Grant record", "Grant records", inside(GRANTS)),
        (catalogue.list_length("person/"), "Person", "People", inside("person/")),
        (catalogue.list_length("venue/"), "Venue", "Venues", inside("venue/")),
        (catalogue.list_length("org/"), "Organisation", "Organisations", inside("org/")),
        (edition.report.get("triples", 0), "Triple", "Triples", "#downloads"),
    ]
    charts = {name: _top_ten(catalogue, name) for name in ("type", "venue", "funder")}
    licence = dataset.one("licence") or ""
    values = {
        "about": dataset.one("description"),
        "publisher": dataset.one("publisher"),
        "licence": licence_link(licence) if licence else None,
        "counts": [(count, one if count == 1 else many, href) for count, one, many, href in counts if count],
        "years": timeline({year: count for year, _, count in catalogue.tally("year")}),
        "charts": charts,
        "agents": [_agent(thing) for thing in catalogue.things_on("")],
        "downloads": [(name, size, _CONTENTS[name.partition(".")[0]]) for name, size in edition.downloads.items()],
    }
    posts = [Signpost("cite-as", dataset.iri), Signpost("type", "https://schema.org/Dataset"), ABOUT_PAGE]
    posts += [Signpost("license", licence)] if outside(licence) else []
    posts += [Signpost("item", inside(name), media_type_of(name)) for name in edition.data_files]
    return Page("", "home", edition.title, values, description, posts)


def _agent(thing: Thing) -> Link:
    note = "a model whose predictions are published apart from the facts" if thing.form == "model" else ""
    return Link(thing.name or thing.anchor, outside(thing.one("url") or ""), thing.anchor, note)


def _top_ten(catalogue: Catalogue, chart: str) -> Chart | None:
    """Namesakes are told apart by their identifiers."""
    tally = catalogue.tally(chart)
    names = Counter(label for label, _, _ in tally)

    def note(label: str, page: str) -> str:
        entry = catalogue.entry(page)
        return "" if names[label] == 1 else (entry and entry.identifier) or "by name"

    return bar_chart((Link(label, page and inside(page), note=note(label, page)), n) for label, page, n in tally[:10])


def examples_of(publication: Publication, catalogue: Catalogue) -> dict[tuple[str, str], Example]:
    """For each severity and kind of finding, the first about a published work. Nothing set aside is ever quoted."""
    found: dict[tuple[str, str], Example] = {}
    for problem in read_problems(stream_of(publication.chunks(PROBLEMS))) if PROBLEMS in publication.files() else ():
        key, work = (problem.severity, problem.kind), problem.work
        if key not in found and problem.severity not in SERIOUS and (page := catalogue.work_page(work)):
            found[key] = Example(problem.message, Link(work, inside(page)))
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
