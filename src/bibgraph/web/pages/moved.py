"""The pages at addresses that have moved or were withdrawn."""

from collections.abc import Iterable, Iterator

from bibgraph.addresses.published import published_moves
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.publication.folder import Publication
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE, PREFIXES, Move, moved_file
from bibgraph.web.pages.lists import DIRECTORIES
from bibgraph.web.pages.page import Page, PageGraph, last_page, triples_of


def moves_of(publication: Publication) -> Iterator[Move]:
    """Those of whole pages. A volume or an issue is only a place on its venue's."""
    return (move for move in published_moves(publication) if not iris.is_within_venue(move.address))


def new_page(move: Move) -> str | None:
    page_of = iris.usual_page if iris.kind_at(move.page) == "work" else iris.shared_page_of
    return page_of(move.successor) if move.successor else None


def former_numbers(directory: str, former_pages: Iterable[str], catalogue: Catalogue) -> range:
    """The pages past a directory's end that it may have had, before its entries were merged, linked or withdrawn."""
    gone = sum(page.startswith(directory) for page in former_pages)
    if directory == "work/":
        listed = catalogue.work_count()
    else:
        listed, gone = catalogue.list_length(directory), gone + catalogue.redirect_count(directory)
    return range(last_page(listed) + 1, last_page(listed + gone) + 1)


def moved_pages(publication: Publication, catalogue: Catalogue) -> Iterator[Page]:
    """For a static site. A hidden person has none, since a folder's name would show their id."""
    former_pages = [move.page for move in moves_of(publication)]
    for directory in DIRECTORIES:
        for number in former_numbers(directory, former_pages, catalogue):
            yield Page(directory, "moved", "Moved", {}, number=number, leads_to=directory)
    for move in moves_of(publication):
        if move == HIDDEN_PEOPLE or catalogue.entry(move.page):
            continue
        target = new_page(move)
        turtle = b"".join(moved_file([move] if target else [], publication.base))
        for number in range(1, move.page_count + 1):
            description = PageGraph(turtle, triples_of(turtle), PREFIXES) if number == 1 else None
            if target:
                yield Page(move.page, "moved", "Moved", {}, description, number=number, leads_to=target)
            else:
                yield Page(move.page, "withdrawn", "Withdrawn", {}, description, number=number)
