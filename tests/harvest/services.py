"""Crossref, OpenAlex, DataCite and a repository on loopback, behaving as they are documented to, faults included."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.harvest.repository import Repository

HTML = b"<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
HANG_UP = "hang up"


@dataclass
class Request:
    service: str
    path: str
    raw_query: str
    query: dict
    headers: dict
    at: float


def _crossref_values(record):
    return {
        "issn": record.get("ISSN", []),
        "orcid": [author.get("ORCID", "")[-19:] for author in record.get("author", [])],
        "funder": [funder.get("DOI") for funder in record.get("funder", [])],
        "type": [record.get("type")],
    }


def _matches(service, record, filter):
    """Commas mean AND, and a repeated filter means OR."""
    wanted = {}
    for name, _, value in (part.partition(":") for part in filter.split(",")):
        wanted.setdefault(name, []).extend(value.split("|"))
        assert len(wanted[name]) <= 100
    if service == "crossref":
        values, year = _crossref_values(record), record["issued"]["date-parts"][0][0] or 0
    else:
        places = [place.get("ror") or "" for entry in record["authorships"] for place in entry.get("institutions", [])]
        authors = [entry.get("author") or {} for entry in record["authorships"]]
        values, year = (
            {"authorships.institutions.ror": [ror[-9:] for ror in places]}
            | {
                f"authorships.author.{key}": [(author.get(key) or "").rpartition("/")[2] for author in authors]
                for key in ("id", "orcid")
            },
            int(record["publication_date"][:4]),
        )
    low, high = (
        ("from-pub-date", "until-pub-date")
        if service == "crossref"
        else ("from_publication_date", "to_publication_date")
    )
    in_years = int(wanted.pop(low, ["0000"])[0][:4]) <= year <= int(wanted.pop(high, ["9999"])[0][:4])
    return all([set(values[name]) & set(given) for name, given in wanted.items()]) and in_years  # noqa: C419  # an unknown filter must raise


class Services:
    def __init__(self):
        self.records = {"crossref": [], "openalex": [], "datacite": []}
        self.repository = Repository()
        self.aliases = {}
        self.requests = []
        self.rate = 500
        self.at_once = 1
        self.clock = time
        self.sent = 0
        """Bytes of replies."""
        self.fault = lambda request: None
        """Gives None, HANG_UP, or the status, headers and body to answer with."""
        services = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                address = urlsplit(self.path)
                _, service, path = address.path.split("/", 2)
                request = Request(
                    service,
                    unquote(path),
                    address.query,
                    dict(parse_qsl(address.query)),
                    self.headers,
                    services.clock.monotonic(),
                )
                services.requests.append(request)
                reply = services.fault(request) or services.answer(request)
                if reply == HANG_UP:
                    self.close_connection = True
                    return
                status, headers, body = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                limits = {
                    "x-rate-limit-limit": services.rate,
                    "x-rate-limit-interval": "1s",
                    "x-concurrency-limit": services.at_once,
                }
                services.sent += len(body)
                self.send_response(status)
                for name, value in {
                    **(limits if service == "crossref" else {}),
                    **headers,
                    "Content-Length": len(body),
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # tests kill their clients
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def write_project(self, folder, sources, settings="", retries=0):
        addresses = "".join(f'{name} = "{self.address}/{name}"\n' for name in self.records)
        text = f'{settings}\n[services]\nmailto = "library@example.org"\nretries = {retries}\n{addresses}'
        (folder / "bibgraph.toml").write_text(text + "".join(f"[[sources]]\n{source}\n" for source in sources))

    def asked(self, service):
        return [request for request in self.requests if request.service == service]

    def answer(self, request):
        if request.service == "oai":
            return self.repository.answer(request.query)
        if request.service == "datacite":
            recent = [earlier for earlier in self.asked("datacite") if earlier.at > request.at - 300]
            if len(recent) > (1000 if "mailto" in request.query else 500):
                return 429, {}, b"Your request has been rate limited."
        if request.path == "dois":
            wanted = request.query["ids"].split(",")
            found = [record for record in self.records["datacite"] if record["id"].lower() in wanted]
            return 200, {}, {"data": found[: int(request.query.get("page[size]", 25))], "meta": {"total": len(found)}}
        if request.path == "works":
            return self._list(request)
        doi = request.path.partition("/")[2]
        if doi in self.aliases and request.service == "crossref":
            return 301, {"Location": f"/crossref/works/{self.aliases[doi]}"}, b""
        for record in self.records[request.service]:
            if (record.get("DOI") or record["id"]).lower() == doi:
                return (
                    200,
                    {},
                    {"status": "ok", "message": record} if request.service == "crossref" else {"data": record},
                )
        return 404, {}, b"Resource not found."

    def _fitting(self, request):
        records, filter = self.records[request.service], request.query["filter"]
        if filter.startswith("doi:"):
            wanted = {part.removeprefix("doi:") for part in filter.split(",")}
            return [record for record in records if record["DOI"].lower() in wanted]
        shown = [record for record in records if not record.get("is_xpac") or request.query.get("corpus") == "all"]
        return [record for record in shown if _matches(request.service, record, filter)]

    def _list(self, request):
        is_crossref, cursor = request.service == "crossref", request.query.get("cursor", "*")
        size = int(request.query.get("rows", 20) if is_crossref else request.query.get("per_page", 25))
        try:
            found = self._fitting(request)
            start = 0 if cursor == "*" else int(cursor.removeprefix("ab+c/").removesuffix("=="))
            assert size <= (1000 if is_crossref else 100)
        except (KeyError, ValueError, AssertionError) as error:
            return 400, {}, {"status": "failed", "message": f"not valid: {error}"}
        page, following = found[start : start + size], f"ab+c/{start + size}=="
        if fields := request.query.get("select"):
            page = [{name: record[name] for name in fields.split(",") if name in record} for record in page]
        if is_crossref:
            return 200, {}, {"message": {"total-results": len(found), "next-cursor": following, "items": page}}
        return 200, {}, {"meta": {"count": len(found), "next_cursor": following if page else None}, "results": page}
