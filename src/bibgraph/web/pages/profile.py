"""The page of a person, organisation, venue or topic: what it is, who it works with, and its works."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bibgraph.catalogue.findables import PAGE_FILTERS
from bibgraph.catalogue.lookup import MOST_COMPANIONS, PER_PAGE, Catalogue, Companion, Listed, PageEntry, Workplace
from bibgraph.catalogue.staff import Kind
from bibgraph.catalogue.tables import UNCOUNTED_ROLES
from bibgraph.errors import counted
from bibgraph.model.facets import FACETS
from bibgraph.web.pages.charts import Chart, timeline
from bibgraph.web.pages.feeds import FEED_LINK
from bibgraph.web.pages.page import Edition, Page, PageLink, explore_link, inside, numbered
from bibgraph.web.pages.profile_details import facts_of, volumes_of
from bibgraph.web.pages.staff_and_units import for_unit_page

_MANY_WORKS = 20
_WITHIN = {"venue": "In this series", "term": "Narrower topics", "org": "Units"}
_HEADINGS = {
    "": "Works",
    "ours": "Works written here",
    "not ours": "From earlier posts or elsewhere",
    **{role: f"As {role}" for role in ("author", "editor", "translator", "contributor")},
    "institution": "From this institution",
    "funder": "Funded works",
    "published": "Published",
    "hosted": "Hosted",
    "units": "Funded or published by its units",
    "cites": "Cited by",
}
_LAST_HEADINGS = {"version": "Other versions", "other": "Other works that name it", "grant": "Grant records"}
_ANCHORS = {"": "", "ours": "", "not ours": "-elsewhere", "institution": "-affiliated", "funder": "-funded"}
_NOTES = {
    "not ours": "These do not count as the institution’s, since none of their authors wrote them here.",
    "version": "Preprints and copies of works that count in another version.",
}

Filters = dict[str, str]


class Section(NamedTuple):
    """The works of one role. The sections follow each other through the numbered pages."""

    role: str  # empty for all works
    heading: str
    total: int
    start: int  # the number of works in the sections before it

    @property
    def note(self) -> str:
        return _NOTES.get(self.role, "")

    @property
    def anchor(self) -> str:
        return "works" + _ANCHORS.get(self.role, f"-{self.role}")

    @property
    def href(self) -> str:
        return f"./{numbered(self.start // PER_PAGE + 1)}#{self.anchor}"


class Subject(NamedTuple):
    """What a page is about."""

    entry: PageEntry
    roles: Mapping[str, int]  # how many works it has in each
    own_kind: Kind | None  # if it is one of the library's staff or units

    def filters(self, role: str) -> Filters:
        """Explore's filters for its works in a role. Empty if Explore has no such list."""
        once = {"versions": "once"} if "version" in self.roles else {}
        if self.own_kind and role in ("ours", "not ours"):
            is_split = "not ours" in self.roles
            ours = {"ours": "yes" if role == "ours" else "no"} if is_split else {}
            return {self.own_kind: self.entry.path, **ours, **once}
        if role not in PAGE_FILTERS:
            return {}
        return {PAGE_FILTERS[role]: self.entry.path, **(once if role in ("person", "unit") else {})}

    def whole_filters(self) -> Filters:
        """Those for all the works which its page counts. An organisation has a list for each role instead."""
        listed = self.entry.works + self.roles.get("version", 0)
        whole = (role for role, works in self.roles.items() if role in PAGE_FILTERS and works == listed)
        return {} if self.entry.kind == "org" else self.filters(next(whole, ""))


def profile_page(entry: PageEntry, number: int, catalogue: Catalogue, edition: Edition) -> Page:
    subject = Subject(entry, catalogue.roles(entry.path), catalogue.ours.kind_of(entry.path))
    sections = _sections(subject)
    listed = sum(section.total for section in sections)
    has_whole_list = not subject.own_kind or "not ours" in subject.roles
    values: dict[str, object] = {
        "type": entry.type,
        "sections": sections,
        "left_out": next((section for section in sections if section.role == "version"), None),
        "lists": list(_lists(subject, sections, number, catalogue)),
        "explore": explore_link(**filters) if has_whole_list and (filters := subject.whole_filters()) else "",
        **(_place_at_home(subject, catalogue) if subject.own_kind else {}),
    }
    links = [FEED_LINK] if subject.own_kind else []
    if number > 1:
        return Page(entry.path, "profile", entry.name, values, None, links, number=number, listed=listed)
    same = [entry, *catalogue.redirects_to(entry.path)]
    values |= {
        "has_feed": bool(subject.own_kind),
        "about": _about(entry, catalogue),
        "facts": facts_of(same, catalogue),
        "volumes": volumes_of(same, catalogue) if entry.kind == "venue" else [],
        "charts": [(heading, chart) for heading, chart in _charts(subject, catalogue) if chart and len(chart.bars) > 1],
        "panels": [(heading, rows) for heading, rows in _panels(subject, catalogue) if rows],
    }
    if subject.own_kind == "unit":
        # The registry may know parts of the institution, such as a hospital, that are not among the library's units.
        values |= for_unit_page(entry.path, catalogue)
        parts = [part for part in catalogue.listed(entry.path, 1) if not catalogue.ours.kind_of(part.path)]
        values |= {"within": parts, "within_heading": "Other parts", "within_total": len(parts)}
    elif entry.kind in _WITHIN and (within := catalogue.listed(entry.path, 1)):
        total = catalogue.list_length(entry.path)
        values |= {"within": within, "within_heading": _WITHIN[entry.kind], "within_total": total}
    description = edition.described(catalogue.blocks(entry.path), catalogue.gathered(entry.path))
    return Page(entry.path, "profile", entry.name, values, description, links, listed=listed)


def _place_at_home(subject: Subject, catalogue: Catalogue) -> dict[str, object]:
    """Someone with no present unit may have left, so the page does not call them staff."""
    units = [PageLink(unit.name, inside(unit.page)) for unit in catalogue.ours.units_of(subject.entry.path)]
    if subject.own_kind == "unit":
        return {"type": "Unit" if units else "Institution", "units": units, "units_lead": "Part of"}
    return {"type": "Staff member", "units": units, "units_lead": "At"} if units else {}


def _about(entry: PageEntry, catalogue: Catalogue) -> str | None:
    """A topic has the description of its scheme, which says whether a machine assigned it."""
    thing = catalogue.thing(entry.iri)
    if iri := thing.one("scheme"):
        scheme = catalogue.thing(iri)
        return ". ".join(filter(None, (scheme.name, scheme.one("description"))))
    return thing.one("description")


def _sections(subject: Subject) -> list[Section]:
    entry, roles, own_kind = subject
    unlisted = ("person", "staff", "unit", *UNCOUNTED_ROLES, *(("institution",) if own_kind else ()))
    totals = {role: works for role, works in roles.items() if role not in unlisted}
    if own_kind == "staff":
        totals = {role: roles.get(role, 0) for role in ("ours", "not ours")}
    elif not (entry.kind == "org" or (entry.kind == "person" and not totals.keys() <= {"author"})):
        totals = {"": entry.works}
    totals |= {role: roles.get(role, 0) for role in _LAST_HEADINGS}
    headings = {facet.parameter: f"As {facet.label.lower()}" for facet in FACETS} | _HEADINGS | _LAST_HEADINGS
    headings |= {} if "not ours" in roles else {"ours": "Works"}
    sections, start = [], 0
    for role in dict.fromkeys((*_HEADINGS, *totals)):
        if totals.get(role):
            sections.append(Section(role, headings.get(role, "Other works"), totals[role], start))
            start += totals[role]
    return sections


def _lists(
    subject: Subject, sections: Sequence[Section], number: int, catalogue: Catalogue
) -> Iterator[tuple[Section, list[Listed], str]]:
    """The sections that reach into this page, each with its works here and its address on Explore."""
    first, path = (number - 1) * PER_PAGE, subject.entry.path
    for section in sections:
        start, end = max(first - section.start, 0), min(first + PER_PAGE - section.start, section.total)
        if start < end:
            filters = subject.filters(section.role)
            works = catalogue.works_as(path, section.role, start, end - start)
            yield section, works, explore_link(**filters) if filters else ""


def _charts(subject: Subject, catalogue: Catalogue) -> Iterator[tuple[str, Chart | None]]:
    entry, roles, own_kind = subject
    own = "ours" if own_kind else "institution"
    headings = {own: "Its works by year", "funder": "Funded works by year", "published": "Published by year"}
    if entry.kind == "org":
        for role in headings:
            if (role == "ours" or _stands_out(role, roles)) and roles.get(role, 0) > 1:
                yield headings[role], timeline(catalogue.years(entry.path, role), subject.filters(role))
    elif entry.works >= (2 if entry.kind == "person" else _MANY_WORKS):
        yield "Works by year", timeline(catalogue.years(entry.path), subject.whole_filters() or None)


def _stands_out(role: str, roles: Mapping[str, int]) -> bool:
    """A university that funded three works needs no chart of them."""
    return roles.get(role, 0) >= min(_MANY_WORKS, max(roles.values(), default=1))


def _panels(subject: Subject, catalogue: Catalogue) -> Iterator[tuple[str, list[tuple[PageLink, PageLink]]]]:
    path, roles, filters = subject.entry.path, subject.roles, subject.filters
    if subject.entry.kind == "person":
        yield "Affiliations", _affiliations(catalogue.workplaces(path))
        yield "Main co-authors", _shared(catalogue.co_authors(path), "person", filters("person"))
    role = "unit" if subject.own_kind == "unit" else "institution"
    if role in roles:
        if role == "institution" or not catalogue.ours.within(path, "staff", is_direct=False):
            yield "Main authors", _shared(catalogue.main_authors(path, role), "person", filters(role))
        yield "Main partners", _shared(catalogue.partners(path, role), "institution", filters(role))
    if _stands_out("funder", roles):
        funded = catalogue.partners(path, "funder")
        yield "Institutions on funded works", _shared(funded, "institution", filters("funder"))


def _shared(companions: Iterable[Companion], filter: str, own: Filters) -> list[tuple[PageLink, PageLink]]:
    """Each count links to Explore: `filter` selects the companion there, and `own` the page's subject."""
    rows = []
    for page, name, works in companions:
        filters = {parameter: [value] for parameter, value in own.items()}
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
