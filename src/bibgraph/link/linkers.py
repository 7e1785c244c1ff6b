"""Every kind of link, in the order in which they are made."""

from collections.abc import Sequence

from bibgraph.link import venues
from bibgraph.link.organizations import linker as organizations
from bibgraph.link.people import linker as people
from bibgraph.link.references import linker as references
from bibgraph.link.stage import AcceptedWork, Facts

LINKERS = (organizations.LINKER, venues.LINKER, people.LINKER, references.LINKER)


def facts_of(works: Sequence[AcceptedWork]) -> Facts:
    return {table: rows for linker in LINKERS for table, rows in linker.facts(works).items() if rows}
