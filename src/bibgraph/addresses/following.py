"""Leading a correction from an IRI that a work once had to the work."""

import sqlite3
from functools import cached_property

from bibgraph.addresses.past import Past
from bibgraph.addresses.works import Candidates
from bibgraph.corrections.placing import GroupedRecords
from bibgraph.model.identity import detailed_key, identity_of, short_name
from bibgraph.rdf import iris


class Follower:
    """It runs before anything is written, so it also finds a move that this very build makes."""

    def __init__(self, past: Past, collection: GroupedRecords, database: sqlite3.Connection) -> None:
        self._past, self._collection, self._database = past, collection, database

    def find(self, identity: str) -> str | None:
        """As GroupedRecords.find, and also by an identity that a work no longer has."""
        if found := self._collection.find(identity):
            return found
        last = self._last_known(identity)
        if found := self._collection.find(last) or self._by_likeness(last):
            if (address := iris.work_iri(last, "")) != iris.work_iri(found, ""):
                self._past.followed[address] = iris.work_iri(found, "")
            notice = f"a correction names {short_name(identity)}, and follows that work to {short_name(found)}"
            self._past.notices += [notice] if notice not in self._past.notices else []
        return found

    def _last_known(self, identity: str) -> str:
        """The first of its successors that is in the collection, else the last."""
        move = self._past.find(address := iris.work_iri(identity, ""))
        later = [*self._past.earlier_successors(address), move.successor or move.last_known] if move else []
        identities = [found for after in later if after and (found := iris.identity_at(after, ""))]
        return next(filter(self._collection.find, identities), identities[-1] if identities else identity)

    def _by_likeness(self, identity: str) -> str | None:
        if not (old := self._past.reader) or not (had := old.work(iris.work_page(identity))):
            return None
        successors = self._candidates.successors(had, lambda name: not old.has(iris.work_iri(name, "")))
        found = set(map(self._collection.find, successors))
        return found.pop() if len(found) == 1 else None

    @cached_property
    def _candidates(self) -> Candidates:
        candidates = Candidates(self._database)
        for record in self._collection.records():
            name = identity_of(record)
            if name.startswith("key:") and not self._collection.find(name):
                name = detailed_key(record)
            candidates.add(name, record, [name])
        return candidates
