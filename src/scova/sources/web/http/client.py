"""What does this URL answer, asked politely and with retries?"""

import asyncio
import re
import ssl
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import aiohttp
from yarl import URL

from scova.pages.documents.kinds import Kind, kind_of, media_type_of
from scova.sources.authorities import tls_context
from scova.sources.headers import download_name
from scova.sources.kinds import KINDS
from scova.sources.outcomes import REDIRECTS, OversizeFile, Reason, Response, Skipped, http_date
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.sources.settings.values import reveal
from scova.sources.urls import origin_of, resolve_location
from scova.sources.web.http.backlog import Backlog
from scova.sources.web.http.body import BadBody, ResponseBody, too_large
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.http.failures import PassingFailure, explained
from scova.sources.web.http.network import Guard, Network, proxy_for
from scova.sources.web.http.pace import Pace, Politeness

if TYPE_CHECKING:
    from scova.sources.web.logins.unsafe_links import UnsafeLinks

USER_AGENT = "Scova/0.1"
BACK_OFF_SECONDS = (0.25, 1.0, 3.0)
MAX_RETRY_AFTER_SECONDS = 300
MAX_SILENCES_IN_A_ROW = 20
MIN_BYTES_A_SECOND = 32 << 10

_MAX_CONNECT_SECONDS = 10
_MAX_FAILURES_WITH_RETRIES = 10
_MAX_DRAINED_BYTES = 64 << 10  # reading an unwanted body up to this size is cheaper than a new connection
_MAX_HEADER_BYTES = 64 << 10
_PASSING = (408, 429, 500, 502, 503, 504)
_NO_HEADERS: Mapping[str, str] = {}

WantsBody = Callable[[str, str], bool]  # given the URL and the media type


def any_body(url: str, media_type: str) -> bool:
    return True


class Request(NamedTuple):
    """`url` is in the URL standard's form and has no fragment; it is sent byte for byte."""

    url: str
    wants_body: WantsBody = any_body
    headers: Mapping[str, str] = _NO_HEADERS
    cut_at_bytes: int | None = None
    # The rest is for signing in.
    cookies: Cookies | None = None  # in place of the origin's
    session: aiohttp.ClientSession | None = None  # in place of the client's
    form: bytes | None = None  # posted, and only once
    reads_any_body: bool = False  # and not only that of a success


@dataclass
class Origin:
    pace: Pace
    proxy: URL | None
    cookies: Cookies
    headers: dict[str, str] = field(default_factory=dict)
    tls: ssl.SSLContext | None = None  # in place of the client's
    given_up: Skipped | None = None


class Client:
    """One source's connections. It follows no redirect and reads no robots.txt: `Fetcher` does.

    It knows no secret either: `logins.client` adds those.
    """

    unsafe_links: "UnsafeLinks | None" = None  # only with a login

    def __init__(self, source: Source, network: Network | None = None) -> None:
        self._source, self._network = source, network or Network()
        self._cookies = Cookies()
        self._origins: dict[str, Origin] = {}
        self.backlog = Backlog()

    async def __aenter__(self) -> Self:
        source = self._source
        start_host = URL(source.location, encoded=True).raw_host if KINDS[source.kind].is_remote else None
        named = [re.sub(r":[\d*]+$", "", host).strip("[]") for host in source.hosts]
        named += [URL(url).raw_host or "" for url in (*source.sitemaps, source.login_url) if url]
        self._guard = Guard(self._network.resolver(), start_host, host_matcher(named))
        self._politeness = Politeness.shared()
        self._session = self.new_session()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()
        await self._guard.close()

    def new_session(self, *, limit: int = 0, **options: Any) -> aiohttp.ClientSession:
        """With at most `limit` connections of its own. `options` are ClientSession's."""
        tls = self._tls if self._source.ca_file else True  # a bad file is refused before any request
        return aiohttp.ClientSession(
            connector=self._network.connector(resolver=self._guard, ssl=tls, limit=limit, keepalive_timeout=5),
            headers={
                "User-Agent": self._source.user_agent or USER_AGENT,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
                "Accept-Encoding": "gzip",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_MAX_CONNECT_SECONDS),
            max_field_size=_MAX_HEADER_BYTES,
            **options,
        )

    def pace(self, origin: str) -> Pace:
        return self._origin(origin).pace

    def cookies_for(self, url: str) -> str:
        return self._origin(origin_of(url)).cookies.header(url)

    def raise_if_refused(self) -> None:
        """Raises LoginError if a password was refused somewhere, and has opened nothing."""

    async def get(
        self,
        url: str,
        wants_body: WantsBody = any_body,
        headers: Mapping[str, str] = _NO_HEADERS,
        *,
        cut_at_bytes: int | None = None,
    ) -> Response | Skipped:
        return await self.send(Request(url, wants_body, headers, cut_at_bytes))

    async def send(self, request: Request) -> Response | Skipped:
        origin = self._origin(origin_of(request.url))
        pace, tries = origin.pace, 0
        while True:
            try:
                outcome = await self._try(origin, request)
            except PassingFailure as failure:
                outcome = failure.skipped
            else:
                if isinstance(outcome, Skipped):
                    return outcome
                if outcome.status not in _PASSING:
                    pace.failures_in_a_row = pace.silences_in_a_row = 0
                    return outcome
            pace.window.failed()
            seconds = self._retry_seconds(origin, outcome, tries)
            if seconds is None or request.form is not None:
                return outcome
            await asyncio.sleep(seconds)
            tries += 1

    def _retry_seconds(self, origin: Origin, outcome: Response | Skipped, tries: int) -> float | None:
        """How long to wait before another try, or None to give up. Pauses the whole host if it asks for that."""
        pace = origin.pace
        seconds = BACK_OFF_SECONDS[min(tries, len(BACK_OFF_SECONDS) - 1)]
        is_limited = isinstance(outcome, Response) and outcome.status in (429, 503)
        asked = retry_after_seconds(outcome.headers) if isinstance(outcome, Response) and is_limited else None
        if asked is not None and asked > MAX_RETRY_AFTER_SECONDS:
            origin.given_up = Skipped(Reason.HTTP_ERROR, f"the host asked to be left alone for {asked:,.0f} seconds")
            return None
        if asked is not None or (isinstance(outcome, Response) and outcome.status == 429):
            pace.pause(max(asked or 0, seconds))
        is_silent = isinstance(outcome, Skipped) and outcome.reason in (Reason.TIMEOUT, Reason.NO_CONNECTION)
        most = 1 if is_silent else len(BACK_OFF_SECONDS) if is_limited else 2
        if tries < most and pace.failures_in_a_row < _MAX_FAILURES_WITH_RETRIES:
            return seconds
        pace.failures_in_a_row += 1
        pace.silences_in_a_row = pace.silences_in_a_row + 1 if is_silent or asked else 0
        if pace.silences_in_a_row >= MAX_SILENCES_IN_A_ROW:
            origin.given_up = Skipped(Reason.NO_CONNECTION, "not tried, since the host has stopped answering")
        return None

    async def _try(self, origin: Origin, request: Request) -> Response | Skipped:
        if origin.given_up:
            return origin.given_up
        # The clock starts only once it is this request's turn.
        await origin.pace.enter()
        try:
            return origin.given_up or await self._exchange(origin, request)
        except BadBody as problem:
            if problem.skipped.reason is Reason.CUT_SHORT:
                raise PassingFailure(Reason.CUT_SHORT, problem.skipped.detail) from None
            return problem.skipped
        except TimeoutError:
            raise PassingFailure(Reason.TIMEOUT, "the server took too long to answer") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, UnicodeError) as error:
            return explained(error, by_proxy=origin.proxy is not None)
        finally:
            origin.pace.leave()

    async def _exchange(self, origin: Origin, request: Request) -> Response:
        url, wants_body, headers, cut_at_bytes, jar, session, form, reads_any_body = request
        target, headers, jar = URL(url, encoded=True), {**origin.headers, **headers}, jar or origin.cookies
        if cookies := jar.header(url):
            headers["Cookie"] = cookies
        if not session and origin.pace.should_hang_up():
            headers["Connection"] = "close"
        body = None
        try:
            async with asyncio.timeout(self._source.timeout_seconds) as clock:
                await self._guard.check(target.raw_host or "", by_proxy=origin.proxy is not None)
                started = time.monotonic()
                async with (session or self._session).request(
                    "GET" if form is None else "POST",
                    target,
                    data=form,
                    headers=headers,
                    proxy=origin.proxy,
                    allow_redirects=False,
                    ssl=origin.tls or self._tls if url.startswith("https:") else True,
                ) as answer:
                    if (status := answer.status) not in _PASSING:
                        origin.pace.window.answered(time.monotonic() - started)
                    if "Set-Cookie" in answer.headers:
                        jar.accept(target, answer.headers.getall("Set-Cookie"))
                    name = download_name(answer.headers.get("Content-Disposition"))
                    declared, size = answer.headers.get("Content-Type"), answer.content_length or 0
                    media_type = "" if status == 304 else media_type_of(declared, url, name, size)
                    if (200 <= status < 300 or reads_any_body) and wants_body(url, media_type):
                        body = self._empty_body(answer, cut_at_bytes)
                        await self._fill(body, answer.content, clock)
                    elif not answer.content.is_eof() and 0 < size <= _MAX_DRAINED_BYTES:
                        await answer.read()
            # From here to the caller nothing yields, so it counts this body before the next is let in.
            while body and body.is_on_disk and self.backlog.is_full:
                await self.backlog.until_it_shrinks()
            location = resolve_location(url, answer.headers.get("Location")) if status in REDIRECTS else None
            return Response(url, status, answer.headers, media_type, body.whole() if body else None, location, name)
        except BadBody as problem:
            if problem.skipped.reason is Reason.TOO_LARGE and kind_of(media_type) is not Kind.PAGE:
                response = Response(url, status, answer.headers, media_type, download_name=name)
                problem.skipped = OversizeFile(Reason.TOO_LARGE, problem.skipped.detail, response)
            raise
        finally:
            if body:
                body.close()

    def _empty_body(self, answer: aiohttp.ClientResponse, cut_at_bytes: int | None) -> ResponseBody:
        max_bytes = cut_at_bytes or self._source.max_body_bytes
        if not cut_at_bytes and (answer.content_length or 0) > max_bytes:
            raise too_large(max_bytes)
        return ResponseBody(answer.headers.get("Content-Encoding", ""), max_bytes, may_cut=bool(cut_at_bytes))

    async def _fill(self, body: ResponseBody, content: aiohttp.StreamReader, clock: asyncio.Timeout) -> None:
        received, max_bytes = 0, body.max_bytes
        while not body.is_full and (data := await content.readany()):
            body.add(data)
            if (received := received + len(data)) > 2 * max_bytes + _MAX_HEADER_BYTES and not body.is_full:
                raise too_large(max_bytes)
            if not content.is_eof():
                # A large file earns more time as it arrives; a trickle does not.
                latest = asyncio.get_running_loop().time() + self._source.timeout_seconds
                clock.reschedule(min((clock.when() or 0) + len(data) / MIN_BYTES_A_SECOND, latest))

    def _origin(self, name: str) -> Origin:
        if name not in self._origins:
            self._origins[name] = self._new_origin(name)
        return self._origins[name]

    def _new_origin(self, name: str) -> Origin:
        source = self._source
        proxy = proxy_for(URL(name, encoded=True), source.proxy)
        self._guard.proxies.update([proxy.raw_host or ""] if proxy else [])
        pace = self._politeness.pace(name.partition("://")[2], source.connections, source.rate)
        return Origin(pace, proxy, self._cookies)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(self._source.ca_file)


def retry_after_seconds(headers: Mapping[str, str]) -> float | None:
    text = headers.get("Retry-After", "").strip()
    if text.isascii() and text.isdigit():
        return float(text)
    until = http_date(text)
    # The server's own clock, where it shows it, since ours may disagree.
    return None if until is None else max(0, until - (http_date(headers.get("Date")) or time.time()))


def is_own(origin: str, source: Source) -> bool:
    """The origin that the owner typed, or the same host reached more safely."""
    own = origin_of(source.location)
    return origin == own or (origin == own.replace("http://", "https://") and not URL(own).explicit_port)


def secret_headers(source: Source) -> dict[str, str]:
    """With the login as Basic."""
    headers = {name.title(): reveal(value) for name, _, value in (line.partition(": ") for line in source.headers)}
    if credentials := source.credentials():
        headers["Authorization"] = "Basic " + b64encode(":".join(credentials).encode()).decode()
    if source.cookie:
        headers["Cookie"] = reveal(source.cookie)
    return headers
