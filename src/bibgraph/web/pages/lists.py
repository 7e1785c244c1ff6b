"""Pages that are only a list, such as the directories, and the pages at addresses that have moved."""

from collections.abc import Iterator

from bibgraph.addresses.published import published_moves
from bibgraph.catalogue.findables import INITIALS, letter_path
from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.publication.folder import Publication
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE, PREFIXES, Move, moved_file
from bibgraph.web.pages.page import Edition, Page, PageLink, PageRequest, graph_of, inside, last_page
from bibgraph.web.pages.staff_and_units import STAFF, UNITS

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


def grants_page(request: PageRequest) -> Page:
    catalogue, number = request.catalogue, request.number
    total = catalogue.grant_count()
    about = "These describe funding. They are not publications, and are not counted as works."
    values = {"about": about, "total": total, "works": catalogue.grants(number)}
    return Page(GRANTS, "list", "Grant records", values, number=number, listed=total)


def citing_page(entry: PageEntry, number: int, catalogue: Catalogue) -> Page:
    """A later page of the works that cite a work."""
    values = {"type": entry.type, "heading": "Cited by", "total": entry.works}
    works = catalogue.works(entry.path, number)
    return Page(entry.path, "list", entry.name, {**values, "works": works}, number=number, listed=entry.works)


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
    return Page(entry.path, "list", entry.name, values, description, number=number, listed=total)


_WORKS = "work/"
LETTERS = {
    letter_path(directory, initial): (directory, initial.capitalize())
    for directory in DIRECTORIES
    if directory != _WORKS
    for initial in INITIALS
}
"""By path, each with its directory and its label. Only a letter that begins some name has a page."""


def directory_page(request: PageRequest) -> Page | None:
    path, number, catalogue = request.path, request.number, request.catalogue
    directory, letter = LETTERS.get(path, (path, ""))
    title, about = DIRECTORIES[directory]
    values: dict[str, object] = {"about": about, "directory": directory}
    if directory == _WORKS:
        total = catalogue.work_count()
        values["works"] = catalogue.works(None, number)
    else:
        total = catalogue.list_length(path)
        entries = catalogue.listed(path, number)
        notes = catalogue.namesake_notes(entry.path for entry in entries)
        values |= {"entries": entries, "notes": notes, "alphabet": _alphabet(directory, catalogue)}
    if directory == "person/" and catalogue.ours.count("staff"):
        values["own"] = PageLink("Our staff", inside(STAFF))
    if directory == "org/" and catalogue.ours.count("unit"):
        values["own"] = PageLink("Our units", inside(UNITS))
    if letter and not total:
        return None
    title = f"{title}: {letter}" if letter else title
    return Page(path, "directory", title, values | {"total": total}, number=number, listed=total)


def _alphabet(directory: str, catalogue: Catalogue) -> list[tuple[str, str]]:
    letters = [(letter, path) for path, (within, letter) in LETTERS.items() if within == directory]
    first = "Schemes" if directory == "term/" else "Most works"
    return [(first, directory), *((letter, path if catalogue.list_length(path) else "") for letter, path in letters)]


def moves_of(publication: Publication) -> Iterator[Move]:
    """Those of whole pages. A volume or an issue is only a place on its venue's."""
    return (move for move in published_moves(publication) if not iris.is_within_venue(move.address))


def new_page(move: Move) -> str | None:
    page_of = iris.usual_page if iris.kind_at(move.page) == "work" else iris.shared_page_of
    return page_of(move.successor) if move.successor else None


def spare_pages(page: Page, lost: int = 0) -> Iterator[Page]:
    """For a static site: pages past a list's end that lead to the list, which may have been longer.

    No publication says how long it was. So these reach to three times its length, but no more than two pages or a
    tenth further, unless it is known to have `lost` more. For any other number, 404.html leads to the list.
    """
    likely = min(last_page(3 * page.listed), page.last + max(2, page.last // 10))
    for number in range(page.last + 1, max(likely, last_page(page.listed + lost)) + 1):
        yield Page(page.path, "spare", "Moved", {}, number=number, leads_to=page.leads_to or page.path)


def lost_entries(publication: Publication, catalogue: Catalogue) -> dict[str, int]:
    """By directory, how many entries it may have had that were merged, linked or withdrawn."""
    former_pages = [move.page for move in moves_of(publication)]
    return {
        directory: sum(page.startswith(directory) for page in former_pages)
        + (0 if directory == _WORKS else catalogue.redirect_count(directory))
        for directory in DIRECTORIES
    }


def moved_pages(publication: Publication, catalogue: Catalogue) -> Iterator[Page]:
    """For a static site. A hidden person has none, since a folder's name would show their id."""
    for move in moves_of(publication):
        if move == HIDDEN_PEOPLE or catalogue.entry(move.page):
            continue
        target = new_page(move)
        turtle = b"".join(moved_file([move] if target else [], publication.base))
        for number in range(1, move.page_count + 1):
            description = graph_of(turtle, PREFIXES) if number == 1 else None
            if target:
                yield Page(move.page, "moved", "Moved", {}, description, number=number, leads_to=target)
            else:
                yield Page(move.page, "withdrawn", "Withdrawn", {}, description, number=number)
