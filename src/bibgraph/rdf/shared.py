"""Nodes that many works share: venues, identified organisations, terms, sources and models.

A mention is what one work says about such a node. All mentions of a node are merged into one description.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from bibgraph.config.tables import Tables
from bibgraph.model.work import BOOKLIKE, Organization, Part, Term, Venue, Work
from bibgraph.publication.layout import shared_block_start
from bibgraph.rdf import iris
from bibgraph.rdf.turtle import NEXT_OBJECT, NodeWriter, iri, literal, objects, quoted
from bibgraph.rdf.vocabulary import Vocabulary


class Mention(Part, frozen=True):
    file: str  # works, provenance or predictions
    page: str
    subject: str
    form: str
    name: str | None
    values: tuple[tuple[str, str | None], ...] = ()  # fields with Turtle terms


class SharedMentions:
    """The mentions of one work. Each method gives the Turtle term that refers to the node."""

    def __init__(self, tables: Tables) -> None:
        self.found: set[Mention] = set()
        self._tables = tables

    def organization(self, organization: Organization) -> str | None:
        """None for an organisation that has only a name, which belongs to the work."""
        identified = iris.identified_organization(organization)
        if not identified:
            return None
        also = iri(iris.ROR + organization.ror) if organization.doi and organization.ror else None
        return self._add(identified[1], f"<{identified[0]}>", "organization", organization.name, ("same_as", also))

    def named_organization(self, name: str | None) -> str | None:
        if not name:
            return None
        page = iris.named_organization_page(name)
        return self._add(page, f"<{page}#id>", "organization", name)

    def venue(self, venue: Venue, year: int | None, series: str | None = None) -> str:
        self.found.add(mention := _venue_mention(venue, iris.venue_page(venue, year), series))
        return mention.subject

    def containers(self, work: Work) -> dict[str, str | None]:
        """The work's fields that say where it appeared. A volume or issue that gets no node stays on the work."""
        volume, issue, year = work.volume, work.issue, work.year
        series = self.venue(work.series, None) if work.series else None
        in_book = work.venue is not None and work.venue.kind in BOOKLIKE
        venue = parent = self.venue(work.venue, year, series if in_book else None) if work.venue else None
        if work.venue and work.venue.kind == "journal":
            page = iris.venue_page(work.venue, year)
            # A volume or issue that is itself the work is not part of itself.
            if volume and work.kind != "journal-volume":
                subject = f"<{page}#{iris.volume_fragment(volume)}>"
                parent = self._add(page, subject, "volume", None, ("number", literal(volume)), ("container", parent))
                volume = None
            fragment = iris.issue_fragment(work.volume, year, issue) if issue else None
            if fragment and work.kind not in ("journal-volume", "journal-issue"):
                parent = self._add(
                    page, f"<{page}#{fragment}>", "issue", None, ("number", literal(issue)), ("container", parent)
                )
                issue = None
        container = objects((parent, None if in_book else series))
        return {"container": container, "venue": venue, "volume": literal(volume), "issue": literal(issue)}

    def term(self, term: Term) -> str:
        mentions = _term_mentions(term, self._tables)
        self.found.update(mentions)
        return mentions[0].subject

    def source(self, key: str) -> str:
        source, subject = self._tables.sources[key], f"<#{iris.source_fragment(key)}>"
        self.found.add(Mention("provenance", "", subject, "source", source.name, (("url", iri(source.url)),)))
        return subject

    def model(self, name: str) -> str:
        subject = f"<#{iris.model_fragment(name)}>"
        self.found.add(Mention("predictions", "", subject, "model", name))
        return subject

    def _add(self, page: str, subject: str, form: str, name: str | None, *values: tuple[str, str | None]) -> str:
        self.found.add(Mention("works", page, subject, form, name, values))
        return subject


@lru_cache(maxsize=256)
def _venue_mention(venue: Venue, page: str, series: str | None) -> Mention:
    values = (
        *[("other_name", literal(title)) for title in (*venue.titles[1:], *venue.short_titles)],
        *[("issn", f'"{issn}"') for issn in venue.issns],
        *[("isbn", f'"{isbn}"') for isbn in venue.isbns],
        ("container", series),
    )
    return Mention("works", page, f"<{page}#id>", venue.kind, venue.titles[0] if venue.titles else None, values)


@lru_cache(maxsize=1024)
def _term_mentions(term: Term, tables: Tables) -> tuple[Mention, ...]:
    """That of the term comes first, and then those of its scheme and its broader terms."""
    scheme, page = tables.schemes[term.scheme], iris.scheme_page(term.scheme)
    within = Mention(
        "works", page, f"<{page}#id>", "scheme", scheme.name, (("description", literal(scheme.description)),)
    )
    page, above = iris.term_page(term), _term_mentions(term.broader, tables) if term.broader else ()
    values = (
        ("scheme", within.subject),
        ("broader", above[0].subject if above else None),
        ("same_as", iri(term.same_as)),
    )
    return Mention("works", page, f"<{page}#id>", "term", term.label, values), within, *above


def write_shared(nodes: NodeWriter, page: str, mentions: Mapping[Mention, int], vocabulary: Vocabulary) -> None:
    """One page's block, from its mentions and how many works made each."""
    by_subject: defaultdict[str, list[tuple[Mention, int]]] = defaultdict(list)
    for mention, count in mentions.items():
        by_subject[mention.subject].append((mention, count))
    nodes.texts.append(shared_block_start(page))
    for subject in sorted(by_subject, key=lambda term: term[:-1]):
        kind, fields = _merged(by_subject[subject])
        nodes.add(vocabulary.forms[kind], subject, **fields)


def _merged(counted: Sequence[tuple[Mention, int]]) -> tuple[str, dict[str, str | None]]:
    """The kind and the fields of a node."""
    kinds = _by_votes([(mention.form, count) for mention, count in counted])
    names = [quoted(name) for name in _by_votes([(m.name, count) for m, count in counted if m.name])]
    values: defaultdict[str, set[str]] = defaultdict(set)
    for mention, _ in counted:
        for field, term in mention.values:
            if term:
                values[field].add(term)
    values["other_name"] = {*names, *values["other_name"]}.difference(names[:1])
    fields = {field: NEXT_OBJECT.join(sorted(values[field])) for field in ("other_name", *sorted(values))}
    # An ISSN on a book is only guessed to be a series. One work that calls it a journal settles it.
    return "journal" if "journal" in kinds else kinds[0], {"name": names[0] if names else None, **fields}


def _by_votes(votes: Sequence[tuple[str, int]]) -> list[str]:
    """The commonest first, and ties by code point."""
    if len(votes) < 2:
        return [value for value, _ in votes]
    totals: defaultdict[str, int] = defaultdict(int)
    for value, count in votes:
        totals[value] += count
    return sorted(totals, key=lambda value: (-totals[value], value))
