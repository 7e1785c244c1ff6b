"""The home page."""

from collections import Counter
from itertools import islice

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.facets import Facet, facets_of
from bibgraph.publication.layout import media_type_of
from bibgraph.rdf.read_nodes import Thing, dataset_of
from bibgraph.web.pages.charts import Chart, bar_chart, newest_year, timeline
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.explore_link import explore_link
from bibgraph.web.pages.lists import GRANTS
from bibgraph.web.pages.page import Page, PageGraph, PageLink, Signpost, inside, licence_link, outside, triples_of
from bibgraph.web.pages.work.head import ABOUT_PAGE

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


def home_page(catalogue: Catalogue, edition: Edition) -> Page:
    turtle = edition.dataset + b"".join(catalogue.blocks("").values())
    description = PageGraph(turtle, triples_of(turtle), edition.prefixes)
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
    signposts = [Signpost("cite-as", dataset.iri), Signpost("type", "https://schema.org/Dataset"), ABOUT_PAGE]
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
