"""Changes as text for a person, as JSON for a program, and as a SPARQL Update for a triple store."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import msgspec
from pyoxigraph import NamedNode, RdfFormat, parse

from bibgraph.changes.compare import KINDS, Change, Changes, Difference
from bibgraph.errors import InputError, shortened
from bibgraph.publication import delta
from bibgraph.publication.delta import Pair, differing, require_as_built
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES
from bibgraph.system.workers import batched

_HEADINGS = {
    "retracted": "Newly retracted",
    "added": "Added",
    "removed": "Removed",
    "moved": "Moved to a new IRI",
    "changed": "Changed",
    "renamed": "Renamed or relinked venues, organisations, people and terms",
}
_VALUES_SHOWN = 3


def summary(
    changes: Changes, most: int | None = None, reworded: Callable[[Change], Change] = lambda change: change
) -> Iterator[str]:
    """Lines of text, with at most `most` works of each kind. Every retraction is listed."""
    counts = changes.counts
    moved = f"{counts['moved']:,} moved, " if counts["moved"] else ""
    yield (
        f"Works: {changes.old_works:,} before, {changes.new_works:,} now. {counts['added']:,} added, "
        f"{counts['removed']:,} removed, {moved}{counts['changed']:,} changed, "
        f"{counts['retracted']:,} newly retracted."
    )
    if any(former := changes.former_addresses()):
        yield f"Addresses that ended: {former[0]:,} with a successor, {former[1]:,} withdrawn. moved.ttl lists them."
    for kind, heading in _HEADINGS.items():
        limit = None if kind == "retracted" else most
        yield from ("", heading) if counts[kind] else ()
        for change in map(reworded, islice(changes.of_kind(kind), limit)):
            yield f"  {change.work}  {shortened(change.title or '', 90)}".rstrip() + (
                f"  (now {change.now})" if change.now else ""
            )
            yield from (f"    {difference.field}: {_said(difference)}" for difference in change.fields)
        if limit is not None and counts[kind] > limit:
            yield f"  and {counts[kind] - limit:,} more"


def _said(difference: Difference) -> str:
    before, after = difference.before, difference.after
    if len(before) <= 1 and len(after) <= 1:
        return f"{_listed(before)} -> {_listed(after)}"
    had, has = set(before), set(after)
    gone, come = [value for value in before if value not in has], [value for value in after if value not in had]
    if not gone and not come:
        return f"reordered, now {_listed(after)}"
    return "; ".join(f"{word} {_listed(values)}" for word, values in (("lost", gone), ("gained", come)) if values)


def _listed(values: Sequence[str]) -> str:
    more = f" and {len(values) - _VALUES_SHOWN:,} more" if len(values) > _VALUES_SHOWN else ""
    return ", ".join(f'"{shortened(value, 160)}"' for value in values[:_VALUES_SHOWN]) + more or "(none)"


def as_json(changes: Changes) -> Iterator[bytes]:
    counts = {"before": changes.old_works, "after": changes.new_works, **{kind: changes.counts[kind] for kind in KINDS}}
    yield b'{"format": 1, "counts": ' + msgspec.json.encode(counts)
    for kind in KINDS:
        yield f',\n"{kind}": ['.encode()
        yield from (
            (b",\n" if number else b"\n") + msgspec.json.encode(change)
            for number, change in enumerate(changes.of_kind(kind))
        )
        yield b"]"
    yield b"}\n"


# Servers limit the size of one operation.
_TRIPLES_AT_ONCE = 500


def sparql_update(old: Publication, new: Publication, graph: str | None) -> Iterator[bytes]:
    try:
        opening, closing = (f"{{ GRAPH {NamedNode(graph)} {{", "} }") if graph else ("{", "}")
    except ValueError:
        raise InputError(f"the graph {graph} is not a full IRI") from None
    require_as_built(old, new)
    headers, separator = (old.header(), new.header()), ""
    # Every deletion comes first, since a triple can move from one page to another.
    for operation in ("DELETE", "INSERT"):
        triples = (line for pair in _pairs(old, new) for line in _triples_for(operation, pair, *headers))
        for lines in batched(triples, lambda _: 1, _TRIPLES_AT_ONCE):
            yield f"{separator}{operation} DATA {opening}\n{''.join(lines)}{closing}".encode()
            separator = " ;\n"
    yield b"\n" if separator else b"INSERT DATA { }\n"


def _pairs(old: Publication, new: Publication) -> Iterator[Pair]:
    """With another base or other prefixes, the same text can mean other triples, so every page is compared."""
    return delta.between(old, new).pairs() if old.header() == new.header() else differing(old, new, DATA_FILES)


def _triples_for(operation: str, pair: Pair, old_header: bytes, new_header: bytes) -> Iterator[str]:
    """A page's files are taken together, since links.ttl can repeat a triple of works.ttl."""
    had, has = old_header + b"".join(pair.old.values()), new_header + b"".join(pair.new.values())
    one, other = (had, has) if operation == "DELETE" else (has, had)
    kept = set(parse(other, RdfFormat.TURTLE))
    return (f"  {quad.triple} .\n" for quad in parse(one, RdfFormat.TURTLE) if quad not in kept)
