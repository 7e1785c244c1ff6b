"""The whole names by which a search finds the works of an organisation, venue or topic."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bibgraph.catalogue.explore.things import Findable
from bibgraph.catalogue.explore.words import PREFIX, acronyms_in, plain

_MOST_WORDS = 16  # of a mention; a longer one is a sentence of thanks


def whole_names(database: sqlite3.Connection, found: Iterable[Findable]) -> Iterator[tuple[str, str, list[str]]]:
    """Each name as plain words, after the word under which it is filed, and with the pages of all that have it."""
    things = {thing.page: thing for thing in found if thing.parameters and "person" not in thing.parameters}
    pages: defaultdict[str, set[str]] = defaultdict(set)
    for thing in things.values():
        for name in thing.names:
            pages[name].add(thing.page)
    for page, written in database.execute(
        "SELECT lead, mention.name FROM mention CROSS JOIN node USING (iri) CROSS JOIN page ON path = node.page"
    ):
        if page in things and (name := plain(written)).count(" ") < _MOST_WORDS:
            for spelling in (name, *acronyms_in(written, things[page].names)):
                pages[spelling].add(page)
    # Under its rarest word, or one file would hold every university.
    counts = Counter(word[:PREFIX] for name in pages for word in name.split())
    for name in sorted(filter(None, pages)):
        yield min(name.split(), key=lambda word: counts[word[:PREFIX]]), name, sorted(pages[name])
