"""A work in the forms that `export` writes, by the media types that doi.org uses for them."""

import msgspec

from bibgraph.bibliography.formats import bibtex, citation, csl, ris
from bibgraph.bibliography.item import item_of
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import built_in_tables
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.page import CitationFile

FORMATTED = "text/x-bibliography"
BIBTEX = "application/x-bibtex"
RIS = "application/x-research-info-systems"
CSL_JSON = "application/vnd.citationstyles.csl+json"


def citations_of(published: PublishedWork, catalogue: Catalogue) -> dict[str, CitationFile]:
    item = item_of(published, catalogue, built_in_tables())
    address = published.iri if published.work.doi else catalogue.base + published.page
    return {
        FORMATTED: CitationFile("Citation", f"{item.key}.txt", f"{citation(item)} {address}\n"),
        BIBTEX: CitationFile("BibTeX", f"{item.key}.bib", bibtex(item)),
        RIS: CitationFile("RIS", f"{item.key}.ris", ris(item)),
        CSL_JSON: CitationFile("CSL-JSON", f"{item.key}.json", msgspec.json.encode(csl(item)).decode() + "\n"),
    }
