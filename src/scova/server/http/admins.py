"""Who is the admin? Whoever holds the secret, or a session opened with it."""

import errno
import hmac
import os
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from scova.errors import StorageError, UsageError
from scova.store.access import make_index_folder

SECRET_FILE = "console-secret"
SECRET_VARIABLE = "SCOVA_CONSOLE_SECRET"
SESSION_SECONDS = 12 * 3600
_MIN_SECRET_CHARACTERS = 16


def load_secret(folder: Path) -> tuple[str, str]:
    """The secret and where it is kept. At first start one is made, in a file that only its owner can read."""
    if secret := os.environ.get(SECRET_VARIABLE, "").strip():
        place = f"${SECRET_VARIABLE}"
    else:
        path = folder / SECRET_FILE
        try:
            make_index_folder(folder)
            if not path.exists():
                _write_new_secret(path)
            secret, place = path.read_text("utf-8-sig", "replace").strip(), str(path)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # visitors need no console
                return secrets.token_urlsafe(24), f"no file yet, since the disk is full; set ${SECRET_VARIABLE} instead"
            raise StorageError(f"cannot keep the console's secret in {path}: {error.strerror}") from None
    if len(secret) < _MIN_SECRET_CHARACTERS:
        raise UsageError(
            f"the console's secret in {place} has under {_MIN_SECRET_CHARACTERS} characters; "
            "lengthen it, or delete it to have one made"
        )
    return secret, place


def _write_new_secret(path: Path) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "w") as file:
            file.write(secrets.token_urlsafe(24) + "\n")
    except OSError:
        path.unlink()  # an empty file would stop every later start
        raise


def matches(given: str, expected: str) -> bool:
    """Compare in constant time, whatever characters were sent."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


@dataclass
class Session:
    form_token: str  # proves that a form came from a page of this session
    expires_at: float
    message: str = ""  # shown once, on the next page


class Admins:
    """Sessions live in memory: signing out or restarting the server ends them for good."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        self._sessions: dict[str, Session] = {}

    def is_secret(self, given: str) -> bool:
        return matches(given.strip(), self._secret)

    def open_session(self) -> str:
        now, key = time.time(), secrets.token_urlsafe(32)
        self._sessions = {old: session for old, session in self._sessions.items() if session.expires_at > now}
        self._sessions[key] = Session(secrets.token_urlsafe(32), now + SESSION_SECONDS)
        return key

    def session(self, key: str) -> Session | None:
        session = self._sessions.get(key)
        return session if session and session.expires_at > time.time() else None

    def close_session(self, key: str) -> None:
        self._sessions.pop(key, None)
