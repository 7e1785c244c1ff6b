"""Where the names and ids in a work lead."""

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.rows import mentioned
from bibgraph.model.text import fold
from bibgraph.model.work import Organization
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.explore_link import explore_link
from bibgraph.web.pages.page import PageLink, inside, outside, web_link


class MentionLinks:
    """Looks up all that the work mentions in one query of the catalogue."""

    def __init__(self, published: PublishedWork, catalogue: Catalogue) -> None:
        self.published, self.catalogue = published, catalogue
        self.is_publication = "type" in published.summary
        self.notices = catalogue.notices(published.iri)
        notices = (notice for _, notice, _ in self.notices)
        self.targets = catalogue.targets({*mentioned(published, catalogue.base), *notices})

    def link(self, iri: str) -> PageLink:
        """To its page on this site, or else to the IRI itself."""
        target = self.targets.get(iri)
        return PageLink(target.name, inside(target.page)) if target else web_link(iri)

    def by_name(self, name: str, filter: str, anchor: str = "") -> PageLink:
        """To the works that have this name. Explore has no grant records, so their names stay text."""
        if not (filter and self.is_publication):
            return PageLink(name, id=anchor)
        return PageLink(name, explore_link(**{filter: name}), anchor, is_by_name=True)

    def organization(self, organization: Organization, filter: str) -> PageLink:
        """The name as deposited, beside what it was matched to. Explore's `filter` finds one that was not."""
        anchor, match = self.published.anchor_of(organization), self.published.match_of(organization)
        if not anchor:
            return self.link(self.published.iri_of(organization))
        name = organization.name or "Unnamed"
        if not match:
            link = self.by_name(name, filter if organization.name else "", anchor)
            elsewhere = outside(organization.same_as or "")
            return link._replace(matched=(web_link(elsewhere),)) if elsewhere else link
        found = tuple(map(self.link, match.targets))
        if len(found) == 1 and fold(found[0].text) == fold(name):
            # The method `name` only gathers the funders of one name, which is no judgement.
            return PageLink(name, found[0].href, anchor, method="" if match.method == "name" else match.method)
        return PageLink(name, id=anchor, matched=found, method=match.method)
