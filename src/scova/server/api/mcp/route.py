"""How does a request for `/mcp` reach the protocol's library, which speaks ASGI and takes a second to import?"""

import asyncio
from collections.abc import MutableMapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from aiohttp import web

from scova.access.asker import Role
from scova.errors import how_to_install
from scova.server.gate import is_own_origin, needs
from scova.server.refusals import RefusedError
from scova.server.service import SERVICE

MAX_BODY_BYTES = 256 << 10

_Message = MutableMapping[str, Any]


def routes() -> list[web.RouteDef]:
    """The server keeps no sessions, so there is no stream to GET and nothing to DELETE."""
    return [web.post("/mcp", needs(Role.ANYONE, _handle))]


async def _handle(request: web.Request) -> web.Response:
    origin = request.headers.get("Origin")
    if origin is not None and not is_own_origin(request, origin):
        raise RefusedError(403, "a page of another site may not use /mcp")
    if not find_spec("mcp"):
        raise RefusedError(501, f"this needs the extra `mcp`; {how_to_install('mcp')}")
    body = await request.clone(client_max_size=MAX_BODY_BYTES).read()
    # In a thread, so that visitors are served during the first import.
    protocol = await asyncio.to_thread(import_module, "scova.server.api.mcp.protocol")

    incoming: asyncio.Queue[_Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[_Message] = []

    async def send(message: _Message) -> None:
        sent.append(message)

    headers = [(name.lower(), value) for name, value in request.raw_headers]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b"", "headers": headers}
    await protocol.answer(request, request.app[SERVICE].appearance.name, scope, incoming.get, send)
    start, *pieces = sent
    kept = {name.decode(): value.decode() for name, value in start["headers"] if name != b"content-length"}
    return web.Response(status=start["status"], headers=kept, body=b"".join(it.get("body", b"") for it in pieces))
