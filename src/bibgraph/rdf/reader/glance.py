"""What a block shows without being read into nodes, which takes much longer."""

import re

from bibgraph.rdf.iris import ORCID

_IRI = re.compile(rb"<[^<>\s]*>")
_ORCID = re.compile(b"<(%s[0-9X-]{19})>" % re.escape(ORCID.encode()))


def refer_alike(one: bytes, other: bytes) -> bool:
    """Whether two blocks of one page hold the same IRIs."""
    return set(_IRI.findall(one.partition(b"#> .\n")[2])) == set(_IRI.findall(other.partition(b"#> .\n")[2]))


def orcids_in(block: bytes) -> list[str]:
    """As IRIs."""
    return [found.decode() for found in _ORCID.findall(block)]
