"""The requests of OAI-PMH, and what its errors mean."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import NamedTuple

from bibgraph.errors import shortened
from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.oai.replies import ListedRecord, Reply, reply_of
from bibgraph.model import dates
from bibgraph.sources.formats.xml.tree import texts_of


class Identity(NamedTuple):
    today: date
    has_seconds: bool


def identify(client: Client) -> Identity:
    reply = _ask(client, {"verb": "Identify"})
    ours = datetime.now(UTC).date()
    theirs = dates.timestamp(reply.text("responseDate"))
    return Identity(
        min(ours, date.fromisoformat(theirs[:10])) if theirs else ours,
        "hh" in reply.text("granularity").lower(),
    )


def first_page(client: Client, verb: str, selection: Mapping[str, str], since: str | None, has_seconds: bool) -> Reply:
    """`since` is a day. Every repository must accept one, but some insist on seconds, and some misstate which."""
    arguments = {"verb": verb, **selection}
    if not since:
        return _ask(client, arguments, "noRecordsMatch")
    stated, other = (f"{since}T00:00:00Z", since) if has_seconds else (since, f"{since}T00:00:00Z")
    reply = _ask(client, {**arguments, "from": stated}, "noRecordsMatch", "badArgument")
    return _ask(client, {**arguments, "from": other}, "noRecordsMatch") if "badArgument" in reply.errors else reply


def next_page(client: Client, verb: str, token: str) -> Reply:
    """A token must be the only argument."""
    return _ask(client, {"verb": verb, "resumptionToken": token}, "noRecordsMatch")


def get_record(client: Client, identifier: str, prefix: str) -> ListedRecord | None:
    """None if the repository does not have it, or not in this format."""
    arguments = {"verb": "GetRecord", "identifier": identifier, "metadataPrefix": prefix}
    reply = _ask(client, arguments, "idDoesNotExist", "cannotDisseminateFormat")
    if not reply.items and not reply.errors:
        raise ServiceError(f"{client.name} answered GetRecord for {shortened(identifier)} with no record and no error")
    return next(iter(reply.items), None)


def _ask(client: Client, arguments: Mapping[str, str], *expected: str) -> Reply:
    reply = client.document(arguments, reply_of)
    for code, words in reply.errors.items():
        if code not in expected:
            said = shortened(f"{code} ({words})" if words else code)
            raise Refused(f"{client.name} answered {arguments['verb']} with {said}{_advice(client, code, arguments)}")
    if not reply.errors and reply.envelope.find(arguments["verb"]) is None:
        raise ServiceError(f"{client.name} answered {arguments['verb']} with something else; check the address")
    return reply


def _advice(client: Client, code: str, arguments: Mapping[str, str]) -> str:
    if code == "noSetHierarchy":
        return "; it has no sets, so leave the set out"
    if code == "cannotDisseminateFormat" and "metadataPrefix" in arguments:
        offered = texts_of(client.document({"verb": "ListMetadataFormats"}, reply_of).envelope, ".//metadataPrefix")
        return f"; its metadata prefixes are {shortened(', '.join(sorted(offered)) or 'not listed', 400)}"
    return ""
