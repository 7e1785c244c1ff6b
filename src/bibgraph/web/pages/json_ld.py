"""A page's JSON-LD, made line by line from the Turtle that the build wrote.

A parser and rdf/export.py give the same triples, but take much longer. This relies on the layout of rdf/turtle.py, in
which each property has a line of its own. Most such lines recur on many pages.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import msgspec

from bibgraph.rdf.namespaces import XSD
from bibgraph.rdf.read_nodes import value_of
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_TRIPLE

_NEXT_PROPERTY = " ;" + NEXT_TRIPLE
# JSON has these values itself. A longer number could lose digits there.
_NATIVE = re.compile("true|false|0|[1-9][0-9]{0,8}")


def json_ld_of(
    nodes: str, base: str, prefixes: Mapping[str, str], used: Mapping[str, str], work_page: str | None
) -> bytes:
    """`nodes` is Turtle without comments or directives, and `used` are those of the prefixes that occur in it.

    On a work's page, ids stay as short as in Turtle: its parts have the prefix w:, and other nodes are relative.
    """
    graph, context = _converter("" if work_page else base, tuple(prefixes.items())).graph(nodes), dict(used)
    if work_page:
        # The work and its page keep their whole IRIs. A quotation mark in a value is escaped, so only an id fits here.
        address = base + work_page
        graph = graph.replace('"@id":"w:id"', f'"@id":"{address}#id"')
        graph = graph.replace(f'"@id":"{work_page}"', f'"@id":"{address}"')
        context = {"@base": base, "w": f"{address}#", **used}
    if '"@type":"xsd:' in graph:  # Turtle needs no prefix for the type of a number
        context.setdefault("xsd", XSD)
    return f'{{"@context": {_json(context)},\n"@graph": [{graph}\n]}}\n'.encode()


class _Converter:
    def __init__(self, base: str, prefixes: tuple[tuple[str, str], ...]) -> None:
        """`base` is put before a relative IRI."""
        self._base, self._prefixes = base, dict(prefixes)
        self._member = lru_cache(maxsize=8192)(self._new_member)

    def graph(self, nodes: str) -> str:
        """Each node gets a line of its own."""
        written = []
        parted = (node.split(None, 1) for node in nodes.split(" .\n") if node.strip())
        for subject, same in groupby(parted, itemgetter(0)):
            members, lists = {'"@id"': self._name(subject)}, set()
            lines = _NEXT_PROPERTY.join(map(itemgetter(1), same)).split(_NEXT_PROPERTY)
            for key, values, are_several in map(self._member, lines):
                if are_several or key in members:
                    lists.add(key)
                members[key] = f"{members[key]},{values}" if key in members else values
            for key in lists:
                members[key] = f"[{members[key]}]"
            written.append(f"\n{{{','.join(map(':'.join, members.items()))}}}")
        return ",".join(written)

    def _new_member(self, line: str) -> tuple[str, str, bool]:
        """As JSON: a line's property, its values with commas between them, and whether they are several."""
        name, _, objects = line.partition(" ")
        if name == "a":
            return '"@type"', ",".join(map(self._name, objects.split(", "))), ", " in objects
        return self._name(name), ",".join(map(self._value, objects.split(NEXT_OBJECT))), NEXT_OBJECT in objects

    def _name(self, term: str) -> str:
        """JSON-LD takes a prefixed name as it is. No IRI has a character that JSON must escape."""
        if term[0] != "<":
            return f'"{term}"'
        return f'"{"" if ":" in term else self._base}{term[1:-1]}"'

    def _value(self, term: str) -> str:
        if term[0] == '"':
            text, _, suffix = term.rpartition('"')
            text = _json(value_of(term)) if "\\" in text else text + '"'
            return f'{{"@value":{text},"@type":"{suffix.removeprefix("^^")}"}}' if suffix else text
        prefix, is_prefixed, local = term.partition(":")
        if is_prefixed and prefix in self._prefixes:
            return f'{{"@id":"{self._prefixes[prefix]}{local}"}}'
        if is_prefixed or term[0] == "<":
            return f'{{"@id":{self._name(term)}}}'
        if _NATIVE.fullmatch(term):
            return term
        return f'{{"@value":"{term}","@type":"xsd:{"decimal" if "." in term else "integer"}"}}'


_converter = lru_cache(maxsize=4)(_Converter)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
