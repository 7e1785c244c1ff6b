"""The directories of works, people, venues, organisations and topics, and their lists from A to Z."""

from bibgraph.catalogue.findables import INITIALS, letter_path
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.web.pages.lists import DIRECTORIES
from bibgraph.web.pages.page import Page, last_page

_WORKS = "work/"
LETTERS = {
    letter_path(directory, initial): (directory, initial.capitalize())
    for directory in DIRECTORIES
    if directory != _WORKS
    for initial in INITIALS
}
"""By path, each with its directory and its label. Only a letter that begins some name has a page."""


def directory_page(path: str, number: int, catalogue: Catalogue) -> Page | None:
    directory, letter = LETTERS.get(path, (path, ""))
    title, about = DIRECTORIES[directory]
    values: dict[str, object] = {"about": about, "directory": directory}
    if directory == _WORKS:
        total = catalogue.work_count()
        values["works"] = catalogue.works(None, number)
    else:
        total = catalogue.list_length(path)
        values |= {"entries": catalogue.listed(path, number), "alphabet": _alphabet(directory, catalogue)}
    if letter and not total:
        return None
    title = f"{title}: {letter}" if letter else title
    return Page(path, "directory", title, values | {"total": total}, number=number, last=last_page(total))


def _alphabet(directory: str, catalogue: Catalogue) -> list[tuple[str, str]]:
    letters = [(letter, path) for path, (within, letter) in LETTERS.items() if within == directory]
    first = "Schemes" if directory == "term/" else "Most works"
    return [(first, directory), *((letter, path if catalogue.list_length(path) else "") for letter, path in letters)]
