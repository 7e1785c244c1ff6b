"""Every kind of link, in the order in which they are made."""

from collections.abc import Sequence

from bibgraph.link import venues, versions
from bibgraph.link.organizations import linker as organizations
from bibgraph.link.people import linker as people
from bibgraph.link.references import linker as references
from bibgraph.link.staff import bylines
from bibgraph.link.stage import Linker

LINKERS = (organizations.LINKER, venues.LINKER, people.LINKER, references.LINKER, versions.LINKER)
# The linker of people uses these facts. Only a build that has a home institution gathers them.
_STAFF = Linker("staff", bylines.SCHEMA, bylines.facts, lambda _: None)


def linkers(has_home: bool) -> Sequence[Linker]:
    return (*LINKERS, _STAFF) if has_home else LINKERS
