"""How is a WebDAV server listed and read, and which of its redirects get the login?"""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote_to_bytes
from xml.etree.ElementTree import Element

import aiohttp

from scova.sources.authorities import tls_context
from scova.sources.job import Job
from scova.sources.outcomes import MAX_REDIRECTS, REDIRECTS, TOO_MANY_REDIRECTS, http_date
from scova.sources.settings.source import Source
from scova.sources.trees.shares.client import ElsewhereError, Listed, shown, version_of
from scova.sources.trees.shares.http import HttpAnswer, HttpClient, iso_seconds, parse_xml, refusal, whole_number
from scova.sources.trees.shares.tree import collect_share
from scova.sources.urls import origin_of, resolve_location, without_login
from scova.sources.web.http.client import secret_headers
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind
from scova.store.privacy.addresses import share_url

_QUESTION = (
    b'<?xml version="1.0" encoding="utf-8"?><propfind xmlns="DAV:"><prop>'
    b"<resourcetype/><getcontentlength/><getlastmodified/><getetag/></prop></propfind>"
)
_ORIGIN = re.compile(r"^https?://[^/]*", re.IGNORECASE)
_SUCCESS = re.compile(r"\s*\S+ 2\d\d")


async def collect(job: Job) -> None:
    await collect_share(job, DavClient)


class DavClient(HttpClient):
    def __init__(self, source: Source) -> None:
        super().__init__(source, share_url(source.location))
        self._secrets = secret_headers(source)
        self._login: dict[str, Any] = {}  # options of a request
        if source.client_cert or source.client_key:
            from scova.sources.web.logins.certificates import add_client_certificate

            self._login["ssl"] = tls_context(source.ca_file)
            add_client_certificate(self._login["ssl"], source)
        # The password is held back until the server has said how it wants it.
        self._basic = self._secrets.pop("Authorization") if source.login else None

    async def connect(self) -> None:
        _, answer = await self._find(b"", depth=0)
        if self._basic:
            offered = answer.headers.getall("WWW-Authenticate", [])
            schemes = {it.lower() for text in offered for it in re.findall(r"(?:^|,)\s*(\w+)(?= |,|$)", text)}
            if "digest" in schemes and not ("basic" in schemes and self.start_url.startswith("https:")):
                self._login["middlewares"] = [aiohttp.DigestAuthMiddleware(*self.source.credentials() or ("", ""))]
            elif schemes and "basic" not in schemes:
                raise self.problem(f"the server takes only {shown(', '.join(sorted(schemes)))} logins")
            else:
                self._secrets["Authorization"] = self._basic
            self._basic = None
            if answer.status != 207:
                _, answer = await self._find(b"", depth=0)
        if answer.status == 401 and self.source.has_login:
            raise self.problem("the server refused the login; check the user and password")
        if answer.status in (200, 400, 405, 501):
            raise self.problem(f"it is not a WebDAV folder (HTTP {answer.status}); check the path")
        if answer.status != 207:
            raise refusal(answer)

    async def list_folder(self, place: bytes) -> list[Listed]:
        url, answer = await self._find(place, depth=1)
        if answer.status != 207:
            raise refusal(answer)
        responses = [
            (_steps(it.findtext("{DAV:}href", "")), it) for it in parse_xml(answer.body).iter("{DAV:}response")
        ]
        if not responses:
            raise OSError("the server's answer is not a listing")
        own = _steps(url)
        if not any(own in (steps, steps[:-1]) for steps, _ in responses):
            own = min((steps for steps, _ in responses), key=len)  # Behind a proxy, it may know itself by another path.
        if not place and any(steps == own and _is_file(response) for steps, response in responses):
            raise OSError("it is a file; give its folder")
        entries = (_entry(steps[-1], response) for steps, response in responses if steps and steps[:-1] == own)
        return [entry for entry in entries if entry]

    async def read(self, place: bytes, size_bytes: int) -> bytes:
        # Without this header, IIS and SharePoint run a file or show it in a viewer.
        _, answer = await self._follow("GET", self.start_url + quote(place), {"Translate": "f"})
        if answer.status != 200:
            raise refusal(answer)
        return answer.body

    async def _find(self, place: bytes, depth: int) -> tuple[str, HttpAnswer]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        return await self._follow("PROPFIND", self.start_url + quote(place), headers, _QUESTION)

    async def _follow(
        self, method: str, url: str, headers: dict[str, str], question: bytes | None = None
    ) -> tuple[str, HttpAnswer]:
        """A file may be fetched from anywhere, but with the login only from the source's own scheme, host and port."""
        is_own = True
        for _ in range(MAX_REDIRECTS):
            is_own = is_own and origin_of(url) == origin_of(self.start_url)
            if question and not is_own:
                raise ElsewhereError(f"it redirects to {shown(_as_source(url))}; crawl that address instead")
            sent, login = (headers | self._secrets, self._login) if is_own else (headers, {})
            answer = await self.request(method, url, sent, is_listing=bool(question), data=question, **login)
            target = resolve_location(url, answer.headers.get("Location")) if answer.status in REDIRECTS else None
            if not target or not _ORIGIN.match(target):
                return url, answer
            url = without_login(target.partition("#")[0])
        raise OSError(TOO_MANY_REDIRECTS.detail)


def _as_source(url: str) -> str:
    return "dav" + url.partition("?")[0].removeprefix("http")


def _steps(href: str) -> tuple[bytes, ...]:
    folder, _, name = _ORIGIN.sub("", href.strip()).rstrip("/").rpartition("/")
    return (*_folder_steps(folder), unquote_to_bytes(name)) if name else ()


@lru_cache(16)
def _folder_steps(folder: str) -> list[bytes]:
    return [unquote_to_bytes(step) for step in folder.split("/") if step]


@lru_cache(1024)
def _seconds(date: str) -> int:
    return http_date(date) or iso_seconds(date) or UNKNOWN


def _properties(response: Element) -> dict[str, Element]:
    return {
        element.tag: element
        for group in response.findall("{DAV:}propstat")
        if _SUCCESS.match(group.findtext("{DAV:}status", "HTTP 200"))
        for properties in group.findall("{DAV:}prop")
        for element in properties
    }


def _is_file(response: Element) -> bool:
    return (entry := _entry(b"", response)) is not None and entry[1] == EntryKind.FILE


def _entry(name: bytes, response: Element) -> Listed | None:
    """None for a member of which the server will tell nothing."""
    if not (properties := _properties(response)):
        return None
    size, modified, tag = (
        (properties[key].text or "") if key in properties else ""
        for key in ("{DAV:}getcontentlength", "{DAV:}getlastmodified", "{DAV:}getetag")
    )
    seconds, size_bytes = _seconds(modified), whole_number(size)
    types = properties.get("{DAV:}resourcetype")
    if types is not None and types.find("{DAV:}collection") is not None:
        return name, EntryKind.FOLDER, UNKNOWN, seconds, 0
    # Apache calls a tag weak for the first second of a file's life.
    version = version_of(tag.strip().removeprefix("W/"))
    return name, EntryKind.FILE, UNKNOWN if size_bytes is None else size_bytes, seconds, version
