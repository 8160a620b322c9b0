"""How do requests reach one SMB server, many at a time? Every call blocks, and any thread may make one.

smbprotocol logs in, signs and encrypts. Its file API waits for each answer before the next request, follows DFS
referrals with the login, and spends most of its time on building structures, so the few requests that a crawl needs
are packed here ([MS-SMB2] 2.2.13 to 2.2.34).
"""

import struct
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import SimpleNamespace

from smbclient._pool import dfs_request
from smbprotocol.connection import Connection
from smbprotocol.exceptions import SMBAuthenticationError, SMBException, SMBResponseException
from smbprotocol.header import Commands, NtStatus
from smbprotocol.session import Session
from smbprotocol.tree import TreeConnect

from scova.sources.trees.shares.client import shown

# In place of a handle: the one that the request before it in the same message opened.
SAME_HANDLE = b"\xff" * 16
CREDIT_BYTES = 64 << 10

_WANTED_CREDITS = 512
_MAX_PIECE_CREDITS = 16
_HEADER_BYTES = 64
_ENDS = (NtStatus.STATUS_NO_MORE_FILES, NtStatus.STATUS_END_OF_FILE, NtStatus.STATUS_NO_SUCH_FILE)
_GONE = (NtStatus.STATUS_OBJECT_NAME_NOT_FOUND, NtStatus.STATUS_OBJECT_PATH_NOT_FOUND, NtStatus.STATUS_DELETE_PENDING)
# The session or the share was closed by the server, or has expired.
_CUT_OFF = (NtStatus.STATUS_USER_SESSION_DELETED, NtStatus.STATUS_NETWORK_NAME_DELETED, 0xC000035C)
_LOGIN_REFUSALS = {
    0xC0000022: "access denied",
    0xC000006D: "logon failure",
    0xC000006E: "the account is restricted",
    0xC0000071: "the password has expired",
    0xC0000072: "the account is disabled",
    0xC000015B: "the account may not log in over the network",
    0xC0000193: "the account has expired",
    0xC0000224: "the password must be changed",
    0xC0000234: "the account is locked",
}
_STATUS_NAMES = {number: name for name, number in vars(NtStatus).items() if name.startswith("STATUS_")}


class ReferralError(OSError):
    """The path may lead through a DFS link, or start at a domain's DFS root."""


class RefusedLoginError(PermissionError):
    """As against a share or folder that is closed to a login."""


@dataclass(frozen=True)
class SmbRequest:
    """Has what smbprotocol asks of a message. `answer_bytes` sets how many credits it costs."""

    COMMAND: int
    body: bytes
    answer_bytes: int = 0

    def __len__(self) -> int:
        return len(self.body)

    def __getitem__(self, field: str) -> object:
        if field == "buffer":
            return b""
        return SimpleNamespace(
            get_value=lambda: self.answer_bytes if field in ("length", "output_buffer_length") else 0
        )

    def pack(self) -> bytes:
        return self.body


def open_request(path: str, *, is_folder: bool) -> SmbRequest:
    """For reading, in a way that lets others go on writing, renaming and deleting."""
    read_data_and_attributes = 0x81
    return _create_request(path, read_data_and_attributes, 0x01 if is_folder else 0x40)


def security_requests(path: str) -> tuple[SmbRequest, SmbRequest]:
    """Open a file or folder for nothing but its security descriptor, and ask for the owner and the access list."""
    read_control, security, owner_and_list = 0x20000, 3, 0x5
    body = struct.pack("<HBxI8xI4x16sx", 41, security, CREDIT_BYTES, owner_and_list, SAME_HANDLE)
    return _create_request(path, read_control, 0), SmbRequest(Commands.SMB2_QUERY_INFO, body, CREDIT_BYTES)


def _create_request(path: str, rights: int, options: int) -> SmbRequest:
    name = path.encode("utf-16-le", "surrogatepass")
    impersonate, share_all, existing = 2, 7, 1
    fields = (impersonate, rights, share_all, existing, options)
    body = struct.pack("<H2xI16xI4xIIIHH8x", 57, *fields, _HEADER_BYTES + 56, len(name))
    return SmbRequest(Commands.SMB2_CREATE, body + (name or b"\0"))


def list_request(handle: bytes, size_bytes: int) -> SmbRequest:
    id_full_directory_information = 38
    body = struct.pack("<HB5x16sHHI", 33, id_full_directory_information, handle, _HEADER_BYTES + 32, 2, size_bytes)
    return SmbRequest(Commands.SMB2_QUERY_DIRECTORY, body + "*".encode("utf-16-le"), size_bytes)


def read_request(handle: bytes, offset: int, size_bytes: int) -> SmbRequest:
    return SmbRequest(Commands.SMB2_READ, struct.pack("<HBxIQ16s17x", 49, 0x50, size_bytes, offset, handle), size_bytes)


def data_of(request: SmbRequest, answer: bytes) -> bytes:
    """Of the answer to a list, read or security request; empty at the end."""
    if not answer:
        return b""
    offset, length = struct.unpack_from("<2xBxI" if request.COMMAND == Commands.SMB2_READ else "<2xHI", answer)
    return answer[offset - _HEADER_BYTES : offset - _HEADER_BYTES + length]


class SmbSession:
    """With no login, it is a guest's."""

    def __init__(self, host: str, port: int, login: tuple[str, str] | None, timeout_seconds: float) -> None:
        self.host, self._login, self._seconds = host, login, timeout_seconds
        self._connection = Connection(uuid.uuid4(), host, port, require_signing=login is not None)
        self._shares: dict[str, TreeConnect] = {}
        self._changed, self._opening = threading.Condition(), threading.Lock()
        self._failure: OSError | None = None
        self._is_open = self._is_late = self._is_closed = False

    def log_in(self) -> None:
        """Only once, since a server may lock an account whose password is tried again and again."""
        with self._opening:
            if not (self._is_open or self._failure):
                try:
                    with self._watched():
                        self._log_in()
                except OSError as error:
                    self._failure = error
            if self._failure:
                raise self._failure

    def share(self, name: str) -> TreeConnect:
        if name.lower() not in self._shares:
            self.log_in()
            with self._changed, self._watched():
                self._wait_for_credits(1)
                tree = TreeConnect(self._session, rf"\\{self.host}\{name}")
                tree.connect(require_secure_negotiate=self._login is not None)
            self._shares.setdefault(name.lower(), tree)
        return self._shares[name.lower()]

    @contextmanager
    def opened(
        self, share: TreeConnect, opening: SmbRequest, *requests: SmbRequest
    ) -> Iterator[tuple[bytes, list[bytes]]]:
        """Open a file or folder and make the requests, in one round trip. Gives its handle and all the answers."""
        answers = self._exchange(share, [opening, *requests], related=True)
        first = answers[0]
        if not isinstance(first, bytes) or not first:
            raise first or FileNotFoundError("there is no such folder or file")
        handle = first[64:80]
        try:
            yield handle, _successes(answers)
        finally:
            with suppress(OSError):
                self._exchange(share, [SmbRequest(Commands.SMB2_CLOSE, struct.pack("<H6x16s", 24, handle))])

    def ask(self, share: TreeConnect, requests: Sequence[SmbRequest]) -> list[bytes]:
        return _successes(self._exchange(share, requests))

    def referral(self, path: str) -> tuple[str, list[str]]:
        """The start of the path that is a DFS link, and the paths that it leads to."""
        ipc = self.share("IPC$")
        with self._changed, self._watched():
            self._wait_for_credits(1)
            answer = dfs_request(ipc, path)
        link = path.encode("utf-16-le")[: answer["path_consumed"].get_value()].decode("utf-16-le", "replace")
        return link, [entry.network_address for entry in answer["referral_entries"].get_value()]

    def close(self) -> None:
        """Ends every wait."""
        self._is_closed = True
        if self._connection.transport:
            with suppress(OSError):
                self._connection.transport.close()

    def _log_in(self) -> None:
        connection = self._connection
        try:
            connection.connect(timeout=self._seconds)
        except ValueError as error:
            cause = error.__cause__
            why = cause.strerror if isinstance(cause, OSError) else "it speaks no SMB 2 or 3"
            raise TimeoutError() if isinstance(cause, TimeoutError) else ConnectionError(why) from None
        if self._is_closed:
            self.close()
        user, password = self._login or ("Guest", "")
        protocol = "negotiate" if self._login else "ntlm"  # A guest must not use this machine's Kerberos ticket.
        encrypts = bool(self._login and connection.supports_encryption)
        self._session = Session(connection, user, password, require_encryption=encrypts, auth_protocol=protocol)
        try:
            self._session.connect()
        except SMBException as error:
            if isinstance(error, SMBResponseException) and error.status in _LOGIN_REFUSALS:
                raise RefusedLoginError(_LOGIN_REFUSALS[error.status]) from None
            if isinstance(error, SMBAuthenticationError) or "guest" in str(error):
                raise RefusedLoginError("unknown user" if self._login else "guests are not let in") from None
            raise
        connection.echo(self._session.session_id, self._seconds, _WANTED_CREDITS)
        # A message of three requests must fit the credits that the server gave.
        credits = min(max((self._credits() - 1) // 2, 1), _MAX_PIECE_CREDITS) if connection.supports_multi_credit else 1
        self.piece_bytes = min(credits * CREDIT_BYTES, connection.max_read_size, connection.max_transact_size)
        self._is_open = True

    def _credits(self) -> int:
        window = self._connection.sequence_window
        return window["high"] - window["low"]

    def _wait_for_credits(self, cost: int) -> None:
        """Hold `_changed` from here until they are spent."""
        if not self._changed.wait_for(lambda: self._credits() >= cost or self._is_closed, self._seconds):
            raise TimeoutError

    def _exchange(
        self, share: TreeConnect, requests: Sequence[SmbRequest], *, related: bool = False
    ) -> list[bytes | OSError]:
        """The body of each answer, which is empty at the end of a file or listing, or else its error."""
        connection, answers = self._connection, list[bytes | OSError]()
        cost = sum(max(-(-request.answer_bytes // CREDIT_BYTES), 1) for request in requests)
        with self._translating():
            with self._changed:
                self._wait_for_credits(cost)
                sent = connection.send_compound(requests, self._session.session_id, share.tree_connect_id, related)
            try:
                for request in sent:
                    try:
                        answer = connection.receive(request, timeout=self._seconds, resolve_symlinks=False)
                        answers.append(answer["data"].get_value())
                    except SMBResponseException as error:
                        answers.append(b"" if error.status in _ENDS else _error_of(error.status))
            finally:
                with self._changed:
                    self._changed.notify_all()
        return answers

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """For the library's calls that would wait for ever."""

        def hang_up() -> None:
            self._is_late = True
            self.close()

        timer = threading.Timer(self._seconds, hang_up)
        timer.daemon = True
        timer.start()
        try:
            with self._translating():
                yield
        finally:
            timer.cancel()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except SMBResponseException as error:
            raise _error_of(error.status) from None
        except (RefusedLoginError, ConnectionError, TimeoutError):
            raise
        except Exception as error:  # The library's reader passes on whatever a broken answer made it raise.
            if self._is_late or "timeout" in str(error):
                raise TimeoutError from None
            raise ConnectionError(f"the connection failed ({shown(error)})") from None


def _successes(answers: list[bytes | OSError]) -> list[bytes]:
    for answer in answers:
        if isinstance(answer, OSError):
            raise answer
    return [answer for answer in answers if isinstance(answer, bytes)]


def _status_name(status: int) -> str:
    return _STATUS_NAMES.get(status, f"status {status:#x}").removeprefix("STATUS_").replace("_", " ").lower()


def _error_of(status: int) -> OSError:
    if status == NtStatus.STATUS_ACCESS_DENIED:
        return PermissionError("access denied")
    if status == NtStatus.STATUS_BAD_NETWORK_NAME:
        return ReferralError("the server has no share of that name")
    if status in _GONE or status == NtStatus.STATUS_NOT_A_DIRECTORY:
        return FileNotFoundError("there is no such folder or file")
    if status == NtStatus.STATUS_SHARING_VIOLATION:
        return OSError("another program has locked it")
    if status == NtStatus.STATUS_PATH_NOT_COVERED:
        return ReferralError("it lies behind a DFS link that cannot be followed")
    return (ConnectionError if status in _CUT_OFF else OSError)(f"the server answered: {_status_name(status)}")
