"""One service, asked politely: at the rate and concurrency that it allows, backing off on faults."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import httpx
import msgspec

from bibgraph.config.project import Services
from bibgraph.errors import BibgraphError, InputError, shortened
from bibgraph.limits import MEGABYTE
from bibgraph.model.text import clean_text

_MOST_AT_ONCE = 8
_MARGIN = 1.05  # requests do not arrive as evenly as they leave


class Pace:
    """When the next request to a service may start. Any number of threads can ask."""

    def __init__(self, first_gap: float) -> None:
        self.at_once = 1
        self._first_gap = first_gap
        self._gaps: dict[bool, float] = {}  # Crossref has one rate for lists, and another for single records
        self._under_way = 0
        self._last = self._paused_until = float("-inf")
        self._changed = threading.Condition()
        self._queue = threading.Lock()

    @contextmanager
    def turn(self, is_list: bool) -> Iterator[None]:
        with self._queue:
            with self._changed:
                self._changed.wait_for(lambda: self._under_way < self.at_once)
            while (wait := self._next_start(is_list) - time.monotonic()) > 0:
                time.sleep(wait)
            with self._changed:
                self._under_way += 1
                self._last = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                if self.at_once == 1:
                    self._last = time.monotonic()
                self._changed.notify()

    def _next_start(self, is_list: bool) -> float:
        return max(self._paused_until, self._last + self._gaps.get(is_list, self._first_gap) * _MARGIN)

    def allow(self, is_list: bool, gap: float | None, at_once: float | None) -> None:
        """What a reply's headers grant."""
        with self._changed:
            if gap:
                self._gaps[is_list] = gap
            if at_once:
                self.at_once = min(max(int(at_once), 1), _MOST_AT_ONCE)

    def pause(self, seconds: float) -> None:
        """A fault holds up every thread, and not only the one that met it."""
        with self._changed:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)


# The environment variable that holds each service's key, and the header that carries it. Never the address:
# that ends up in logs.
_KEYS = {
    "crossref": ("CROSSREF_PLUS_API_TOKEN", "Crossref-Plus-API-Token"),
    "openalex": ("OPENALEX_API_KEY", "Authorization"),
}
_NAMES = {"crossref": "Crossref", "openalex": "OpenAlex", "datacite": "DataCite", "zenodo": "Zenodo"}
# DataCite allows 500 requests in this many seconds, or 1,000 with an e-mail address. Its replies do not say so.
_DATACITE_WINDOW = 300
# Seconds between requests until a reply states the rate: Crossref's lowest, and within the others'.
_FIRST_GAPS = {"crossref": 1.0, "openalex": 0.02, "datacite": _DATACITE_WINDOW / 500, "zenodo": 0.2, "oai": 0.05}
# The protocol sends its errors with 200, but Zenodo and others use these.
_OAI_ERROR_STATUSES = (400, 404, 422)
_LONGEST_WAIT = 600
_LARGEST_REPLY = 512 * MEGABYTE
# Loading them takes longer than a small harvest.
_certificates = cache(httpx.create_ssl_context)

T = TypeVar("T")
Item = TypeVar("Item")


class ServiceError(BibgraphError):
    """A service cannot give what is needed now."""


class Refused(ServiceError):
    """A service rejects the request itself, so asking again will not help."""


class _TemporaryFault(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Client:
    def __init__(self, service: str, settings: Services, repository: str | None = None) -> None:
        """`repository` is the address for the service "oai"."""
        self._is_repository = bool(repository)
        self.name = httpx.URL(repository).host if repository else _NAMES[service]
        self._address = repository or getattr(settings, service).rstrip("/")
        if not re.fullmatch(r"https?://[!-~]+", self._address):
            raise InputError(f"[services] {service} must be an http or https address")
        self._retries = settings.retries
        self._always = {"mailto": settings.mailto} if settings.mailto and service in ("crossref", "datacite") else {}
        variable, header = _KEYS.get(service, ("", ""))
        self._key = os.environ.get(variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{variable} has characters that no key has; set it again")
        self._variable = variable
        headers = {
            "User-Agent": f"bibgraph/{version('bibgraph')}",
            **({header: f"Bearer {self._key}"} if self._key else {}),
        }
        self._http = httpx.Client(headers=headers, timeout=httpx.Timeout(120, connect=20), verify=_certificates())
        self._pace = Pace(
            _DATACITE_WINDOW / 1000 if service == "datacite" and settings.mailto else _FIRST_GAPS[service]
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, parameters: Mapping[str, str | int] | None = None) -> dict[str, Any] | None:
        """A JSON object, or None for 404."""
        url = httpx.URL(self._address + path, params={**(parameters or {}), **self._always})
        return self._with_retries(lambda: self._json(url, is_list=path == "/works"))

    def document(self, parameters: Mapping[str, str], read: Callable[[bytes], T | None]) -> T:
        """A repository's reply. It is asked for again if `read` gives None or raises InputError."""
        url = httpx.URL(self._address).copy_merge_params(parameters)

        def ask() -> T:
            if (content := self._attempt(url, True, lambda _: None)) is None:
                raise Refused(f"{self.name} answered 404; check the address")
            try:
                found = read(content)
            except InputError as error:
                raise _TemporaryFault(f"sent a damaged reply: {str(error).partition(';')[0]}") from None
            if found is None:
                raise _TemporaryFault(f"answered with something that is not OAI-PMH: {self._excerpt(content)}")
            return found

        return self._with_retries(ask)

    def each(self, ask: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """The answers in order, asked for with as many requests at once as the service grants."""
        if self._pace.at_once == 1 or len(items) < 2:
            return [ask(item) for item in items]
        # Unlike concurrent.futures, this pool does not keep Ctrl-C waiting for its threads.
        with ThreadPool(self._pace.at_once) as pool:
            return list(pool.imap(ask, items))

    def download(self, address: str, arrived: Callable[[int], None]) -> bytes | None:
        """A file below the service's address, or None for 404. `arrived` is told how many bytes have come."""
        if not address.startswith(self._address + "/"):
            raise ServiceError(f"{self.name} gives a file that is not below {self._address}: {shortened(address)}")
        return self._with_retries(lambda: self._attempt(httpx.URL(address), False, arrived))

    def _with_retries(self, ask: Callable[[], T]) -> T:
        for attempt in range(self._retries + 1):
            try:
                return ask()
            except _TemporaryFault as fault:
                cause = str(fault)
                if fault.wait > _LONGEST_WAIT:
                    raise ServiceError(f"{self.name} {cause}, and asks for a wait of {_duration(fault.wait)}") from None
                if attempt < self._retries:
                    self._pace.pause(max(fault.wait, min(2**attempt, 60)))
        raise ServiceError(f"{self.name} {cause} (tries: {self._retries + 1})")

    def _json(self, url: httpx.URL, is_list: bool) -> dict[str, Any] | None:
        content = self._attempt(url, is_list, lambda _: None)
        if content is None:
            return None
        try:
            return msgspec.json.decode(content, type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise _TemporaryFault(f"answered with something that is not JSON: {self._excerpt(content)}") from None

    def _attempt(self, url: httpx.URL, is_list: bool, arrived: Callable[[int], None]) -> bytes | None:
        reply, content = self._fetch(url, is_list, arrived)
        # An aliased DOI redirects. The key is only for this service, so no other host is followed.
        for _ in range(5):
            target = reply.next_request.url if reply.next_request else None
            if not target or (target.scheme, target.netloc) != (url.scheme, url.netloc):
                break
            reply, content = self._fetch(target, is_list, arrived)
        status = reply.status_code
        if self._is_repository and status in _OAI_ERROR_STATUSES and b"OAI-PMH" in content and b"error" in content:
            return content
        if self._is_repository and reply.next_request:
            moved = shortened(str(reply.next_request.url.copy_with(query=None)))
            raise ServiceError(f"{self.name} leads on to {moved}; if the repository is there, give that as oai")
        if status == httpx.codes.NOT_FOUND:
            return None
        if status == httpx.codes.OK:
            return content
        cause = f"answered {status}: {self._excerpt(content)}"
        if status == httpx.codes.TOO_MANY_REQUESTS and self.name == "OpenAlex" and _is_over_budget(reply, content):
            reset = _number(reply.headers.get("x-ratelimit-reset"))
            when = f"in {_duration(reset)}" if reset else "at midnight UTC"
            more = "" if self._key else f"; a free key in {self._variable} has a larger one"
            raise ServiceError(f"today's OpenAlex budget is spent, and is renewed {when}{more}")
        if status in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.REQUEST_TIMEOUT) or reply.is_server_error:
            is_spent = status == httpx.codes.TOO_MANY_REQUESTS and self.name == "DataCite"
            raise _TemporaryFault(
                cause, _retry_after(reply.headers.get("retry-after", "")) or is_spent * _DATACITE_WINDOW
            )
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN) or reply.is_redirect:
            advice = (
                "check its address in [services]" if reply.is_redirect else f"check {self._variable or 'the address'}"
            )
            raise ServiceError(f"{self.name} {cause}; {advice}")
        raise Refused(f"{self.name} {cause}")

    def _fetch(self, url: httpx.URL, is_list: bool, arrived: Callable[[int], None]) -> tuple[httpx.Response, bytes]:
        content = bytearray()
        try:
            with self._pace.turn(is_list), self._http.stream("GET", url) as reply:
                self._obey(reply.headers, is_list)
                for chunk in reply.iter_bytes():
                    content += chunk
                    arrived(len(content))
                    if len(content) > _LARGEST_REPLY:
                        raise ServiceError(
                            f"{self.name} sent more than the limit of {_LARGEST_REPLY // MEGABYTE} MB in one reply"
                        )
        except httpx.HTTPError as error:
            raise _TemporaryFault(f"cannot be reached: {self._excerpt(str(error).encode())}") from None
        return reply, bytes(content)

    def _obey(self, headers: httpx.Headers, is_list: bool) -> None:
        limit = _number(headers.get("x-rate-limit-limit"))
        interval = _number(headers.get("x-rate-limit-interval", "").removesuffix("s")) or 1
        gap = min(interval / limit, _LONGEST_WAIT) if limit else None
        self._pace.allow(is_list, gap, _number(headers.get("x-concurrency-limit")))

    def _excerpt(self, content: bytes) -> str:
        """The start of an error's text. It may be an HTML page, and may repeat the key."""
        text = content[:20_000].decode(errors="replace")
        text = text.replace(self._key, "[key]") if self._key else text
        return shortened(clean_text(re.sub(r"<[^<>]*>", " ", text)) or "nothing more", 160)


def _is_over_budget(reply: httpx.Response, content: bytes) -> bool:
    """OpenAlex's 429 for too many requests in one second also says that none remain, but it asks for a short wait."""
    if b"per second" in content or 0 < _retry_after(reply.headers.get("retry-after", "")) <= _LONGEST_WAIT:
        return False
    return _number(reply.headers.get("x-ratelimit-remaining")) == 0


def _number(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", text) else None


def _retry_after(text: str) -> float:
    try:
        return _number(text) or parsedate_to_datetime(text).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds >= 5400 else f"{max(round(seconds / 60), 1)} minutes"
