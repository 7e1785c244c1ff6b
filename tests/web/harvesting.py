"""A provider without a server and with a clock of its own, and a harvester that keeps what it is given."""

import shutil
from dataclasses import dataclass, field
from urllib.parse import parse_qs

from lxml import etree

import bibgraph
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.publication.folder import Publication
from bibgraph.system.progress import no_progress
from bibgraph.web.oai.ledger import Ledger, update_ledger
from bibgraph.web.oai.verbs import Repository
from bibgraph.web.pages.lists import moves_of
from tests.support import write_lines

BASE = "https://data.example.edu/"
START = "oai:data.example.edu:work/"
NOON = 1_800_014_400  # 2027-01-15T12:00:00Z


class Library:
    """The clock stands still unless a test moves it, so everything happens within one second."""

    def __init__(self, folder):
        self.folder, self.output, self.ledger, self.now = folder, folder / "output", folder / "ledger", NOON

    def build(self, *records, **options):
        inputs = [write_lines(self.folder / "records.jsonl", records)]
        bibgraph.build(inputs, self.output, base=BASE, **options)
        return self

    def serve(self):
        self.ledger.mkdir(exist_ok=True)
        with Publication(self.output) as publication:
            catalogue = catalogue_folder(publication, no_progress)
            update_ledger(self.ledger, catalogue, [move.page for move in moves_of(publication)], self.now)
        self.repository = Repository(Catalogue(catalogue), Ledger(self.ledger), "Pots & pans", "metadata@example.edu")
        return self

    def lose_ledger(self):
        shutil.rmtree(self.ledger)
        self.now += 60

    def ask(self, query="", **arguments):
        given = parse_qs(query, keep_blank_values=True) | {name.rstrip("_"): [v] for name, v in arguments.items() if v}
        return etree.fromstring(self.repository.reply(given, self.now))


def texts(reply, name):
    return [found.text for found in reply.iter(f"{{*}}{name}")]


def error_of(reply):
    return next((error.get("code") for error in reply.iter("{*}error")), None)


def replies(ask, verb="ListRecords", **arguments):
    """Each reply to a request for a list, by its resumption tokens."""
    reply = ask(verb=verb, **{"metadataPrefix": "oai_dc", **arguments})
    yield reply
    while token := reply.findtext(".//{*}resumptionToken"):
        yield (reply := ask(verb=verb, resumptionToken=token))


@dataclass
class Harvester:
    """It asks from the time of its last harvest's first reply, as the protocol's guidelines advise."""

    spec: str | None = None
    since: str | None = None
    held: dict = field(default_factory=dict)

    def harvest(self, ask):
        """Gives what it was told: for each work's short name, whether it is there."""
        pages = list(replies(ask, metadataPrefix="oai_openaire", set=self.spec, **{"from": self.since}))
        self.since = pages[0].findtext("{*}responseDate")
        return self.take(pages)

    def take(self, pages):
        told = {}
        for page in pages:
            assert error_of(page) in (None, "noRecordsMatch")
            for record in page.iter("{*}record"):
                name = record.findtext("{*}header/{*}identifier").partition("work/")[2].removeprefix("10.5555/")
                told[name] = record[0].get("status") != "deleted"
                assert len(record) == 1 + told[name]
                self.held.pop(name, None)
                if told[name]:
                    self.held[name] = etree.tostring(record[1])
        return told

    def is_up_to_date(self, ask):
        fresh = Harvester(self.spec)
        fresh.harvest(ask)
        return self.held == fresh.held
