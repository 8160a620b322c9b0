"""How is an SFTP server listed and read, and its host key checked?"""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import asyncssh

from scova.errors import SourceError
from scova.sources.job import Job
from scova.sources.settings.source import Source
from scova.sources.trees.shares.client import Listed, ShareClient, shown, version_of
from scova.sources.trees.shares.tree import collect_share
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind

_PIECE_BYTES = 1 << 20
# A link, a pipe or a device is never opened.
_KINDS = {asyncssh.FILEXFER_TYPE_REGULAR: EntryKind.FILE, asyncssh.FILEXFER_TYPE_DIRECTORY: EntryKind.FOLDER}
# A server has a key of each of several types, and the owner may have given the fingerprint of any.
_KEY_TYPES = ("ssh-ed25519", "ecdsa-sha2-*", "rsa-sha2-*")
_KNOWN_HOSTS = ("~/.ssh/known_hosts", "/etc/ssh/ssh_known_hosts")
_NO_KEYS: Any = ([], [], [])


async def collect(job: Job) -> None:
    await collect_share(job, SftpClient)


class _KeyCheck(asyncssh.SSHClient):
    """It is asked only about a key that known_hosts lacks."""

    def __init__(self, trusted: str | None) -> None:
        self._trusted, self.met = trusted, ""

    def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
        self.met = self.met or key.get_fingerprint()
        return key.get_fingerprint() == self._trusted


class SftpClient(ShareClient):
    requests_at_once = 64  # They share one connection, and a folder takes four round trips.

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._url = urlsplit(source.location)
        # As for curl, the path is absolute unless it starts with /~/.
        path = unquote_to_bytes(self._url.path)
        self._top = b"./" + path[3:] if path.startswith(b"/~/") else path
        self._connection: asyncssh.SSHClientConnection | None = None

    async def connect(self) -> None:
        await self.close()
        try:
            async with asyncio.timeout(self.source.timeout_seconds):
                self._connection = await self._log_in()
                self._sftp = await self._connection.start_sftp_client(path_encoding=None)
        except asyncssh.PermissionDenied:
            raise self.problem(
                "the server refused the login; give a user and password with --login, or a user and --ssh-key"
            ) from None
        except (asyncssh.KeyImportError, asyncssh.KeyEncryptionError) as error:
            raise self.problem(
                f"its SSH key cannot be used ({error}); give a private key, with its passphrase as the login's password"
            ) from None
        except ConnectionRefusedError:
            raise ConnectionError("the server refused the connection") from None
        except asyncssh.ChannelOpenError as error:
            raise self.problem(f"the server offers no SFTP to this login ({shown(error.reason)})") from None
        except asyncssh.Error as error:
            raise ConnectionError(shown(error.reason)) from None

    async def list_folder(self, place: bytes) -> list[Listed]:
        listed: list[Listed] = []
        with self._watched() as heard:
            async for entry in self._sftp.scandir(self._top + place):
                heard()
                it = entry.attrs
                # Its mode and owner are part of its version, so that a file that is closed to us is found out.
                version = version_of(f"{it.permissions} {it.uid} {it.gid} {it.mtime_ns}")
                size, modified = UNKNOWN if it.size is None else it.size, UNKNOWN if it.mtime is None else it.mtime
                kind = _KINDS.get(it.type, EntryKind.LINK)
                listed.append((entry.filename, kind, min(size, 1 << 62), modified, version))
                self.check_count(len(listed))
        return listed

    async def read(self, place: bytes, size_bytes: int) -> bytes:
        body = bytearray()
        with self._watched() as heard:
            async with self._sftp.open(self._top + place, "rb") as file:
                while True:
                    heard()
                    wanted = min(size_bytes + 1 - len(body), _PIECE_BYTES) if len(body) <= size_bytes else _PIECE_BYTES
                    piece: bytes = await file.read(wanted)
                    body += piece
                    self.check_size(len(body))
                    if len(piece) < wanted:
                        return bytes(body)

    async def close(self) -> None:
        if self._connection:
            self._connection.abort()
            await self._connection.wait_closed()

    @contextmanager
    def _watched(self) -> Iterator[Callable[[], None]]:
        """Gives a function to call when the server answers. Only hanging up ends an unanswered request."""
        loop, connection, seconds = asyncio.get_running_loop(), self._connection, self.source.timeout_seconds
        last_heard, is_late = loop.time(), False

        def heard() -> None:
            nonlocal last_heard
            last_heard = loop.time()

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer, is_late
            if loop.time() < last_heard + seconds:
                timer = loop.call_at(last_heard + seconds, check)
            elif connection:
                is_late = True
                connection.abort()

        timer = loop.call_later(seconds, check)
        try:
            yield heard
        except asyncssh.Error as error:
            raise TimeoutError() if is_late else _translated(error) from None
        finally:
            timer.cancel()

    async def _log_in(self) -> asyncssh.SSHClientConnection:
        source, check = self.source, _KeyCheck(self.source.host_key)
        user, password = source.credentials() or ("", "")
        given: dict[str, Any] = {
            "host": self._url.hostname,
            "port": self._url.port or (),
            "username": user or (),
            "password": None if source.ssh_key else password or None,
            "passphrase": password or None,
            "client_factory": lambda: check,
            "agent_forwarding": False,
        }
        if source.ssh_key or password:  # Servers hang up on a client that first tries many other keys.
            given |= {"client_keys": [source.ssh_key] if source.ssh_key else None, "agent_path": None}
        # They are always passed, since ~/.ssh/config may switch the check off.
        configured = (await asyncssh.SSHClientConnectionOptions.construct(config=(), **given)).known_hosts
        usual = [path for path in map(os.path.expanduser, _KNOWN_HOSTS) if os.path.isfile(path)]
        given["known_hosts"] = _NO_KEYS if source.host_key else configured or usual or _NO_KEYS
        for key_type in _KEY_TYPES if source.host_key else [()]:
            with suppress(asyncssh.HostKeyNotVerifiable, *[asyncssh.KeyExchangeFailed] * bool(source.host_key)):
                return await asyncssh.connect(**given, server_host_key_algs=key_type)
        raise self._untrusted(check.met)

    def _untrusted(self, fingerprint: str) -> SourceError:
        if not fingerprint:
            return self.problem("its host key is revoked, or is of a kind that Scova cannot check")
        how = "is not the one given" if self.source.host_key else "is not in ~/.ssh/known_hosts, or has changed"
        return self.problem(
            f"its host key {how}, so no login was sent; if the server's admin confirms this fingerprint, trust it with "
            f"--host-key {fingerprint}"
        )


def _translated(error: asyncssh.Error) -> OSError:
    if isinstance(error, asyncssh.SFTPPermissionDenied):
        return PermissionError("permission denied")
    if isinstance(error, asyncssh.SFTPNoSuchFile | asyncssh.SFTPNoSuchPath | asyncssh.SFTPNotADirectory):
        return FileNotFoundError("there is no such folder or file")
    is_cut = isinstance(error, asyncssh.SFTPConnectionLost | asyncssh.SFTPNoConnection | asyncssh.DisconnectError)
    return (ConnectionError if is_cut else OSError)(shown(error.reason))
