"""Quick looks at a block's text, where reading it into nodes would take too long."""

import re

from bibgraph.rdf.iris import ORCID
from bibgraph.rdf.turtle import WRITTEN_IRI

_ORCID = re.compile(b"<(%s[0-9X-]{19})>" % re.escape(ORCID.encode()))


def refer_alike(one: bytes, other: bytes) -> bool:
    """Whether two blocks of one page hold the same IRIs."""
    return _iris_in(one) == _iris_in(other)


def _iris_in(block: bytes) -> set[bytes]:
    """Those below the block's own @prefix line."""
    return set(WRITTEN_IRI.findall(block.partition(b"#> .\n")[2]))


def orcids_in(block: bytes) -> list[str]:
    """The ORCIDs in a block, as IRIs."""
    return [found.decode() for found in _ORCID.findall(block)]
