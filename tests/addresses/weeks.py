"""A publication that is built again and again into one folder."""

import json

from rdflib import DCTERMS, RDF, Graph

import bibgraph
from tests.support import BASE, BG

ORCID = "0000-0002-1825-0097"
TITLE = "The thermal cracking of glazed earthenware pots"
JOURNAL = "Journal of Psychoceramics"


def article(title=TITLE, **fields):
    """A CSL record without any identifier."""
    record = {"id": title, "type": "article-journal", "title": title, "container-title": JOURNAL}
    record |= {"author": [{"given": "Josiah", "family": "Carberry"}], "issued": {"date-parts": [[2008]]}}
    return record | {name.replace("_", "-"): value for name, value in fields.items()}


OTHER = article(
    "Kites of the world", DOI="10.5555/kites", container_title="Kite Letters", author=[{"family": "Tester"}]
)


class Weeks:
    def __init__(self, place):
        self.place, self.output = place, place / "output"

    def build(self, *records, corrections=(), **options):
        path = self.place / "records.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in (OTHER, *records)))
        if corrections:
            options["corrections"] = self.place / "corrections.csv"
            options["corrections"].write_text("action,work,field,author,value\n" + "\n".join(corrections) + "\n")
        return bibgraph.build([path], self.output, jobs=1, **options)

    def moved(self):
        """The successor of each former address, or None if it is withdrawn."""
        graph = Graph().parse(self.output / "moved.ttl")
        found = {str(old): graph.value(old, DCTERMS.isReplacedBy) for old in graph.subjects(RDF.type, BG.FormerAddress)}
        return {old: new and str(new) for old, new in found.items()}

    def works(self):
        graph = Graph().parse(self.output / "works.ttl")
        return sorted(set(map(str, graph.subjects(RDF.type, BG.Publication))) - {"https://doi.org/10.5555/kites"})

    def venue(self):
        graph = Graph().parse(self.output / "works.ttl")
        return next(str(venue) for work, venue in graph.subject_objects(BG.venue) if str(work) in self.works())


def page(iri):
    return iri.removeprefix(BASE).partition("#")[0]
