"""The page of a person, organisation, venue or topic: what it is, who it works with, and its works."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bibgraph.catalogue.findables import PAGE_FILTERS
from bibgraph.catalogue.lookup import MOST_COMPANIONS, PER_PAGE, Catalogue, Companion, Listed, PageEntry, Workplace
from bibgraph.catalogue.tables import UNCOUNTED_ROLES
from bibgraph.errors import counted
from bibgraph.model.facets import FACETS
from bibgraph.model.iso_codes import country_name
from bibgraph.rdf import iris
from bibgraph.web.pages.charts import Chart, timeline
from bibgraph.web.pages.page import Edition, Page, PageLink, explore_link, inside, last_page, numbered, web_link

_MANY_WORKS = 20
_WITHIN = {"venue": "In this series", "term": "Narrower topics", "org": "Units"}
_HEADINGS = {
    "": "Works",
    **{role: f"As {role}" for role in ("author", "editor", "translator", "contributor")},
    "institution": "From this institution",
    "funder": "Funded works",
    "published": "Published",
    "hosted": "Hosted",
    "cites": "Cited by",
}
_ANCHORS = {"institution": "affiliated", "funder": "funded"}
_LAST_HEADINGS = {"other": "Other works that name it", "grant": "Grant records"}


class Section(NamedTuple):
    """The works of one role. The sections follow each other through the numbered pages."""

    role: str  # empty for all works
    total: int
    start: int  # the number of works in the sections before it

    @property
    def heading(self) -> str:
        labels = {facet.parameter: f"As {facet.label.lower()}" for facet in FACETS}
        return (labels | _HEADINGS | _LAST_HEADINGS).get(self.role, "Other works")

    @property
    def anchor(self) -> str:
        return f"works-{_ANCHORS.get(self.role, self.role)}" if self.role else "works"

    @property
    def href(self) -> str:
        return f"./{numbered(self.start // PER_PAGE + 1)}#{self.anchor}"


def profile_page(entry: PageEntry, number: int, catalogue: Catalogue, edition: Edition) -> Page:
    roles = catalogue.roles(entry.path)
    sections = _sections(entry, roles)
    last = last_page(sum(section.total for section in sections))
    values: dict[str, object] = {
        "type": entry.type,
        "sections": sections,
        "lists": list(_lists(entry, sections, number, catalogue)),
        "explore": explore_link(**filters) if (filters := _whole_filter(entry, roles)) else "",
    }
    if number > 1:
        return Page(entry.path, "profile", entry.name, values, number=number, last=last)
    same = [entry, *catalogue.redirects_to(entry.path)]
    values |= {
        "about": _about(entry, catalogue),
        "facts": facts_of(same, catalogue),
        "volumes": volumes_of(same, catalogue) if entry.kind == "venue" else [],
        "charts": [
            (heading, chart) for heading, chart in _charts(entry, roles, catalogue) if chart and len(chart.bars) > 1
        ],
        "panels": [(heading, rows) for heading, rows in _panels(entry, roles, catalogue) if rows],
    }
    if entry.kind in _WITHIN and (within := catalogue.listed(entry.path, 1)):
        total = catalogue.list_length(entry.path)
        values |= {"within": within, "within_heading": _WITHIN[entry.kind], "within_total": total}
    description = edition.described(catalogue.blocks(entry.path), catalogue.gathered(entry.path))
    return Page(entry.path, "profile", entry.name, values, description, last=last)


def _about(entry: PageEntry, catalogue: Catalogue) -> str | None:
    """A topic has the description of its scheme, which says whether a machine assigned it."""
    thing = catalogue.thing(entry.iri)
    if iri := thing.one("scheme"):
        scheme = catalogue.thing(iri)
        return ". ".join(filter(None, (scheme.name, scheme.one("description"))))
    return thing.one("description")


def _sections(entry: PageEntry, roles: dict[str, int]) -> list[Section]:
    counted_roles = {role: works for role, works in roles.items() if role not in ("person", *UNCOUNTED_ROLES)}
    is_split = entry.kind == "org" or (entry.kind == "person" and not counted_roles.keys() <= {"author"})
    totals = (counted_roles if is_split else {"": entry.works}) | {role: roles.get(role, 0) for role in _LAST_HEADINGS}
    sections, start = [], 0
    for role in dict.fromkeys((*_HEADINGS, *totals)):
        if totals.get(role):
            sections.append(Section(role, totals[role], start))
            start += totals[role]
    return sections


def _lists(
    entry: PageEntry, sections: Sequence[Section], number: int, catalogue: Catalogue
) -> Iterator[tuple[Section, list[Listed], str]]:
    """The sections that reach into this page, each with its works here and its address on Explore."""
    first = (number - 1) * PER_PAGE
    for section in sections:
        start, end = max(first - section.start, 0), min(first + PER_PAGE - section.start, section.total)
        if start < end and section.role:
            filters = _filter(entry, section.role)
            works = catalogue.works_as(entry.path, section.role, start, end - start)
            yield section, works, explore_link(**filters) if filters else ""
        elif start < end:
            yield section, catalogue.works(entry.path, number), ""


def _filter(entry: PageEntry, role: str) -> dict[str, str]:
    """Explore's filter for the works in a role, if it has one."""
    return {PAGE_FILTERS[role]: entry.path} if role in PAGE_FILTERS else {}


def _whole_filter(entry: PageEntry, roles: dict[str, int]) -> dict[str, str]:
    """That for all the works which a page counts. An organisation has a list for each role instead."""
    whole = (role for role in roles if role in PAGE_FILTERS and roles[role] == entry.works)
    return {} if entry.kind == "org" else _filter(entry, next(whole, ""))


def _charts(entry: PageEntry, roles: dict[str, int], catalogue: Catalogue) -> Iterator[tuple[str, Chart | None]]:
    headings = {"institution": "Its works by year", "funder": "Funded works by year", "published": "Published by year"}
    if entry.kind == "org":
        for role in (role for role in headings if _stands_out(role, roles) and roles[role] > 1):
            yield headings[role], timeline(catalogue.years(entry.path, role), _filter(entry, role))
    elif entry.works >= (2 if entry.kind == "person" else _MANY_WORKS):
        yield "Works by year", timeline(catalogue.years(entry.path), _whole_filter(entry, roles) or None)


def _stands_out(role: str, roles: dict[str, int]) -> bool:
    """A university that funded three works needs no chart of them."""
    return roles.get(role, 0) >= min(_MANY_WORKS, max(roles.values(), default=1))


def _panels(
    entry: PageEntry, roles: dict[str, int], catalogue: Catalogue
) -> Iterator[tuple[str, list[tuple[PageLink, PageLink]]]]:
    path = entry.path
    if entry.kind == "person":
        yield "Affiliations", _affiliations(catalogue.workplaces(path))
        yield "Main co-authors", _shared(catalogue.co_authors(path), "person", ("person", path))
    if "institution" in roles:
        yield "Main authors", _shared(catalogue.main_authors(path), "person", ("institution", path))
        yield "Main partners", _shared(catalogue.partners(path, "institution"), "institution", ("institution", path))
    if _stands_out("funder", roles):
        funded = catalogue.partners(path, "funder")
        yield "Institutions on funded works", _shared(funded, "institution", ("funder", path))


def _shared(companions: Iterable[Companion], filter: str, own: tuple[str, str]) -> list[tuple[PageLink, PageLink]]:
    """Each count links to Explore: `filter` selects the companion there, and `own` the page's subject."""
    rows = []
    for page, name, works in companions:
        filters = {own[0]: [own[1]]}
        filters.setdefault(filter, []).append(page)
        rows.append((PageLink(name, inside(page)), PageLink(counted(works, "work"), explore_link(**filters))))
    return rows


def _affiliations(places: Sequence[Workplace]) -> list[tuple[PageLink, PageLink]]:
    rows = []
    for page, name, first, last in places[:MOST_COMPANIONS]:
        place = (
            PageLink(name, inside(page))
            if page
            else PageLink(name, explore_link(affiliation_name=name), is_by_name=True)
        )
        rows.append((place, PageLink(str(first or "") if first == last else f"{first}–{last}")))
    if more := places[MOST_COMPANIONS:]:
        rows.append((PageLink(f"and {len(more):,} more, named on the works"), PageLink("")))
    return rows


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
        if above := [iri for field in fields for iri in every(field)]:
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
