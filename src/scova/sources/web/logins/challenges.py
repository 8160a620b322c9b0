"""How is a site's HTTP 401 answered, so that a wrong password is tried only once?"""

import asyncio
import re
from typing import NamedTuple

from scova.errors import LoginError
from scova.sources.outcomes import Response, Skipped
from scova.sources.policy.notices import is_login_address
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of
from scova.sources.web.http.client import Client, Request, secret_headers
from scova.sources.web.logins.handshakes import Handshakes, offered_schemes
from scova.sources.web.logins.password import Password

_REALM = re.compile(r'realm="([^"]*)"', re.IGNORECASE)


class _Challenge(NamedTuple):
    scheme: str
    place: str


class ChallengeLogin:
    """Until the password has opened something, each URL is first asked for without it.

    That shows which scheme the site wants, so that a Digest or NTLM password never travels as plain text, and lets
    the first URL that needs the password try it alone.
    """

    def __init__(self, client: Client, source: Source, password: Password) -> None:
        self._client, self._password, self._location = client, password, source.location
        self._handshakes = Handshakes(client, password)
        self._basic = secret_headers(source)["Authorization"]
        self._turn = asyncio.Lock()
        self._proof: tuple[Request, _Challenge] | None = None  # what the password has opened
        self._checks = 0  # of that proof, begun so far
        self._refusal: LoginError | None = None
        self._has_passed_unasked = self._has_stopped_working = False

    async def get(self, request: Request) -> Response | Skipped:
        if self._turn.locked():
            async with self._turn:
                pass
        if self._has_stopped_working and self._refusal:
            raise self._refusal
        if not self._proof:
            return await self._get_unproven(request)
        answer = await self._send(request, self._proof[1].scheme)
        if not _is_refusal(answer):
            return answer
        assert isinstance(answer, Response)
        if (scheme := _challenge_of(answer, self._password.user).scheme) != self._proof[1].scheme:
            answer = await self._send(request, scheme)
        if _is_refusal(answer):
            await self._check_proof(*self._proof)
        return answer

    @property
    def refusal(self) -> LoginError | None:
        """If the password was refused somewhere, and works nowhere."""
        return self._refusal if self._has_stopped_working or not self._proof else None

    async def close(self) -> None:
        await self._handshakes.close()

    async def _get_unproven(self, request: Request) -> Response | Skipped:
        is_robots = request.url.endswith("/robots.txt")
        is_enough = is_robots or self._refusal is not None
        anonymous = await self._client.send(request if is_enough else request._replace(wants_body=_no_body))
        if isinstance(anonymous, Skipped) or _says_nothing(anonymous):
            return anonymous
        if anonymous.status != 401 and (anonymous.status in (200, 404) if is_robots else is_enough):
            return anonymous
        # Some sites never ask, and just show more to those who send a login.
        challenge = _challenge_of(anonymous, self._password.user)
        if anonymous.status != 401 and self._has_passed_unasked:
            return await self._try(request, challenge, anonymous)
        async with self._turn, self._password.turn(challenge.place):
            if not self._proof:
                return await self._try(request, challenge, anonymous)
        return await self.get(request)

    async def _try(self, request: Request, challenge: _Challenge, anonymous: Response) -> Response | Skipped:
        if not (refusal := self._password.earlier_refusal(challenge.place)):
            answer = await self._send(request, challenge.scheme)
            if isinstance(answer, Skipped) or _says_nothing(answer):
                return answer
            if answer.status != 401:
                self._has_passed_unasked |= anonymous.status != 401
                if _is_closed(anonymous) and answer.status not in (anonymous.status, 403) and not self._proof:
                    self._proof = Request(request.url, _no_body), challenge
                    self._password.note_accepted(challenge.place)
                return answer
            refusal = self._password.note_refused(challenge.place, self._cause(answer, challenge))
        self._refusal = refusal
        if anonymous.status != 401:
            raise refusal
        return anonymous  # The password may be meant for another part of the site.

    async def _check_proof(self, request: Request, challenge: _Challenge) -> None:
        """A page is refused. Raises LoginError if that is because the password has been changed meanwhile."""
        checks = self._checks
        async with self._turn:
            if checks == self._checks and not self._has_stopped_working:
                self._checks += 1
                answer = await self._send(request, challenge.scheme)
                if isinstance(answer, Response) and answer.status == 401:
                    self._refusal = self._password.note_refused(challenge.place, self._cause(answer, challenge))
                    self._has_stopped_working = True
        if refusal := self.refusal:
            raise refusal

    async def _send(self, request: Request, scheme: str) -> Response | Skipped:
        if scheme != "Basic":
            return await self._handshakes.send(request, scheme)
        return await self._client.send(request._replace(headers={**request.headers, "Authorization": self._basic}))

    def _cause(self, answer: Response, challenge: _Challenge) -> str:
        url = self._location if answer.url.endswith("/robots.txt") else answer.url
        cause = f"{url} answered HTTP 401 to the user and password, sent by {challenge.scheme}"
        offered = offered_schemes(answer.headers)
        if offered and challenge.scheme.lower() not in offered:
            return f"{cause}; it asks for {', '.join(offered).title()[:40]}, for which a token goes in --header"
        if challenge.scheme in ("NTLM", "Negotiate") and not _names_its_domain(self._password.user):
            return f"{cause}; the user may need its domain, as in DOMAIN\\user"
        return cause


def _no_body(url: str, media_type: str) -> bool:
    return False


def _says_nothing(answer: Response) -> bool:
    return answer.status >= 500 or answer.status in (408, 429)


def _is_closed(answer: Response) -> bool:
    return answer.status in (401, 403, 404) or is_login_address(answer.location or "")


def _is_refusal(answer: Response | Skipped) -> bool:
    return isinstance(answer, Response) and answer.status == 401


def _names_its_domain(user: str) -> bool:
    return "\\" in user or "@" in user


def _challenge_of(answer: Response, user: str) -> _Challenge:
    offered = offered_schemes(answer.headers) if answer.status == 401 else {}
    # IIS adds its default domain to a user only for Basic.
    windows = ("NTLM", "Basic") if _names_its_domain(user) else ("Basic", "NTLM")
    # Under TLS, Basic is as safe as the others, and gets through any proxy.
    liked = ("Basic",) * answer.url.startswith("https:") + ("Digest", *windows, "Negotiate")
    scheme = next((name for name in liked if name.lower() in offered), "Basic")
    realm = _REALM.search(offered.get(scheme.lower(), ""))
    return _Challenge(scheme, f"{origin_of(answer.url)} {realm[1] if realm else ''}")
