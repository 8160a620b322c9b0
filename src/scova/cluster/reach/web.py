"""How is a web site fetched on a cluster? Each request goes to the worker that owns its host.

That worker's ordinary client paces the host, retries, and signs in. The frontier stays with the caller, so a link to
another host reaches that host's owner as any other link does.
"""

import asyncio
import contextlib
import copyreg
import itertools
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from scova.cluster.line import Line, Remote, WorkerLostError
from scova.cluster.machines import Machines
from scova.cluster.worker.outpost import Outpost
from scova.errors import LoginError
from scova.indexing.fetched import BATCH_BYTES
from scova.indexing.reading import digest
from scova.sources.headers import header_links
from scova.sources.outcomes import Response, SameResponse, Skipped
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of
from scova.sources.web.http.backlog import MAX_BACKLOG_BYTES, Backlog
from scova.sources.web.http.client import Client, Origin, Request, WantsBody, any_body, is_own
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.http.fetcher import client_for
from scova.sources.web.http.pace import DEFAULT_CONNECTIONS, Pace, Politeness
from scova.sources.web.rendering.pages import needs_browser
from scova.sources.web.validators import ConditionalHeaders
from scova.store.access import make_file, make_folder
from scova.store.writer import REFUSALS_NAME

# Requests wait at their worker, so that its connections are not idle while answers travel.
_MAX_AHEAD_FOR_A_HOST = 64
_AHEAD_FOR_A_THREAD = 256
# A larger body stays on its worker until the caller has room for it.
_MAX_SMALL_BODY_BYTES = 256 << 10
_LAST_WORD_SECONDS = 10

# By file name, the text and time of each note that a password was refused.
_Notes = dict[str, tuple[bytes, float]]


def _headers(items: list[tuple[str, str]]) -> CIMultiDictProxy[str]:
    return CIMultiDictProxy(CIMultiDict(items))


copyreg.pickle(CIMultiDictProxy, lambda headers: (_headers, ([(str(name), text) for name, text in headers.items()],)))


class _Held(NamedTuple):
    number: int
    size_bytes: int


class _Queue(Pace):
    """On the caller, a host's pace only says how many requests its owner is given at once."""

    def __init__(self, client: "RemoteClient", host: str) -> None:
        super().__init__(Politeness.shared(), DEFAULT_CONNECTIONS)
        self.host, self.under_way, self._client = host, 0, client

    @property
    def allowed(self) -> int:
        return min(self._client.share, DEFAULT_CONNECTIONS if self.gap_seconds else _MAX_AHEAD_FOR_A_HOST)


class RemoteClient(Client):
    """It keeps the cookies, so that they cross hosts and outlast a worker. Those of a login stay with their owner."""

    def __init__(self, machines: Machines, source: Source, index: Path) -> None:
        super().__init__(source)
        self._machines, self._refusals = machines, index / REFUSALS_NAME
        self._notes = _read_notes(self._refusals) if source.login else {}
        self._remote = Remote(_WorkersClient, source, self._notes)
        self._busy_hosts = 0
        self._own_line: Line | None = None
        self._refusal: LoginError | None = None
        batches = 2 * machines.threads + 10
        self.backlog = Backlog(max(batches * BATCH_BYTES, MAX_BACKLOG_BYTES), batches)
        if source.has_login:
            from scova.sources.web.logins.unsafe_links import UnsafeLinks

            self.unsafe_links = UnsafeLinks(source)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        try:
            with contextlib.suppress(WorkerLostError, TimeoutError, OSError):
                if self._own_line and self._source.login:
                    notes = await asyncio.wait_for(self._remote.call(self._own_line, "notes"), _LAST_WORD_SECONDS)
                    _write_notes(
                        self._refusals, {name: it for name, it in notes.items() if self._notes.get(name) != it}
                    )
                    for name in self._notes.keys() - notes.keys():
                        (self._refusals / name).unlink(missing_ok=True)
        finally:
            self._remote.close()

    @property
    def share(self) -> int:
        return max(_AHEAD_FOR_A_THREAD * self._machines.threads // (self._busy_hosts or 1), 2)

    def raise_if_refused(self) -> None:
        if self._refusal:
            raise self._refusal

    async def get(
        self,
        url: str,
        wants_body: WantsBody = any_body,
        headers: Mapping[str, str] | None = None,
        *,
        cut_at_bytes: int | None = None,
    ) -> Response | Skipped:
        if self.unsafe_links and (refusal := self.unsafe_links.refusal(url)):
            return refusal
        origin = self._origin(name := origin_of(url))
        queue, is_signed_in = origin.pace, self._source.has_login and is_own(name, self._source)
        assert isinstance(queue, _Queue)
        cookies = None if is_signed_in else origin.cookies.header(url)
        self._busy_hosts += not queue.under_way
        queue.under_way += 1
        try:
            answer = await self._ask(queue, (url, wants_body, headers, cut_at_bytes, cookies, queue.gap_seconds))
        finally:
            queue.under_way -= 1
            self._busy_hosts -= not queue.under_way
        if isinstance(answer, Response) and "Set-Cookie" in answer.headers:
            origin.cookies.accept(URL(url, encoded=True), answer.headers.getall("Set-Cookie"))
        return answer

    async def _ask(self, queue: _Queue, request: tuple[object, ...]) -> Response | Skipped:
        is_signed_in = request[4] is None
        while True:
            line = await self._machines.owner(queue.host)
            self._own_line = line if is_signed_in else self._own_line
            try:
                answer, held, refusal = await self._remote.call(line, "get", *request, is_patient=True)
                self._refusal = refusal if is_signed_in else self._refusal
                return replace(answer, body=await self._take(line, held)) if held else answer
            except WorkerLostError:
                continue

    async def _take(self, line: Line, held: _Held) -> bytes:
        while self.backlog.is_full:
            await self.backlog.until_it_shrinks()
        self.backlog.add(held.size_bytes)
        try:
            return await self._remote.call(line, "take", held.number)
        finally:
            self.backlog.remove(held.size_bytes)

    def _new_origin(self, name: str) -> Origin:
        queue = _Queue(self, URL(name, encoded=True).raw_host or "")
        queue.gap_seconds = 1 / self._source.rate if self._source.rate else 0
        return Origin(
            queue, None, Cookies() if self._source.has_login and is_own(name, self._source) else self._cookies
        )


class _WorkersClient:
    """The index's notes of refused passwords are copied to a folder here, and back at the end."""

    def __init__(self, outpost: Outpost, source: Source, notes: _Notes) -> None:
        self._source, folder = outpost.localised(source), None
        if source.login:
            self._refusals = (folder := Path(outpost.scratch.name)) / REFUSALS_NAME
            make_folder(self._refusals, folder)
            _write_notes(self._refusals, {name: it for name, it in notes.items() if name not in self._current_notes()})
        self._client = client_for(self._source, None, folder)
        self._bodies: dict[int, bytes] = {}
        self._numbers = itertools.count()

    async def open(self) -> None:
        await self._client.__aenter__()

    async def close(self) -> None:
        await self._client.__aexit__()

    async def notes(self) -> _Notes:
        return self._current_notes()

    async def get(
        self,
        url: str,
        wants_body: WantsBody,
        headers: Mapping[str, str] | None,
        cut_at_bytes: int | None,
        cookies: str | None,
        gap_seconds: float,
    ) -> tuple[Response | Skipped, _Held | None, LoginError | None]:
        """With no `cookies`, it uses the login."""
        client, refusal = self._client, None
        if gap_seconds:
            pace = client.pace(origin_of(url))
            pace.gap_seconds = max(pace.gap_seconds, gap_seconds)
        if cookies is not None:
            answer = await client.send(Request(url, wants_body, headers or {}, cut_at_bytes, Cookies(cookies)))
        else:
            answer = await client.get(url, wants_body, headers or {}, cut_at_bytes=cut_at_bytes)
            try:
                client.raise_if_refused()
            except LoginError as error:
                refusal = error
        if isinstance(answer, Skipped) or not answer.body:
            return answer, None, refusal
        if isinstance(headers, ConditionalHeaders) and self._is_no_news(answer, headers.digest):
            return SameResponse(answer.url, answer.status, answer.headers, answer.media_type), None, refusal
        if len(answer.body) <= _MAX_SMALL_BODY_BYTES:
            return answer, None, refusal
        self._bodies[number := next(self._numbers)] = answer.body
        client.backlog.add(len(answer.body))
        return replace(answer, body=None), _Held(number, len(answer.body)), refusal

    async def take(self, number: int) -> bytes:
        self._client.backlog.remove(len(body := self._bodies.pop(number)))
        return body

    def _is_no_news(self, answer: Response, known_digest: bytes) -> bool:
        """In doubt the body travels, and the caller decides."""
        headers = answer.headers
        if "X-Robots-Tag" in headers or header_links(answer.url, headers.getall("Link", ()), headers.get("Refresh")):
            return False
        return digest(answer.body or b"") == known_digest and not needs_browser(self._source, answer)

    def _current_notes(self) -> _Notes:
        return _read_notes(self._refusals)


def _read_notes(folder: Path) -> _Notes:
    return {path.name: (path.read_bytes(), path.stat().st_mtime) for path in folder.glob("*-*")}


def _write_notes(folder: Path, notes: _Notes) -> None:
    for name, (text, moment) in notes.items():
        make_folder(folder, folder.parent)
        make_file(path := folder / Path(name).name, folder.parent)
        path.write_bytes(text)
        os.utime(path, (moment, moment))
