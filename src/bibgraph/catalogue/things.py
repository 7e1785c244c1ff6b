"""Shared nodes in SQLite, each with all that the data files say of it."""

import sqlite3

import msgspec

from bibgraph.rdf.read_nodes import Thing

TABLE = "CREATE TABLE thing (iri TEXT PRIMARY KEY, page TEXT, encoded BLOB) WITHOUT ROWID;"

decode = msgspec.msgpack.Decoder(Thing).decode


def add(database: sqlite3.Connection, thing: Thing) -> None:
    if (known := find(database, thing.iri)).page:
        thing = known.with_more(thing)
    database.execute("REPLACE INTO thing VALUES (?, ?, ?)", (thing.iri, thing.page, msgspec.msgpack.encode(thing)))


def find(database: sqlite3.Connection, iri: str) -> Thing:
    found = database.execute("SELECT encoded FROM thing WHERE iri = ?", (iri,)).fetchone()
    return decode(found[0]) if found else Thing(iri)
