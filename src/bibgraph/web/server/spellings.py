"""Other spellings of a page's path, as people make them from a DOI."""

import re

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.rdf import iris

_PAGE_AND_FILE = re.compile(r"(.*?)(?:/(index\.[a-z0-9.]+)?)?", re.DOTALL)


def real_path(path: str, catalogue: Catalogue) -> str | None:
    """For a path in capitals, or with a DOI as it is written. None if it means no other page."""
    found = _PAGE_AND_FILE.fullmatch(path.lower())
    if not found:
        return None
    page, name = found[1], found[2] or ""
    pages = [f"{page}/"]
    if page.startswith("work/10."):
        pages.append(iris.work_page("doi:" + page.removeprefix("work/")))
    return next((other + name for other in pages if other + name != path and catalogue.entry(other)), None)
