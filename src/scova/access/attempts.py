"""Does this answer from the provider belong to a sign-in that this browser began, lately, and has not finished?

All that is known of an attempt travels, sealed, as its `state`. So strangers who begin many take no memory.
"""

import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

import orjson
from cryptography.fernet import Fernet, InvalidToken

from scova.access.people import SignInError
from scova.access.sessions import matches

ATTEMPT_SECONDS = 15 * 60


class SignInAttempt(NamedTuple):
    browser: str  # the value of a cookie
    back_to: str
    nonce: str
    verifier: str  # PKCE's
    expires_at: float


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._seal = clock, Fernet(Fernet.generate_key())
        self._finished: dict[str, float] = {}  # when each may be forgotten, by nonce, the earliest first

    def begin(self, browser: str, back_to: str) -> tuple[SignInAttempt, str]:
        """The attempt, and its state."""
        nonce, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(32)
        attempt = SignInAttempt(browser, back_to, nonce, verifier, self._clock() + ATTEMPT_SECONDS)
        return attempt, self._seal.encrypt(orjson.dumps(list(attempt))).decode().rstrip("=")

    def resume(self, state: str, browser: str) -> SignInAttempt:
        try:
            attempt = SignInAttempt(*orjson.loads(self._seal.decrypt(state + "=" * (-len(state) % 4))))
        except (InvalidToken, ValueError):
            raise SignInError("its state was not made by this server, or is from before a restart") from None
        if attempt.expires_at <= self._clock():
            raise SignInError(f"it has expired: it was begun over {ATTEMPT_SECONDS // 60} minutes ago")
        if not matches(browser, attempt.browser):
            raise SignInError("it was begun in another browser, or the browser keeps no cookies")
        self._check_is_new(attempt)
        return attempt

    def finish(self, attempt: SignInAttempt) -> None:
        self._check_is_new(attempt)  # the same answer may have come twice at once
        now = self._clock()
        while (oldest := next(iter(self._finished), "")) and self._finished[oldest] <= now:
            del self._finished[oldest]
        self._finished[attempt.nonce] = now + ATTEMPT_SECONDS

    def _check_is_new(self, attempt: SignInAttempt) -> None:
        if attempt.nonce in self._finished:
            raise SignInError("it is replayed: this answer of the provider was used before")
