"""What a reference is checked against: a work of the collection, in brief."""

from bibgraph.link.references.keys import LONGEST, first_number, place_key, title_keys
from bibgraph.model.work import Part, Work

_MOST_AUTHORS = 8
# These carry the title of the work that they belong to, or of their journal.
_NEVER_MEANT = frozenset(
    ["journal", "journal-issue", "journal-volume", "peer-review", "supplementary-materials", "grant"]
)


class Citable(Part, frozen=True):
    iri: str
    doi: str | None
    kind: str | None
    title: str
    families: tuple[str, ...]
    years: tuple[str, ...]  # in print and online
    venues: tuple[str, ...]  # its names
    volume: str
    page: str


def citable_of(work: Work, iri: str) -> Citable:
    container = work.venue or work.series
    return Citable(
        iri=iri,
        doi=work.doi,
        kind=work.kind,
        title=": ".join(filter(None, (work.title, work.subtitle)))[:LONGEST],
        families=tuple([person.family or person.name or "" for person in work.contributors[:_MOST_AUTHORS]]),
        years=tuple(sorted({date[:4] for date in (work.issued, work.printed, work.online) if date})),
        venues=container.titles + container.short_titles if container else (),
        volume=first_number(work.volume),
        page=first_number(work.pages.range if work.pages else work.article_number),
    )


def citable_keys(work: Citable) -> set[str]:
    keys = {work.doi} if work.doi else set()
    if work.kind not in _NEVER_MEANT:
        keys |= title_keys(work.title)
        # Where the volume is the year, many works have the same first page.
        if work.volume and work.page and work.volume not in work.years:
            keys.update(place_key(year, work.volume, work.page) for year in work.years)
    return keys
