"""Pages that are only a list: the directories, the grant records, a scheme's topics, and works that cite a work."""

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.page import Page, last_page

DIRECTORIES = {
    "work/": ("Works", "Newest first."),
    "person/": (
        "People",
        "Everyone with an identifier. Others are named on their works, and never joined by name alone.",
    ),
    "venue/": ("Venues", "Journals, books, proceedings and series."),
    "org/": ("Organisations", "Institutions with a ROR id, funders with an id, and publishers."),
    "org/funder/": ("Funders", "Organisations that the records name as funders."),
    "term/": ("Topics", "Each source has its own schemes of topics and keywords."),
}

GRANTS = "work/grant/"


def grants_page(number: int, catalogue: Catalogue) -> Page:
    total = catalogue.grant_count()
    about = "These describe funding. They are not publications, and are not counted as works."
    values = {"about": about, "total": total, "works": catalogue.grants(number)}
    return Page(GRANTS, "list", "Grant records", values, number=number, last=last_page(total))


def citing_page(entry: PageEntry, number: int, catalogue: Catalogue) -> Page:
    """A later page of the works that cite a work."""
    values = {"type": entry.type, "heading": "Cited by", "total": entry.works}
    works = catalogue.works(entry.path, number)
    return Page(entry.path, "list", entry.name, {**values, "works": works}, number=number, last=last_page(entry.works))


def scheme_page(entry: PageEntry, number: int, catalogue: Catalogue, edition: Edition) -> Page:
    total = catalogue.list_length(entry.path)
    values = {
        "type": "Scheme of topics",
        "about": catalogue.thing(entry.iri).one("description"),
        "heading": "Topics",
        "total": total,
        "entries": catalogue.listed(entry.path, number),
    }
    description = edition.described(catalogue.blocks(entry.path)) if number == 1 else None
    return Page(entry.path, "list", entry.name, values, description, number=number, last=last_page(total))
