"""What Apply has changed, as `bibgraph diff` says it but with titles and names in place of addresses."""

import re
from collections.abc import Sequence

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.changes.compare import Change, Difference, compared
from bibgraph.changes.output import summary
from bibgraph.errors import shortened
from bibgraph.publication.folder import Publication
from bibgraph.rdf import iris
from bibgraph.system.progress import Progress

_WORKS_SHOWN = 50
_ADDRESS = re.compile(r"\S+/\S*[^\s,)]")


def changes_in_words(
    old: Publication, new: Publication, catalogues: Sequence[Catalogue], progress: Progress
) -> list[str]:
    """The first of the catalogues that knows an address gives its name."""

    def name_of(address: str) -> str:
        iri = address if "://" in address else new.base + address
        targets = (target for catalogue in catalogues for target in catalogue.targets([iri]).values())
        return next((target.name for target in targets if target.name), address)

    def in_names(values: list[str]) -> list[str]:
        return [_ADDRESS.sub(lambda found: name_of(found[0]), value) for value in values]

    def reworded(change: Change) -> Change:
        fields = [Difference(one.field, in_names(one.before), in_names(one.after)) for one in change.fields]
        now = change.now and _with_doi(name_of(change.now), change.now)
        return Change(_with_doi(change.title or name_of(change.work), change.work), None, fields, now)

    with compared(old, new, progress) as changes:
        return list(summary(changes, _WORKS_SHOWN, reworded))


def _with_doi(name: str, iri: str) -> str:
    """Duplicates and versions mostly have one title."""
    doi = iris.doi_at(iri)
    return f"{shortened(name, 90)} · {doi}" if doi else shortened(name, 90)
