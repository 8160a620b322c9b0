"""Is the session still open, or must Scova sign in again before it believes this answer?"""

import asyncio
from collections import deque
from time import monotonic

from scova.errors import LoginError
from scova.sources.outcomes import Response, Skipped
from scova.sources.policy.notices import MAX_NOTICE_BYTES
from scova.sources.web.http.client import Client, Request
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.logins.signing_in import SignIn

_RECENT_PAGES = 4
# With no witness, only signing in again can tell. After so many times in vain, that is done once in a while.
_MAX_SIGN_INS_IN_VAIN = 3
_SECONDS_BETWEEN_SIGN_INS = 60


class FormSession:
    """A page that is closed to this user looks like an ended session, so a *witness* tells them apart.

    That is a page which is open with the session and closed without it.
    """

    def __init__(self, client: Client, sign_in: SignIn) -> None:
        self._client, self._sign_in, self._signs = client, sign_in, sign_in.signs
        self._cookies: Cookies | None = None
        self._turn = asyncio.Lock()
        self._failure: LoginError | None = None
        self._witness: str | None = None
        self._recent = deque([sign_in.start_url], _RECENT_PAGES)  # open, and not yet tried as a witness
        self._checks = self._in_vain = 0
        self._signed_in_at = 0.0

    async def get(self, request: Request) -> Response | Skipped:
        if self._turn.locked() or not self._cookies:
            async with self._turn:
                if not self._cookies:
                    await self._renew()
        cookies = self._cookies
        answer = await self._client.send(request._replace(cookies=cookies))
        if not self._signs.seems_signed_out(answer):
            if not self._witness and isinstance(answer, Response) and answer.status in (200, 304):
                self._recent.append(request.url)
            return answer
        checks = self._checks
        async with self._turn:
            if cookies is not self._cookies:
                answer = await self._send_if_signed_in(request)
                if not self._signs.seems_signed_out(answer):
                    return answer
            elif checks != self._checks:
                return answer  # The session was found open after this answer came.
            return await self._after_signing_in(request) if await self._has_ended() else answer

    async def _has_ended(self) -> bool:
        self._checks += 1
        while not self._witness and self._recent:
            url = self._recent.popleft()
            self._witness = url if await self._seems_closed(url, self._sign_in.first_cookies()) else None
        if self._witness:
            return await self._seems_closed(self._witness, self._cookies)
        return self._in_vain < _MAX_SIGN_INS_IN_VAIN or monotonic() - self._signed_in_at > _SECONDS_BETWEEN_SIGN_INS

    async def _after_signing_in(self, request: Request) -> Response | Skipped:
        await self._renew()
        answer = await self._send_if_signed_in(request)
        if self._signs.seems_signed_out(answer):
            self._witness, self._in_vain = None, self._in_vain + 1
        elif isinstance(answer, Response) and answer.status in (200, 304):
            self._witness = self._witness or request.url
        return answer

    async def _renew(self) -> None:
        self._cookies = None
        if self._failure:
            raise self._failure
        try:
            self._cookies, self._signed_in_at = await self._sign_in.run(), monotonic()
        except LoginError as failure:
            self._failure = failure
            raise

    async def _send_if_signed_in(self, request: Request) -> Response | Skipped:
        if self._failure:
            raise self._failure
        return await self._client.send(request._replace(cookies=self._cookies))

    async def _seems_closed(self, url: str, cookies: Cookies | None) -> bool:
        answer = await self._client.send(Request(url, cut_at_bytes=MAX_NOTICE_BYTES, cookies=cookies))
        return self._signs.seems_signed_out(answer)
