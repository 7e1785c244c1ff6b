"""/oai on the server: keeping the ledger in step with the publication, and answering only while it is.

No harvest is answered from a version that has been replaced on disk, and a change gets its datestamp only after that
replacement. So each change is later than every reply that lacked it.
"""

import asyncio
import re
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from starlette.responses import Response

from bibgraph.catalogue.lookup import DamagedCatalogue
from bibgraph.errors import BibgraphError, InputError, shortened
from bibgraph.publication.cache import kept
from bibgraph.system.processes import Worker
from bibgraph.system.switch import locked
from bibgraph.web.oai.ledger import Ledger, ledger_folder, update_ledger
from bibgraph.web.oai.verbs import PATH, Repository
from bibgraph.web.server.exchange import Exchange
from bibgraph.web.server.negotiation import Refusal, decoded_form
from bibgraph.web.server.version import ServedVersion, VersionWatcher

PATHS = (PATH, PATH + "/")

# The protocol demands an address. No mail reaches the reserved domain .invalid.
_NO_ADMIN = "not-set@example.invalid"
_EMAIL = re.compile(r"[^\s@<>:,;]+@(?:[\w-]+\.)+[\w-]+")
_NOT_READY = "the records are being compared with the last ones that were served; try again shortly"
_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 30


def check_admin_email(address: str | None) -> None:
    if address is not None and not _EMAIL.fullmatch(address):
        raise InputError(f"admin-email: {shortened(address)} is not an address such as metadata@example.edu")


class Provider:
    """It does nothing until the first request comes, unless an administrator's address shows that one will."""

    def __init__(
        self, watch: VersionWatcher, folder: Path, admin_email: str | None, tell: Callable[[str], None]
    ) -> None:
        self._watch, self._folder, self._tell = watch, ledger_folder(folder), tell
        self._admin_email = admin_email or _NO_ADMIN
        self._ready: tuple[ServedVersion, Repository] | None = None
        self._stopped = threading.Event()
        self._follower = threading.Thread(target=self._follow, daemon=True)
        if admin_email:
            self._follower.start()

    def close(self) -> None:
        self._stopped.set()

    async def respond(self, exchange: Exchange, body: bytes) -> Response:
        given = _arguments(exchange, body)
        if not self._follower.ident:
            self._follower.start()
        patience = time.monotonic() + exchange.limits.waiting_seconds
        while time.monotonic() < patience:
            now, ready = int(time.time()), self._ready
            if ready and self._watch.is_current(ready[0]):
                try:
                    return exchange.reply(await asyncio.to_thread(ready[1].reply, given, now), "text/xml")
                except sqlite3.DatabaseError:
                    self._ready = None  # the next update finds the ledger damaged, and begins it anew
            await asyncio.sleep(_LOOK_SECONDS)
        raise Refusal(503, _NOT_READY)

    def _follow(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            version, pause = self._watch.version, 4 * _LOOK_SECONDS
            if self._ready and self._ready[0] is version:
                continue
            try:
                self._ready = version, self._repository(version)
            except DamagedCatalogue:
                self._watch.mend(version, version.catalogue.folder)
                pause = 2
            except Exception as error:  # this thread must outlive any fault
                cause = error if isinstance(error, BibgraphError | OSError | sqlite3.Error) else repr(error)
                self._tell(f"Error: {self._folder}: {cause}. Requests to /oai get 503 until that is mended.")
                pause = _RETRY_SECONDS

    def _repository(self, version: ServedVersion) -> Repository:
        catalogue = version.catalogue
        former_pages = list(version.new_pages)
        self._folder.mkdir(parents=True, exist_ok=True)
        with locked(self._folder, patience=float("inf")), kept(catalogue.folder):
            with closing(Worker()) as worker:
                worker.call(partial(update_ledger, self._folder, catalogue.folder, former_pages, int(time.time())))
            ledger = Ledger(self._folder)
        # The newest datestamp is up to two seconds ahead, and a harvester should not meet one from the future.
        time.sleep(min(max(ledger.latest - time.time(), 0), 2))
        return Repository(catalogue, ledger, version.edition.title, self._admin_email)


def _arguments(exchange: Exchange, body: bytes) -> dict[str, list[str]] | None:
    """Of the address and of a posted form. None if they are not UTF-8 text."""
    try:
        return decoded_form(exchange.request.scope["query_string"] + b"&" + body)
    except Refusal:
        return None
