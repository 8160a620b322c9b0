"""How do WebDAV and S3 make a request, and read its answer within bounds?"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from xml.etree import ElementTree

import aiohttp
from multidict import CIMultiDictProxy
from yarl import URL

from scova.sources.authorities import tls_context
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.sources.trees.shares.client import BusyError, ShareClient, shown
from scova.sources.web.http.client import USER_AGENT
from scova.sources.web.http.failures import PassingFailure, explained
from scova.sources.web.http.network import Guard, proxy_for

MAX_LISTING_BYTES = 128 << 20

_MAX_ERROR_BYTES = 1 << 20
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&(?!#?\w+;)")


@dataclass(frozen=True)
class HttpAnswer:
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes


class HttpClient(ShareClient):
    """`start_url` is on the server that the owner named."""

    def __init__(self, source: Source, start_url: str) -> None:
        super().__init__(source)
        self.start_url = start_url
        self._session: aiohttp.ClientSession | None = None
        self._proxies: dict[tuple[str, str], URL | None] = {}

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def request(
        self, method: str, url: str, headers: Mapping[str, str], *, is_listing: bool, **options: Any
    ) -> HttpAnswer:
        """The URL is sent byte for byte, and no redirect is followed. Raises OSError if no whole answer comes."""
        session, target = self._session or self._open(), URL(url, encoded=True)
        proxy = self._proxy_for(target)
        try:
            await self._guard.check(target.raw_host or "", by_proxy=bool(proxy))
            async with session.request(
                method, target, headers=headers, proxy=proxy, allow_redirects=False, **options
            ) as response:
                body = bytearray()
                async for piece in response.content.iter_any():
                    body += piece
                    if response.status >= 300 and len(body) > _MAX_ERROR_BYTES:
                        break
                    if not is_listing and response.status < 300:
                        self.check_size(len(body))
                    elif len(body) > MAX_LISTING_BYTES:
                        raise OSError(f"its listing passed the limit of {MAX_LISTING_BYTES >> 20} MB")
                return HttpAnswer(response.status, response.headers, bytes(body))
        except aiohttp.ClientError as error:
            raise _translated(error, by_proxy=bool(proxy)) from None

    def _open(self) -> aiohttp.ClientSession:
        source, seconds = self.source, self.source.timeout_seconds
        self._guard = Guard(aiohttp.ThreadedResolver(), URL(self.start_url).raw_host, host_matcher(source.hosts))
        tls = tls_context(source.ca_file) if source.ca_file or self.start_url.startswith("https:") else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self._guard, ssl=tls, limit=0, keepalive_timeout=4),
            headers={"User-Agent": source.user_agent or USER_AGENT, "Accept-Encoding": "gzip"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, connect=seconds, sock_read=seconds),
        )
        return self._session

    def _proxy_for(self, url: URL) -> URL | None:
        if (origin := (url.scheme, url.raw_authority)) not in self._proxies:
            self._proxies[origin] = proxy = proxy_for(url, self.source.proxy)
            self._guard.proxies.update([proxy.raw_host or ""] if proxy else [])
        return self._proxies[origin]


def refusal(answer: HttpAnswer, remark: str = "") -> OSError:
    """What an answer that is no success means."""
    text = f"HTTP {answer.status}" + (f" ({shown(remark)})" if remark else "")
    if answer.status in (429, 502, 503, 504):
        wait = answer.headers.get("Retry-After", "")
        return BusyError(text, float(wait) if wait.isascii() and wait.isdecimal() else 0)
    return {401: PermissionError, 403: PermissionError, 404: FileNotFoundError}.get(answer.status, OSError)(text)


def parse_xml(body: bytes) -> ElementTree.Element:
    """Some servers copy a file's name into their XML whatever it holds. Names are taken from where they are quoted."""
    if b"<!ENTITY" not in body:
        try:
            return ElementTree.fromstring(body)
        except (ElementTree.ParseError, LookupError, ValueError):
            try:
                return ElementTree.fromstring(_NOT_XML.sub("", body.decode(errors="replace")).lstrip())
            except ElementTree.ParseError:
                pass
    raise OSError("the server's answer is not a listing")


def iso_seconds(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text)
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        return None


def whole_number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,18}\s*", text) else None


def _translated(error: aiohttp.ClientError, *, by_proxy: bool) -> OSError:
    if isinstance(error, TimeoutError):
        return TimeoutError()
    try:
        detail = explained(error, by_proxy=by_proxy).detail
    except PassingFailure as failure:
        return ConnectionError(failure.skipped.detail)
    is_untrusted = isinstance(error, aiohttp.ClientConnectorCertificateError)
    return OSError(f"{detail}; name its authority with --ca-file" if is_untrusted else detail)
