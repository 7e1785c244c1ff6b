"""Pages that list things: a person, venue, organisation or topic with its works, and the directories of those."""

import re
from collections.abc import Iterator, Sequence

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.rdf import iris
from bibgraph.rdf.reader.things import Thing
from bibgraph.web.pages.charts import timeline
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.page import Link, Page, inside, last_page, web_link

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

_WORTH_A_CHART = 20
_WITHIN = {"venue": "In this series", "term": "Narrower topics", "org": "Units"}
_ABOVE = {"Part of": ("container", "parent"), "Broader topic": ("broader",), "Scheme": ("scheme",)}
_ROLES = {
    "affiliated": "From this institution",
    "funded": "Funded",
    "published": "Published",
    "hosted": "Hosted",
    **{role: f"As {role}" for role in ("author", "editor", "translator", "contributor")},
}


def directory_page(path: str, number: int, catalogue: Catalogue) -> Page:
    title, about = DIRECTORIES[path]
    if path == "work/":
        total, items = catalogue.work_count(), {"works": catalogue.works(None, number)}
        return Page(
            path, "list", title, {"about": about, "total": total, **items}, number=number, last=last_page(total)
        )
    total = catalogue.list_length(path)
    values = {"about": about, "total": total, "entries": catalogue.listed(path, number)}
    return Page(path, "list", title, values, number=number, last=last_page(total))


def grants_page(number: int, catalogue: Catalogue) -> Page:
    total = catalogue.grant_count()
    about = "These describe funding. They are not publications, and are not counted as works."
    values = {"about": about, "total": total, "works": catalogue.grants(number)}
    return Page(GRANTS, "list", "Grant records", values, number=number, last=last_page(total))


def list_page(entry: PageEntry, number: int, catalogue: Catalogue, edition: Edition) -> Page:
    """For a work, this is a later page of the works that cite it."""
    values: dict[str, object] = {"type": entry.type, "heading": "Cited by" if entry.kind == "work" else "Works"}
    if entry.kind == "scheme":
        total = catalogue.list_length(entry.path)
        values |= {"heading": "Topics", "entries": catalogue.listed(entry.path, number)}
    else:
        total = entry.works
        values["works"] = catalogue.works(entry.path, number)
    values["total"] = total
    if number > 1:
        return Page(entry.path, "list", entry.name, values, number=number, last=last_page(total))
    description = edition.described(catalogue.blocks(entry.path), catalogue.gathered(entry.path))
    same = [entry, *catalogue.led_by(entry.path)]
    roles = [(_ROLES[role], count) for role, count in catalogue.roles(entry.path).items() if role in _ROLES]
    values |= {
        "about": catalogue.thing(entry.iri).one("description"),
        "facts": [fact for fact in _facts(entry, same, catalogue) if fact[1]]
        + [(role, [Link(f"{count:,} work{'s' * (count != 1)}")]) for role, count in roles],
        "volumes": _volumes(
            [t for page in same for t in catalogue.things_on(page.path)] if entry.kind == "venue" else []
        ),
    }
    if entry.kind != "scheme":
        values["chart"] = timeline(catalogue.years(entry.path)) if total >= _WORTH_A_CHART else None
    if entry.kind in _WITHIN:
        within = catalogue.listed(entry.path, 1)
        values |= {
            "within": within,
            "within_heading": _WITHIN[entry.kind],
            "within_total": catalogue.list_length(entry.path),
        }
    return Page(entry.path, "list", entry.name, values, description, last=last_page(total))


def _facts(entry: PageEntry, same: Sequence[PageEntry], catalogue: Catalogue) -> Iterator[tuple[str, list[Link]]]:
    """`same` are this page and those that lead to it."""
    things = [catalogue.thing(page.iri) for page in same]

    def every(field: str) -> list[str]:
        return list(dict.fromkeys(value for thing in things for value in thing.every(field)))

    names = dict.fromkeys([*every("name"), *every("other_name"), *catalogue.spellings(entry.path)])
    orcids = {thing.iri: orcid for thing in things if (orcid := iris.orcid_at(thing.iri))}
    yield "ORCID", [Link(orcid, iri) for iri, orcid in orcids.items()]
    heading = "Other spellings" if entry.kind == "person" else "Other names in the records"
    yield heading, [Link(name) for name in names if name != entry.name]
    yield "ISSN", list(map(Link, sorted(every("issn"))))
    yield "ISBN", list(map(Link, every("isbn")))
    yield "Country", list(map(Link, things[0].every("country")))
    yield "Kind", [Link(kind.capitalize()) for kind in things[0].every("type")]
    methods = {thing.iri: thing.one("method") or "" for thing in things}
    known = (iri for iri in dict.fromkeys([*methods, *every("same_as")]) if not iri.startswith(catalogue.base))
    yield "Identifier", [web_link(iri)._replace(method=methods.get(iri, "")) for iri in known if iri not in orcids]
    for label, fields in _ABOVE.items():
        targets = catalogue.targets(iri for field in fields for iri in every(field)).values()
        yield label, list(dict.fromkeys(Link(t.name, inside(t.page)) for t in targets if t.page != entry.path))
    if entry.kind == "venue":
        joined = (Link(page.identifier or page.name, method=methods[page.iri]) for page in same[1:])
        yield "Also deposited as", list(dict.fromkeys(joined))


def _volumes(things: Sequence[Thing]) -> list[tuple[Link, list[Link]]]:
    """Each volume with its issues. An issue that has no volume stands under its year."""
    volumes = {t.iri: Link(f"Vol. {t.one('number') or ''}", id=t.anchor) for t in things if t.form == "volume"}
    issues: dict[Link, set[Link]] = {volume: set() for volume in volumes.values()}
    for thing in (thing for thing in things if thing.form == "issue"):
        within = volumes.get(thing.one("container") or "") or Link(iris.year_at(thing.iri))
        issues.setdefault(within, set()).add(Link(thing.one("number") or "", id=thing.anchor))
    return [(volume, sorted(issues[volume], key=_natural)) for volume in sorted(issues, key=_natural, reverse=True)]


def _natural(link: Link) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), link.text), link.id
