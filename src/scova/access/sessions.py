"""Who is signed in? Sessions live in memory, so signing out or a restart ends one for good, and no backup has one."""

import hmac
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from scova.access.asker import Asker

MAX_SESSIONS = 200_000
MAX_SESSIONS_OF_ONE = 100


@dataclass(slots=True)
class Session:
    asker: Asker
    expires_at: float = 0
    key_digest: str = ""  # of the key that opened it, if one did; it ends with that key
    # Proves that a form came from a page of this session.
    form_token: str = field(default_factory=lambda: secrets.token_urlsafe(32))
    message: str = ""  # shown once, on the console's next page


class Sessions:
    def __init__(self, seconds: float, clock: Callable[[], float] = time.time) -> None:
        self.seconds, self._clock = seconds, clock
        self._sessions: dict[str, Session] = {}  # the oldest first
        self._ids: dict[Asker, list[str]] = {}

    def open(self, asker: Asker, *, replacing: str = "", key_digest: str = "") -> str:
        """Gives the new session's id. Forms that are open in other tabs go on working if the person is the same."""
        session, session_id = Session(asker, self._clock() + self.seconds, key_digest), secrets.token_urlsafe(32)
        if (before := self.get(replacing)) and (before.asker.name, before.asker.proof) == (asker.name, asker.proof):
            session.form_token = before.form_token
        self.close(replacing)
        self._make_room(asker)
        self._sessions[session_id] = session
        self._ids.setdefault(asker, []).append(session_id)
        return session_id

    def get(self, session_id: str) -> Session | None:
        session = self._sessions.get(session_id)
        return session if session and session.expires_at > self._clock() else None

    def of(self, asker: Asker) -> Session:
        """For one whom a proxy vouches for at each request, and who so has no cookie."""
        ids = self._ids.get(asker)
        return (ids and self.get(ids[-1])) or self._sessions[self.open(asker)]

    def has_expired(self, session_id: str) -> bool:
        return session_id in self._sessions and not self.get(session_id)

    def close(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            self._ids[session.asker].remove(session_id)
            if not self._ids[session.asker]:
                del self._ids[session.asker]

    def _make_room(self, asker: Asker) -> None:
        """One who signs in again and again pushes out only their own sessions."""
        if len(own := self._ids.get(asker, [])) >= MAX_SESSIONS_OF_ONE:
            self.close(own[0])
        while (oldest := next(iter(self._sessions), "")) and (
            len(self._sessions) >= MAX_SESSIONS or not self.get(oldest)
        ):
            self.close(oldest)


def matches(given: str, expected: str) -> bool:
    """Compare in constant time, whatever characters were sent."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))
