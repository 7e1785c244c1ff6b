"""A work with what a bibliography needs to know of it."""

import re
from base64 import b32encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import Tables
from bibgraph.model import bylines
from bibgraph.model.degrees import level_of
from bibgraph.model.facets import NOT_STATED
from bibgraph.model.fields import Field, values_of
from bibgraph.model.names import is_initials, named
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Venue, Work
from bibgraph.rdf.read_work import PublishedWork

_HOST = re.compile(r"zenodo|figshare|proquest|umi\b|arxiv|osf\b", re.I)  # they hold the theses of any university
_KEY_WORD = re.compile("[a-z0-9]+")
_IN_PERIODICALS = {
    *("article-journal", "article-magazine", "article-newspaper"),
    *("periodical", "post-weblog", "review", "review-book"),
}


class ExportTypes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of citations.toml."""

    bibtex: str
    ris: str
    csl: str


@dataclass(frozen=True)
class Item:
    work: Work
    key: str
    iri: str
    types: ExportTypes
    title: str  # with the subtitle
    venue: str | None  # the name of the venue that it resolves to
    series: str | None
    is_open: bool | None  # as the queries count it
    standing: str  # as Retracted or Withdrawn; empty for a work that stands
    own: tuple[tuple[Field, tuple[str, ...]], ...]  # each of the library's own fields, with its values

    def people(self, role: str) -> list[Contributor]:
        return [contributor for contributor in self.work.contributors if contributor.role == role]

    def identifier(self, scheme: str) -> str | None:
        return next((found.value for found in self.work.identifiers if found.scheme == scheme), None)

    @property
    def issns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(issn for venue in self._venues for issn in venue.issns))

    @property
    def isbns(self) -> tuple[str, ...]:
        own = filter(None, [self.identifier("isbn")])
        return tuple(dict.fromkeys((*own, *(isbn for venue in self._venues for isbn in venue.isbns))))

    @property
    def _venues(self) -> list[Venue]:
        return [venue for venue in (self.work.as_venue, self.work.venue, self.work.series) if venue]

    @property
    def institution(self) -> str | None:
        """Of a thesis or report. For other works, this would only be some author's."""
        if self.work.kind not in ("dissertation", "report"):
            return None
        # Repositories give the university as the publisher.
        publisher = None if _HOST.match(self.work.publisher or "") else self.work.publisher
        return next((place.name for place in self.work.institutions if place.name), publisher)

    @property
    def degree(self) -> str | None:
        """Of several, one that names its level."""
        degrees = self.work.degrees
        return next(filter(level_of, degrees), degrees[0]) if degrees else None

    @property
    def csl_type(self) -> str:
        return self.types.csl.partition("/")[0]

    @property
    def genre(self) -> str | None:
        """What a citation calls the work, where CSL's type does not say it."""
        return self.types.csl.partition("/")[2] or self.degree or ("Thesis" if self.csl_type == "thesis" else None)

    @property
    def issuer(self) -> str | None:
        """What a citation gives as the publisher. For a thesis that is its university, for a preprint its server."""
        work = self.work
        first = {"thesis": self.institution, "article": work.provider}.get(self.csl_type)
        return first or work.publisher or self.institution or (None if self.venue else work.provider)

    @property
    def is_in_periodical(self) -> bool:
        """APA cites a conference paper as it does an article, unless the proceedings have editors."""
        return self.csl_type in _IN_PERIODICALS or (self.csl_type == "paper-conference" and not self.people("editor"))

    def page_range(self, dash: str) -> str | None:
        pages = self.work.pages
        if pages and pages.first and pages.last:
            return pages.first if pages.first == pages.last else pages.first + dash + pages.last
        return pages.range if pages else None


def item_of(published: PublishedWork, catalogue: Catalogue, tables: Tables) -> Item:
    """`tables` are today's, since a publication does not carry the types of citations.toml."""
    types = tables.table("citations", "types", dict[str, ExportTypes])
    people = tuple(_split(contributor, tables) for contributor in each_once(published.work.contributors))
    work = replace(published.work, contributors=people)
    summary = published.summary

    def name(venue: Venue | None) -> str | None:
        if not venue:
            return None
        resolved = catalogue.thing(published.iri_of(venue)).one("resolves_to")
        return (resolved and catalogue.thing(resolved).name) or next(iter(venue.titles), None)

    return Item(
        work=work,
        key=citation_key(work, published.page),
        iri=published.iri,
        types=types.get(work.kind or "other", types["other"]),
        title=bylines.full_title(work),
        venue=name(work.venue),
        series=(name(work.series) or _second_title(work.venue)) if work.series else None,
        is_open=None if NOT_STATED in summary.get("access", [NOT_STATED]) else "true" in summary["open"],
        standing=catalogue.targets([published.iri])[published.iri].standing,
        own=tuple((field, values_of(work, field)) for field in catalogue.tables.own_fields.values()),
    )


def _second_title(book: Venue | None) -> str | None:
    """Crossref gives the titles of a book and its series in one list, so the series' is another name of the book."""
    if not (book and book.titles):
        return None
    title = fold(book.titles[0])
    others = [name for name in book.short_titles if title not in fold(name) and fold(name) not in title]
    return others[0] if len(others) == 1 else None


def each_once(contributors: Sequence[Contributor]) -> Sequence[Contributor]:
    """Without the people whom a record plainly lists twice. A name alone does not show it: co-authors can share one."""
    names = [(one.role, fold(f"{one.name or ''} {one.suffix or ''}")) for one in contributors]
    if len(set(names)) == len(names):
        return contributors
    counts = Counter(names)
    roles_not_doubled = {role for (role, _), count in counts.items() if count != 2}
    first_of: dict[tuple[str, str], Contributor] = {}
    kept = []
    for name, contributor in zip(names, contributors, strict=True):
        first = first_of.setdefault(name, contributor)
        if first is contributor or not _is_repeat(first, contributor, contributor.role not in roles_not_doubled):
            kept.append(contributor)
    return kept


def _is_repeat(first: Contributor, second: Contributor, is_list_doubled: bool) -> bool:
    """For two contributors of one name. OpenAlex gives two who are both `A. Hassan` one id, so initials need more."""
    if not first.name or (first.orcid and second.orcid and first.orcid != second.orcid):
        return False
    ids = {first.orcid, *first.same_as} & {second.orcid, *second.same_as} - {None}
    return is_list_doubled or first.is_organization or (bool(ids) and not is_initials(first.name.split()[0]))


def _split(contributor: Contributor, tables: Tables) -> Contributor:
    """OpenAlex gives a name whole, and a reference manager needs the family name."""
    if contributor.family or contributor.is_organization or not contributor.name:
        return contributor
    return named(contributor.role, contributor.name, tables.name_words) or contributor


def citation_key(work: Work, page: str) -> str:
    """As `svedin2021-k3xq7a2m`. It depends on this work alone, so it is the same in every export."""
    first = next(iter(bylines.by_role(work)), None)
    words = _KEY_WORD.findall(fold(((first.family or first.name) if first else work.title) or ""))
    name = "".join(words if first and first.family else words[:1])[:20]
    return f"{name or 'work'}{work.year or ''}-{b32encode(sha256(page.encode()).digest()[:5]).decode().lower()}"


def inverted(person: Contributor) -> str:
    """`Family, Given, Suffix`. An organisation gets a comma at its end, which is how EndNote marks one."""
    if person.is_organization:
        name = bylines.shown_name(person)
        return name + "," if " " in name and "," not in name else name
    if not (person.family and person.given):
        return bylines.shown_name(person)
    return ", ".join(filter(None, (person.family, person.given, person.suffix)))
