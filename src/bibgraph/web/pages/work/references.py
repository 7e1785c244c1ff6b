"""What a work cites."""

from collections.abc import Iterator
from typing import NamedTuple

from bibgraph.catalogue.rows import cited_ids
from bibgraph.model.work import Reference
from bibgraph.web.pages.page import Cited, PageLink, inside, web_link
from bibgraph.web.pages.work.mentions import MentionLinks


class References(NamedTuple):
    readable: list[Cited]
    bare: list[Cited]  # with no more than an id of a work that is not here


def references_of(mentions: MentionLinks) -> References:
    found = References([], [])
    for position, (anchor, text, iri, method) in enumerate(_entries(mentions), 1):
        if target := mentions.targets.get(iri):
            link = PageLink(target.name, inside(target.page), method=method)
            found.readable.append(Cited(anchor, position, text, link, True, target.standing))
        else:
            cited = Cited(anchor, position, text, web_link(iri) if iri else None, False, "")
            (found.readable if text else found.bare).append(cited)
    return found


def _entries(mentions: MentionLinks) -> Iterator[tuple[str, str, str, str]]:
    """The anchor and text of each, what it cites, and how that was matched."""
    published = mentions.published
    for reference in published.work.references:
        iri, match = next(iter(published.targets_of(reference)), ""), published.match_of(reference)
        yield published.anchor_of(reference), _reference_text(reference), iri, match.method if match else ""
    yield from (("", "", iri, "") for iri in cited_ids(published.work, mentions.catalogue.base))


def _reference_text(reference: Reference) -> str:
    if reference.text:
        return reference.text

    def joined(separator: str, *parts: str | None) -> str:
        return separator.join(filter(None, parts))

    numbers = joined("", reference.volume, reference.issue and f"({reference.issue})")
    parts = (
        joined(" ", reference.author, reference.year and f"({reference.year})"),
        reference.title,
        joined(", ", joined(" ", *reference.containers[:1], numbers), reference.page),
        *reference.identifiers,
    )
    return " ".join(part if part.endswith((".", "?", "!")) else part.rstrip(",;") + "." for part in parts if part)
