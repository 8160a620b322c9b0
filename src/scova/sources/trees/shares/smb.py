"""How is a Windows share listed and read, and which of its DFS links are followed?"""

import asyncio
import struct
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from smbprotocol.tree import TreeConnect

from scova.sources.job import Job
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.sources.trees.servers.tree import describe
from scova.sources.trees.shares.client import ElsewhereError, Listed, ShareClient, shown
from scova.sources.trees.shares.smb_security import access_of
from scova.sources.trees.shares.smb_session import (
    CREDIT_BYTES,
    SAME_HANDLE,
    ReferralError,
    RefusedLoginError,
    SmbSession,
    data_of,
    list_request,
    open_request,
    read_request,
    security_requests,
)
from scova.sources.trees.shares.tree import collect_share
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind
from scova.store.privacy.access_rules import Access

Result = TypeVar("Result")

_PORT = 445
_MAX_REFERRALS = 8
# Next entry; times made, written and changed; size; attributes; name's bytes; reparse tag; id ([MS-FSCC] 2.4.18).
_ENTRY = struct.Struct("<I4xq8xqqq8xIII4xq")
_HIDDEN, _FOLDER, _REPARSE_POINT = 0x2, 0x10, 0x400
_IN_ARCHIVE = 0x1000 | 0x400000  # Reading it would bring it back from tape or the cloud.
_SYMBOLIC_LINK = 0xA000000C
_TICKS_PER_SECOND, _SECONDS_TO_1970 = 10_000_000, 11_644_473_600


async def collect(job: Job) -> None:
    await collect_share(job, SmbClient)


class SmbClient(ShareClient):
    """A *path* is written as in a DFS referral: `\\host\\share\\folder`."""

    names_are_utf8 = versions_identify_folders = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        url = urlsplit(source.location)
        self._host, self._port = url.hostname or "", url.port or _PORT
        self._top = f"\\{self._host}" + unquote(url.path).replace("/", "\\")
        self._is_named = host_matcher(source.hosts)
        self._threads = ThreadPoolExecutor(source.connections or self.requests_at_once, "scova-smb")
        self._sessions: dict[str, SmbSession] = {}
        self._links: dict[str, list[str]] = {}  # by a DFS link's path in lower case, where it may be followed to
        self._lock, self._is_closed = threading.Lock(), False

    async def connect(self) -> None:
        if self._top.count("\\") < 3:
            raise self.problem(f"it names no share; give one, as in {self.source.location}documents/")
        self._hang_up()
        try:
            await asyncio.to_thread(self._session(self._host).log_in)
        except RefusedLoginError as error:
            if not self.source.has_login:
                raise
            raise self.problem(f"the server refused the login ({error}); check the user and password") from None

    async def list_folder(self, place: bytes) -> list[Listed]:
        return await self._run(place, self._list)

    async def read(self, place: bytes, size_bytes: int) -> bytes:
        return await self._run(place, partial(self._read, size_bytes=size_bytes))

    async def access(self, place: bytes) -> Access:
        return await self._run(place, _access)

    async def access_of_top(self) -> list[Access]:
        names = self._top.rstrip("\\").split("\\")
        return [await self._run_at("\\".join(names[:end]), _access) for end in range(3, len(names) + 1)]

    async def close(self) -> None:
        self._is_closed = True
        self._hang_up()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _list(self, session: SmbSession, share: TreeConnect, path: str) -> list[Listed]:
        """The second request sent with the opening shows that a small folder has ended."""
        request = list_request(SAME_HANDLE, CREDIT_BYTES)
        with session.opened(share, open_request(path, is_folder=True), request, request) as (handle, (_, *answers)):
            listed = [entry for answer in answers for entry in _entries(data_of(request, answer))]
            while answers[-1]:
                self.check_count(len(listed))
                answers = session.ask(share, [list_request(handle, session.piece_bytes)])
                listed += _entries(data_of(request, answers[0]))
        return listed

    def _read(self, session: SmbSession, share: TreeConnect, path: str, size_bytes: int) -> bytes:
        piece = session.piece_bytes
        request = read_request(SAME_HANDLE, 0, min(size_bytes + 1, piece))
        with session.opened(share, open_request(path, is_folder=False), request) as (handle, (opening, answer)):
            (size_bytes,) = struct.unpack_from("<Q", opening, 48)
            self.check_size(size_bytes)
            body = bytearray(data_of(request, answer))
            while len(body) < size_bytes:
                (answer,) = session.ask(share, [read_request(handle, len(body), min(size_bytes - len(body), piece))])
                if not (data := data_of(request, answer)):
                    break
                body += data
        return bytes(body)

    async def _run(self, place: bytes, work: Callable[[SmbSession, TreeConnect, str], Result]) -> Result:
        if b"\\" in place:
            raise OSError("its name holds a backslash")
        path = (self._top + place.decode("utf-8", "surrogatepass").replace("/", "\\")).rstrip("\\")
        return await self._run_at(path, work)

    async def _run_at(self, path: str, work: Callable[[SmbSession, TreeConnect, str], Result]) -> Result:
        try:
            return await asyncio.wrap_future(self._threads.submit(self._at, path, work, _MAX_REFERRALS))
        except struct.error:
            raise OSError("the server's answer is cut short") from None

    def _at(self, path: str, work: Callable[[SmbSession, TreeConnect, str], Result], hops_left: int) -> Result:
        if not hops_left:
            raise OSError("its DFS links lead round in a circle")
        if link := next((it for it in list(self._links) if f"{path.lower()}\\".startswith(f"{it}\\")), None):
            return self._behind(link, path, work, hops_left - 1)
        _, host, share_name, *below = path.split("\\", 3)
        session = self._session(host)
        try:
            share = session.share(share_name)
            return work(session, share, path[1:] if share.is_dfs_share else "".join(below))
        except ReferralError as error:
            try:
                link, targets = session.referral(path)
            except (ConnectionError, TimeoutError):
                raise
            except OSError:
                raise error from None
        self._links[link.lower().rstrip("\\")] = ["\\" + it.strip("\\") for it in targets if "\\" in it.strip("\\")]
        return self._at(path, work, hops_left - 1)

    def _behind(
        self, link: str, path: str, work: Callable[[SmbSession, TreeConnect, str], Result], hops_left: int
    ) -> Result:
        """The first target that may have the login and answers. One that does not costs only what lies there."""
        if not (targets := self._links[link]):
            raise OSError("its DFS link leads nowhere")
        first, host = shown(targets[0]), shown(targets[0].split("\\")[1].lower())
        problem: OSError = ElsewhereError(f"it is a DFS link to \\{first}; to send the login there, add --hosts {host}")
        for target in filter(self._may_log_in, targets):
            try:
                self._session(target.split("\\")[1]).log_in()
            except OSError as error:
                problem = OSError(f"its DFS link to \\{shown(target)} failed: {describe(error)}")
            else:
                return self._at(target + path[len(link) :], work, hops_left)
        raise problem

    def _may_log_in(self, path: str) -> bool:
        host = path.split("\\")[1].lower()
        return host == self._host or self._is_named(host)

    def _session(self, host: str) -> SmbSession:
        """Every host is reached on the source's port, since a referral names none."""
        source = self.source
        with self._lock:
            if self._is_closed:
                raise ConnectionError("the crawl was stopped")
            if host.lower() not in self._sessions:
                login = source.credentials() if source.has_login else None
                login = login and (login[0].replace(";", "\\"), login[1])  # smb://DOMAIN;user@host
                self._sessions[host.lower()] = SmbSession(host, self._port, login, source.timeout_seconds)
            return self._sessions[host.lower()]

    def _hang_up(self) -> None:
        with self._lock:
            sessions, self._sessions = self._sessions, {}
        for session in sessions.values():
            session.close()


def _access(session: SmbSession, share: TreeConnect, path: str) -> Access:
    opening, request = security_requests(path)
    with session.opened(share, opening, request) as (_, (_, answer)):
        return access_of(data_of(request, answer))


def _entries(data: bytes) -> Iterator[Listed]:
    start = 0
    while start < len(data):
        step, made, written, changed, size, attributes, name_bytes, tag, number = _ENTRY.unpack_from(data, start)
        name = data[start + _ENTRY.size : start + _ENTRY.size + name_bytes // 2 * 2].decode(
            "utf-16-le", "surrogatepass"
        )
        start += step or len(data)
        if attributes & _HIDDEN and name != ".":
            continue
        kind = EntryKind.FOLDER if attributes & _FOLDER else EntryKind.FILE
        if (attributes & _REPARSE_POINT and tag == _SYMBOLIC_LINK) or (
            attributes & _IN_ARCHIVE and kind == EntryKind.FILE
        ):
            kind = EntryKind.LINK
        modified = max(written // _TICKS_PER_SECOND - _SECONDS_TO_1970, UNKNOWN)
        # A file's number is left out, since some servers choose it anew for each connection.
        version = (
            number and hash((number, made, written, changed)) if attributes & _FOLDER else hash((written, changed))
        )
        yield name.encode("utf-8", "surrogatepass"), kind, UNKNOWN if attributes & _FOLDER else size, modified, version
