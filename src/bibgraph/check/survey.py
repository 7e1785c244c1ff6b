"""Which piece of a batch describes each node, so that a finding can name its work and line."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from bibgraph.check.findings import Finding
from bibgraph.check.pieces import Piece
from bibgraph.check.shapes import Shapes
from bibgraph.model.problem import Place

_Home = tuple[Place, str, str]  # the last three fields of a PlacedFinding


class PlacedFinding(NamedTuple):
    """A finding, and the work or shared node that it counts against."""

    finding: Finding
    place: Place
    owner: str  # an IRI in brackets
    page: str  # empty unless the owner is a work


class Survey:
    """Notes where the nodes of a batch are, so that each piece is parsed only once."""

    def __init__(self, header: bytes, shapes: Shapes, findings: Iterable[Finding]) -> None:
        self._header = header
        self._foci = {finding.focus for finding in findings}
        self.followed = {NamedNode(name) for reach in shapes.reach.values() for name in reach.followed}
        # Only these shapes can target a node that is described nowhere.
        self._targets_values = any(reach.anywhere for reach in shapes.reach.values())
        self._homes: dict[str, _Home] = {}
        self._users: defaultdict[str, dict[_Home, None]] = defaultdict(dict)
        self.subjects: set[str] = set()  # noted only if a house rule follows a property
        self.elsewhere: set[tuple[str, str]] = set()
        """Property and value, where a house rule needs the value's own triples and the piece lacks them."""

    def read(self, piece: Piece) -> list[Quad]:
        quads = list(parse(self._header + piece.text, RdfFormat.TURTLE))
        subjects = set(map(str, {quad.subject for quad in quads})) if self._foci or self.followed else set()
        self.subjects |= subjects if self.followed else set()
        for subject in self._foci & subjects:
            self._homes.setdefault(subject, (piece.place, str(quads[0].subject) if piece.page else subject, piece.page))
        if self.followed:
            values = ((quad.predicate.value, str(quad.object)) for quad in quads if quad.predicate in self.followed)
            self.elsewhere.update((name, value) for name, value in values if value[0] == "<" and value not in subjects)
        if self._targets_values:
            for value in self._foci.intersection(str(quad.object) for quad in quads):
                self._users[value][piece.place, str(quads[0].subject), piece.page] = None
        return quads

    def placed(self, finding: Finding, shared: set[str]) -> list[PlacedFinding]:
        """A finding counts against the piece that describes its node, or else each piece that has it as a value."""
        if finding.focus in self._homes:
            return [PlacedFinding(finding, *self._homes[finding.focus])]
        if finding.focus in shared:  # it is reported with its own batch
            return []
        return [
            PlacedFinding(finding, *home) for home in self._users[finding.focus] or [(Place(""), finding.focus, "")]
        ]
