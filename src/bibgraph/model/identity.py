"""Which work a record is about. An identity is a string such as `doi:10.5555/x`, and decides the work's IRI."""

from hashlib import sha256

from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Work

# From the strongest to the weakest. `key` is a hash of the description.
SCHEMES = ("doi", "openalex", "pmid", "arxiv", "handle", "key")
_JOINING = frozenset(SCHEMES[1:-1])


def key_hash(*parts: str) -> str:
    """Sixteen hex digits. Each part is preceded by its length, so that no two lists of parts read alike."""
    return sha256("".join([f"{len(part)}:{part}," for part in parts]).encode()).hexdigest()[:16]


def aliases(work: Work) -> list[str]:
    """The identifiers, besides a DOI, by which records of one work find each other."""
    return [f"{found.scheme}:{found.value}" for found in work.identifiers if found.scheme in _JOINING]


def strength(identity: str) -> tuple[int, int, str]:
    """Sorts the identity that a merged work takes first. Of two numbers, the lower is the older."""
    return SCHEMES.index(identity.partition(":")[0]), len(identity), identity


def identity_of(work: Work) -> str:
    """The identity that a record has on its own."""
    if work.doi:
        return "doi:" + work.doi
    if others := aliases(work):
        return min(others, key=strength)
    return description_key(work)


def description_key(work: Work) -> str:
    """The identity that a record would have without any identifier."""
    if not work.title:
        return content_key(work)
    container = work.venue or work.series
    return "key:" + key_hash(
        "description",
        work.kind or "other",
        # Formats differ in whether a subtitle is a field of its own.
        fold(f"{work.title} {work.subtitle}" if work.subtitle else work.title),
        str(work.year or ""),
        _first_family_name(work),
        fold(container.titles[0]) if container and container.titles else "",
        fold(work.pages.first or work.pages.range) if work.pages else "",
        # The volumes of one proceedings, or the editorials of one year, differ in nothing else.
        *(fold(number or "") for number in (work.volume, work.issue, work.edition, work.version)),
    )


def detailed_key(work: Work) -> str:
    """The identity of a record whose description is also that of another work, as a column's pieces have one."""
    book = work.as_venue or work.venue
    return "key:" + key_hash(
        "details",
        description_key(work),
        work.issued or "",
        address_of(work),
        work.article_number or "",
        " ".join(sorted(book.isbns)) if book else "",
        " ".join(sorted(found.value for found in work.identifiers if found.scheme in ("isbn", "number", "pmcid"))),
        *(fold(f"{person.name} {person.suffix or ''}") for person in work.contributors),
    )


def address_of(work: Work) -> str:
    """That of the work's page, or else of its first file."""
    return work.url or (work.links[0].url if work.links else "")


def content_key(work: Work) -> str:
    """The identity of a record whose description does not tell it from others."""
    return "key:" + key_hash("content", work.records[0].sha256)


def likeness(work: Work) -> str | None:
    """Equal for works that are likely duplicates: the same folded title, year and first author."""
    from bibgraph.model.name_matching import last_word  # slow to import, and every command needs this module

    person = first_contributor(work)
    first = last_word(person.family or person.name or "") if person else ""
    return key_hash(fold(work.title), str(work.year), first) if work.title and work.year and first else None


def label(identity: str, work: Work) -> str:
    """How messages name a work."""
    return f'{identity} "{work.title[:60]}"' if identity.startswith("key:") and work.title else short_name(identity)


def short_name(identity: str) -> str:
    """How corrections.csv names a work."""
    scheme, _, value = identity.partition(":")
    return value if scheme in ("doi", "openalex") else identity


def identity_named(name: str) -> str:
    """The inverse of short_name."""
    return "doi:" + name if name.startswith("10.") else name if ":" in name else "openalex:" + name


def first_contributor(work: Work) -> Contributor | None:
    """The first author, if there is one. Formats differ in the order of their roles."""
    return next((c for c in work.contributors if c.role == "author"), next(iter(work.contributors), None))


def _first_family_name(work: Work) -> str:
    # Formats differ in whether they abbreviate given names.
    first = first_contributor(work)
    return fold(first.family or first.name or "") if first else ""
