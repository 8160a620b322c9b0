"""What does this URL answer, asked politely, with retries, and with secrets only for their own origin?"""

import asyncio
import re
import ssl
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import aiohttp
from yarl import URL

from scova.pages.documents.kinds import media_type_of
from scova.sources.authorities import tls_context
from scova.sources.headers import download_name
from scova.sources.kinds import KINDS
from scova.sources.outcomes import REDIRECTS, Reason, Response, Skipped, http_date
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.sources.settings.values import reveal
from scova.sources.urls import origin_of, resolve_location
from scova.sources.web.http.backlog import Backlog
from scova.sources.web.http.body import BadBody, ResponseBody, too_large
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.http.network import Guard, Network, PrivateAddress, proxy_for
from scova.sources.web.http.pace import Pace, Politeness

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


@dataclass
class _Origin:
    pace: Pace
    proxy: URL | None
    headers: dict[str, str]
    cookies: Cookies
    given_up: Skipped | None = None


class _Passing(Exception):
    """A failure that another try may cure."""

    def __init__(self, reason: Reason, detail: str) -> None:
        self.skipped = Skipped(reason, detail)


class Client:
    """One source's connections. It follows no redirect and reads no robots.txt: `Fetcher` does."""

    def __init__(self, source: Source, network: Network | None = None) -> None:
        self._source, self._network = source, network or Network()
        self._secrets = secret_headers(source)
        self._cookies = Cookies()
        # What a site sets in answer to a login is as secret as that login, whatever Domain it is given.
        self._own_cookies = Cookies(self._secrets.pop("Cookie", "")) if source.has_login else self._cookies
        self._origins: dict[str, _Origin] = {}
        self.backlog = Backlog()

    async def __aenter__(self) -> Self:
        source = self._source
        start_host = URL(source.location, encoded=True).raw_host if KINDS[source.kind].is_remote else None
        named = [re.sub(r":[\d*]+$", "", host).strip("[]") for host in source.hosts]
        named += [URL(url).raw_host or "" for url in source.sitemaps]
        self._guard = Guard(self._network.resolver(), start_host, host_matcher(named))
        self._politeness = Politeness.shared()
        tls = self._tls if source.ca_file else True  # a bad file is refused before any request
        connector = self._network.connector(resolver=self._guard, ssl=tls, limit=0, keepalive_timeout=5)
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={
                "User-Agent": source.user_agent or USER_AGENT,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
                "Accept-Encoding": "gzip",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_MAX_CONNECT_SECONDS),
            max_field_size=_MAX_HEADER_BYTES,
        )
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()
        await self._guard.close()

    def pace(self, origin: str) -> Pace:
        return self._origin(origin).pace

    def cookies_for(self, url: str) -> str:
        return self._origin(origin_of(url)).cookies.header(url)

    async def get(
        self,
        url: str,
        wants_body: WantsBody = any_body,
        headers: Mapping[str, str] = _NO_HEADERS,
        *,
        cut_at_bytes: int | None = None,
    ) -> Response | Skipped:
        """`url` is in the URL standard's form and has no fragment; it is sent byte for byte."""
        origin = self._origin(origin_of(url))
        pace, tries = origin.pace, 0
        while True:
            try:
                outcome = await self._try(origin, url, wants_body, headers, cut_at_bytes)
            except _Passing as failure:
                outcome = failure.skipped
            else:
                if isinstance(outcome, Skipped):
                    return outcome
                if outcome.status not in _PASSING:
                    pace.failures_in_a_row = pace.silences_in_a_row = 0
                    return outcome
            pace.window.failed()
            seconds = self._retry_seconds(origin, outcome, tries)
            if seconds is None:
                return outcome
            await asyncio.sleep(seconds)
            tries += 1

    def _retry_seconds(self, origin: _Origin, outcome: Response | Skipped, tries: int) -> float | None:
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

    async def _try(
        self, origin: _Origin, url: str, wants_body: WantsBody, headers: Mapping[str, str], cut_at_bytes: int | None
    ) -> Response | Skipped:
        if origin.given_up:
            return origin.given_up
        # The clock starts only once it is this request's turn.
        await origin.pace.enter()
        try:
            return origin.given_up or await self._exchange(origin, url, wants_body, headers, cut_at_bytes)
        except BadBody as problem:
            if problem.skipped.reason is Reason.CUT_SHORT:
                raise _Passing(Reason.CUT_SHORT, problem.skipped.detail) from None
            return problem.skipped
        except TimeoutError:
            raise _Passing(Reason.TIMEOUT, "the server took too long to answer") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, UnicodeError) as error:
            return _explained(error, by_proxy=origin.proxy is not None)
        finally:
            origin.pace.leave()

    async def _exchange(
        self, origin: _Origin, url: str, wants_body: WantsBody, headers: Mapping[str, str], cut_at_bytes: int | None
    ) -> Response:
        target, headers = URL(url, encoded=True), {**origin.headers, **headers}
        if cookies := origin.cookies.header(url):
            headers["Cookie"] = cookies
        if origin.pace.should_hang_up():
            headers["Connection"] = "close"
        body = None
        try:
            async with asyncio.timeout(self._source.timeout_seconds) as clock:
                await self._guard.check(target.raw_host or "", by_proxy=origin.proxy is not None)
                started = time.monotonic()
                tls = self._tls if url.startswith("https:") else True
                request = self._session.get(target, headers=headers, proxy=origin.proxy, allow_redirects=False, ssl=tls)
                async with request as answer:
                    if (status := answer.status) not in _PASSING:
                        origin.pace.window.answered(time.monotonic() - started)
                    if "Set-Cookie" in answer.headers:
                        origin.cookies.accept(target, answer.headers.getall("Set-Cookie"))
                    name = download_name(answer.headers.get("Content-Disposition"))
                    media_type = "" if status == 304 else media_type_of(answer.headers.get("Content-Type"), url, name)
                    if 200 <= status < 300 and wants_body(url, media_type):
                        body = self._empty_body(answer, cut_at_bytes)
                        await self._fill(body, answer.content, clock)
                    elif not answer.content.is_eof() and 0 < (answer.content_length or 0) <= _MAX_DRAINED_BYTES:
                        await answer.read()
            # From here to the caller nothing yields, so it counts this body before the next is let in.
            while body and body.is_on_disk and self.backlog.is_full:
                await self.backlog.until_it_shrinks()
            location = resolve_location(url, answer.headers.get("Location")) if status in REDIRECTS else None
            return Response(url, status, answer.headers, media_type, body.whole() if body else None, location, name)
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

    def _origin(self, name: str) -> _Origin:
        if name not in self._origins:
            source = self._source
            proxy = proxy_for(URL(name, encoded=True), source.proxy)
            self._guard.proxies.update([proxy.raw_host or ""] if proxy else [])
            pace = self._politeness.pace(name.partition("://")[2], source.connections, source.rate)
            secrets, cookies = (self._secrets, self._own_cookies) if is_own(name, source) else ({}, self._cookies)
            self._origins[name] = _Origin(pace, proxy, secrets, cookies)
        return self._origins[name]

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
    headers = {name.title(): reveal(value) for name, _, value in (line.partition(": ") for line in source.headers)}
    if credentials := source.credentials():
        headers["Authorization"] = "Basic " + b64encode(":".join(credentials).encode()).decode()
    if source.cookie:
        headers["Cookie"] = reveal(source.cookie)
    return headers


def _explained(error: Exception, *, by_proxy: bool) -> Skipped:
    """Raises _Passing for what may pass. The library's own messages are left out: they can quote a proxy's password."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(cause, PrivateAddress):
        return Skipped(Reason.PRIVATE_ADDRESS, str(cause))
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "") or "it does not verify"
        return Skipped(Reason.CERTIFICATE, f"its certificate is not trusted ({why})")
    if isinstance(error, aiohttp.ClientSSLError):
        return Skipped(Reason.NO_CONNECTION, "the TLS handshake failed")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Skipped(Reason.NO_CONNECTION, f"the proxy answered HTTP {error.status}")
    whose = "the proxy" if by_proxy else "the host"
    if isinstance(error, aiohttp.ClientConnectorDNSError | aiohttp.InvalidURL | UnicodeError):
        raise _Passing(Reason.NO_CONNECTION, f"the name of {whose} is not known")
    if isinstance(error, aiohttp.ClientConnectorError):
        why = "refused the connection" if isinstance(cause, ConnectionRefusedError) else "cannot be reached"
        raise _Passing(Reason.NO_CONNECTION, f"{whose} {why}")
    if isinstance(error, aiohttp.ClientResponseError):
        return Skipped(Reason.UNREADABLE, "the answer is not valid HTTP")
    raise _Passing(Reason.CUT_SHORT, "the connection closed before the answer was complete")
