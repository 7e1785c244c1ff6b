"""A work's people, and their affiliations by number."""

from collections import defaultdict
from typing import NamedTuple

from bibgraph.model import bylines
from bibgraph.model.work import Contributor
from bibgraph.web.pages.page import Credit, PageLink
from bibgraph.web.pages.work.mentions import MentionLinks


class PageByline(NamedTuple):
    people: dict[str, list[Credit]]  # by role
    affiliations: list[PageLink]
    methods: list[str]  # by which its people were matched
    has_bare_names: bool


def byline_of(mentions: MentionLinks) -> PageByline:
    numbers: dict[PageLink, int] = {}
    known: dict[str, PageLink] = {}
    people: defaultdict[str, list[Credit]] = defaultdict(list)
    for person in bylines.by_role(mentions.published.work):
        places = []
        for place in person.affiliations:
            if (iri := mentions.published.iri_of(place)) not in known:
                known[iri] = mentions.organization(place, "affiliation_name")
            places.append(known[iri])
        places = places or [mentions.by_name(text, "affiliation_name") for text in person.affiliation_texts]
        marks = sorted({numbers.setdefault(place, len(numbers) + 1) for place in places})
        people[person.role].append(Credit(_person(person, mentions), person.orcid, marks))
    links = [credit.link for credits in people.values() for credit in credits]
    methods = list(dict.fromkeys(link.method for link in links if link.method))
    return PageByline(dict(people), list(numbers), methods, any(link.is_by_name for link in (*links, *numbers)))


def _person(person: Contributor, mentions: MentionLinks) -> PageLink:
    published = mentions.published
    name, anchor = bylines.shown_name(person), published.anchor_of(person)
    if targets := published.targets_of(person):
        match = published.match_of(person)
        method = match.method if match and match.method != "identifier" else ""
        return PageLink(name, mentions.link(targets[0]).href, anchor, method=method)
    is_withheld = not (person.name or person.given or person.family)
    return PageLink(name, id=anchor) if is_withheld else mentions.by_name(name, "author_name", anchor)
