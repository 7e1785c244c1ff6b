"""The details beside the works of a person, organisation, venue or topic: names, identifiers and volumes."""

import re
from collections.abc import Iterator, Sequence

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.model.iso_codes import country_name
from bibgraph.rdf import iris
from bibgraph.web.pages.page import PageLink, inside, web_link

_ABOVE = {"Part of": ("container", "parent"), "Broader topic": ("broader",), "Scheme": ("scheme",)}


def facts_of(same: Sequence[PageEntry], catalogue: Catalogue) -> list[tuple[str, list[PageLink]]]:
    """`same` are the page, and then those that lead to it."""
    return [(label, links) for label, links in _facts(same[0], same, catalogue) if links]


def _facts(entry: PageEntry, same: Sequence[PageEntry], catalogue: Catalogue) -> Iterator[tuple[str, list[PageLink]]]:
    things = [catalogue.thing(page.iri) for page in same]

    def every(field: str) -> list[str]:
        return list(dict.fromkeys(value for thing in things for value in thing.every(field)))

    spellings = catalogue.spellings(entry.path) if entry.kind == "person" else []
    names = dict.fromkeys([*every("name"), *every("other_name"), *spellings])
    orcids = {thing.iri: orcid for thing in things if (orcid := iris.orcid_at(thing.iri))}
    yield "ORCID", [PageLink(orcid, iri) for iri, orcid in orcids.items()]
    heading = "Other spellings" if entry.kind == "person" else "Other names"
    yield heading, [PageLink(name) for name in names if name != entry.name]
    yield "ISSN", list(map(PageLink, sorted(every("issn"))))
    yield "ISBN", list(map(PageLink, every("isbn")))
    yield "Country", [PageLink(country_name(code)) for code in things[0].every("country")]
    yield "Kind", [PageLink(kind.capitalize()) for kind in things[0].every("type")]
    methods = {thing.iri: thing.one("method") or "" for thing in things}
    known = (iri for iri in dict.fromkeys([*methods, *every("same_as")]) if not iri.startswith(catalogue.base))
    yield "Identifier", [web_link(iri)._replace(method=methods.get(iri, "")) for iri in known if iri not in orcids]
    for label, fields in _ABOVE.items():
        if above := [iri for field in fields for iri in every(field) if iri not in every("unit_of")]:
            targets = catalogue.targets(above).values()
            yield label, list(dict.fromkeys(PageLink(t.name, inside(t.page)) for t in targets if t.page != entry.path))
    if entry.kind == "venue":
        joined = (PageLink(page.identifier or page.name, method=methods[page.iri]) for page in same[1:])
        yield "Also deposited as", list(dict.fromkeys(joined))


def volumes_of(same: Sequence[PageEntry], catalogue: Catalogue) -> list[tuple[PageLink, list[PageLink]]]:
    """Each volume with its issues. An issue that has no volume stands under its year."""
    things = [thing for page in same for thing in catalogue.things_on(page.path)]
    volumes = {t.iri: PageLink(f"Vol. {t.one('number') or ''}", id=t.anchor) for t in things if t.form == "volume"}
    issues: dict[PageLink, set[PageLink]] = {volume: set() for volume in volumes.values()}
    for thing in (thing for thing in things if thing.form == "issue"):
        within = volumes.get(thing.one("container") or "") or PageLink(iris.year_at(thing.iri))
        issues.setdefault(within, set()).add(PageLink(thing.one("number") or "", id=thing.anchor))
    return [(volume, sorted(issues[volume], key=_natural)) for volume in sorted(issues, key=_natural, reverse=True)]


def _natural(link: PageLink) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), link.text), link.id
