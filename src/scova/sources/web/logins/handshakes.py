"""How is a request sent with Digest or NTLM, which take several steps on one connection?"""

import hashlib
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from types import SimpleNamespace
from typing import Any, cast

from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, ClientSession, DigestAuthMiddleware
from aiohttp.client_middleware_digest_auth import DigestFunctions
from aiohttp.connector import Connection
from multidict import CIMultiDictProxy

from scova.errors import LoginError
from scova.sources.outcomes import Response, Skipped
from scova.sources.urls import origin_of
from scova.sources.web.http.client import Client, Request
from scova.sources.web.logins.password import Password

_MAX_DRAINED_BYTES = 1 << 20
_LIST_ITEM = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^,"])+')
_SCHEME = re.compile(r"([\w-]+)(?:\s+(?![\s=])(.*))?")
_ALGORITHM = re.compile(r'\balgorithm="?([\w-]+)', re.IGNORECASE)


def offered_schemes(headers: CIMultiDictProxy[str]) -> dict[str, str]:
    """The first usable challenge of each scheme in WWW-Authenticate: its parameters, by its name in lower case."""
    challenges: list[list[str]] = []
    for item in _LIST_ITEM.findall(",".join(headers.getall("WWW-Authenticate", ()))):
        if start := _SCHEME.fullmatch(item.strip()):
            challenges.append([start[1].lower(), start[2] or ""])
        elif challenges:
            challenges[-1][1] += "," + item
    usable = [it for it in challenges if not (named := _ALGORITHM.search(it[1])) or named[1].upper() in DigestFunctions]
    return {it[0]: it[1] for it in reversed(usable)}


class Handshakes:
    """Each request under way has a session to itself, with one connection.

    NTLM signs in the connection and not the request, and Digest numbers its requests, which must then come in order.
    """

    def __init__(self, client: Client, password: Password) -> None:
        self._client, self._password = client, password
        self._idle: dict[tuple[str, str], list[ClientSession]] = defaultdict(list)
        self._sessions: list[ClientSession] = []

    async def send(self, request: Request, scheme: str) -> Response | Skipped:
        idle = self._idle[origin_of(request.url), scheme]
        if not idle:
            steps = _Digest(self._password) if scheme == "Digest" else _Ntlm(self._password, scheme)
            idle.append(self._client.new_session(limit=1, middlewares=[steps], response_class=_ResponseWithCertificate))
            self._sessions.append(idle[-1])
        session = idle.pop()
        try:
            return await self._client.send(request._replace(session=session))
        finally:
            idle.append(session)

    async def close(self) -> None:
        for session in self._sessions:
            await session.close()


class _Digest:
    def __init__(self, password: Password) -> None:
        self._library = DigestAuthMiddleware(password.user, password.text)

    async def __call__(self, request: ClientRequest, handler: ClientHandlerType) -> ClientResponse:
        answers: list[ClientResponse] = []

        async def step(request: ClientRequest) -> Any:
            """The library reads only the first challenge, so it is shown no other."""
            if answers:
                await _drain(answers[-1])
            answers.append(answer := await handler(request))
            challenge = offered_schemes(answer.headers).get("digest")
            headers = {"www-authenticate": f"Digest {challenge}"} if challenge else {}
            return SimpleNamespace(status=answer.status, url=answer.url, headers=headers)

        await self._library(request, step)
        return answers[-1]


class _ResponseWithCertificate(ClientResponse):
    certificate: bytes | None = None

    async def start(self, connection: Connection) -> ClientResponse:
        if connection.transport and (tls := connection.transport.get_extra_info("ssl_object")):
            self.certificate = tls.getpeercert(binary_form=True)
        return await super().start(connection)


class _Ntlm:
    """`scheme` may also be Negotiate, under which Windows takes NTLM's messages as they are."""

    def __init__(self, password: Password, scheme: str) -> None:
        self._password, self._scheme = password, scheme

    async def __call__(self, request: ClientRequest, handler: ClientHandlerType) -> ClientResponse:
        import spnego

        request.headers.pop("Authorization", None)
        answer = await handler(request)
        if answer.status != 401:
            return answer
        context = spnego.client(
            self._password.user,
            self._password.text,
            hostname=request.url.raw_host or "",
            service="HTTP",
            channel_bindings=_channel_bindings(cast(_ResponseWithCertificate, answer).certificate),
            protocol="ntlm",
            options=spnego.NegotiateOptions.use_ntlm,
        )
        answer = await self._step(request, handler, answer, context.step())
        if answer.status != 401:
            return answer
        try:
            token = context.step(b64decode(offered_schemes(answer.headers)[self._scheme.lower()]))
        except Exception:  # The library's parser lets several kinds through.
            answer.close()
            raise LoginError(
                f"{request.url.origin()} asks for {self._scheme} but does not go on with NTLM. Scova does not speak "
                "Kerberos; sign in with a browser, and give its cookies with --cookie-file"
            ) from None
        return await self._step(request, handler, answer, token)

    async def _step(
        self, request: ClientRequest, handler: ClientHandlerType, last: ClientResponse, token: bytes | None
    ) -> ClientResponse:
        await _drain(last)
        request.headers["Authorization"] = f"{self._scheme} {b64encode(token or b'').decode()}"
        return await handler(request)


def _channel_bindings(certificate: bytes | None) -> Any:
    """RFC 5929's `tls-server-end-point`, which Windows asks for under the name Extended Protection."""
    from cryptography import x509
    from spnego.channel_bindings import GssChannelBindings

    if not certificate:
        return None
    algorithm = x509.load_der_x509_certificate(certificate).signature_hash_algorithm
    name = algorithm.name if algorithm and algorithm.name not in ("md5", "sha1") else "sha256"
    return GssChannelBindings(application_data=b"tls-server-end-point:" + hashlib.new(name, certificate).digest())


async def _drain(answer: ClientResponse) -> None:
    """So that the next step has the same connection."""
    left = _MAX_DRAINED_BYTES
    while left > 0 and (data := await answer.content.readany()):
        left -= len(data)
    answer.release()
