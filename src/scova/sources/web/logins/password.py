"""May this password be tried here, or has it been refused before?

Sites lock an account after a few wrong passwords, so a refusal is noted in the index, where later crawls and checks
find it.
"""

import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import AsyncFileLock

from scova.errors import LoginError
from scova.sources.settings.source import Source
from scova.store.access import make_file, make_folder
from scova.store.manifest import MANIFEST_NAME
from scova.store.writer import REFUSALS_NAME

# Enough to notice a new password, and too little to recover one from.
_FINGERPRINT_BYTES = 3


class Password:
    """A `place` is where one account is checked: a form's address, or an origin with its realm."""

    def __init__(self, source: Source, index: Path | None) -> None:
        self.user, self.text = source.credentials() or ("", "")
        self._may_retry, self._created = source.retry_login, time.time()
        # An index whose only source failed has no manifest.
        has_index = index and any((index / name).exists() for name in (MANIFEST_NAME, REFUSALS_NAME))
        self._folder = index / REFUSALS_NAME if index and has_index else None
        self._causes: dict[str, str] = {}  # of this run's refusals, by place

    @asynccontextmanager
    async def turn(self, place: str) -> AsyncIterator[None]:
        """Hold this for a try, so that other sources and processes with the same account wait for its outcome."""
        lock = None
        with suppress(OSError):  # A check may run under an account that only reads the index.
            if self._folder:
                make_folder(self._folder, self._folder.parent)
                make_file(path := self._folder / f"{self._account(place)}.lock", self._folder.parent)
                lock = await AsyncFileLock(path, run_in_executor=False).acquire()
        try:
            yield
        finally:
            if lock:
                await lock.lock.release()

    def earlier_refusal(self, place: str) -> LoginError | None:
        if place not in self._causes and (notes := self._notes(place)):
            note = self._note(place)
            # Another source of this run may have made the one further try already.
            if note in notes and not (self._may_retry and note.stat().st_mtime < self._created):
                day = time.strftime("%Y-%m-%d", time.localtime(note.stat().st_mtime))
                self._causes[place] = f"on {day}, {note.read_text('utf-8', 'replace')}"
        return self._error(place) if place in self._causes else None

    def note_refused(self, place: str, cause: str) -> LoginError:
        self._causes[place] = cause.replace(self.text, "…") if len(self.text) > 5 else cause
        with suppress(OSError):
            if self._folder:
                make_file(self._note(place), self._folder.parent)
                self._note(place).write_text(self._causes[place], "utf-8", "replace")
        return self._error(place)

    def note_accepted(self, place: str) -> None:
        with suppress(OSError):
            if self._notes(place):
                self._note(place).unlink()

    def _error(self, place: str) -> LoginError:
        advice = "Correct the login"
        if self._folder:
            advice = (
                "Scova does not try this password again, so that the account is not locked. Correct the login, or if "
                'it is right, run once with --retry-login ("Try the login again" in the console)'
            )
        return LoginError(f"the login was refused: {self._causes[place]}. {advice}", is_refusal=True)

    def _notes(self, place: str) -> list[Path]:
        return list(self._folder.glob(f"{self._account(place)}-*")) if self._folder else []

    def _note(self, place: str) -> Path:
        return (self._folder or Path()) / f"{self._account(place)}-{self._fingerprint}"

    def _account(self, place: str) -> str:
        return hashlib.sha256(f"{place}\n{self.user}".encode(errors="replace")).hexdigest()[:24]

    @cached_property
    def _fingerprint(self) -> str:
        secret, salt = self.text.encode(errors="replace"), self.user.encode(errors="replace")
        return hashlib.pbkdf2_hmac("sha256", secret, salt, 100_000, _FINGERPRINT_BYTES).hex()
