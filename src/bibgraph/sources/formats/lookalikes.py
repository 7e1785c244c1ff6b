"""JSON that resembles CSL or Crossref, but would lose its authors or date if it were read as either."""

import re
from typing import Any

from bibgraph.sources.flat.record import label_key

# Names for authors, dates and venues in EPrints, Zotero's API, BibTeX parsers and sheets, but never in CSL.
_FOREIGN = re.compile(
    r"creators?|authors|author(?:full)?names?|date|datepublished|year|pub(?:lication)?(?:year|date)"
    r"|journal(?:title|name)?|publication(?:title)?|sourcetitle|idnumber|itemtype|entrytype"
)


def has_foreign_fields(record: dict[str, Any]) -> bool:
    return any(_FOREIGN.fullmatch(label_key(name)) for name in record)
