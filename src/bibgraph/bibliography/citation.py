"""A citation to read, close to APA's style."""

import re

from bibgraph.bibliography.item import Item
from bibgraph.model.bylines import shown_name
from bibgraph.model.work import Contributor

_MOST_NAMES = 20
_GIVEN_NAME = re.compile(r"(-?)([^\W\d_])[^\s.-]*")


def citation(item: Item) -> str:
    """Plain text. Whoever shows it adds the DOI or IRI, as a link."""
    work = item.work
    authors, editors = item.people("author"), item.people("editor")
    edited = _names(editors) + (" (Eds.)" if len(editors) > 1 else " (Ed.)") if editors else ""
    who = _names(authors, work.authors_truncated) or edited
    when, title = f"({work.year or 'n.d.'})", item.title or "[No title]"
    numbers = (work.volume or "") + (f"({work.issue})" if work.issue else "")
    pages = item.page_range("–") or (work.article_number and f"Article {work.article_number}")
    is_part = work.venue is not None and work.venue.kind in ("book", "proceedings") and item.venue
    venue = f"In {edited + ', ' if authors and edited else ''}{item.venue}" if is_part else item.venue or item.series
    in_journal = work.venue is not None and work.venue.kind == "journal"
    parts = (
        *((f"{who} {when}", title) if who else (f"{title} {when}",)),
        ", ".join(filter(None, (venue, numbers, pages))),
        None if in_journal else item.institution or work.publisher or work.provider,
    )
    text = " ".join(part if part.endswith((".", "?", "!")) else part + "." for part in parts if part)
    return f"{text} [{item.standing}]" if item.standing else text


def _names(people: list[Contributor], is_cut_short: bool = False) -> str:
    names = list(map(_name, people[:_MOST_NAMES]))
    if names and (is_cut_short or len(people) > _MOST_NAMES):
        return ", ".join(names) + ", et al."
    return ", ".join(names[:-1]) + ", & " + names[-1] if len(names) > 1 else "".join(names)


def _name(person: Contributor) -> str:
    # Only scripts with capitals have initials.
    if person.is_organization or not (person.family and person.given) or person.given.upper() == person.given.lower():
        return shown_name(person)
    given = " ".join(person.given) if person.given.isupper() and len(person.given) <= 3 else person.given
    initials = "".join(f"{hyphen or ' '}{letter.upper()}." for hyphen, letter in _GIVEN_NAME.findall(given))
    return f"{person.family},{initials}" + (f", {person.suffix}" if person.suffix else "")
