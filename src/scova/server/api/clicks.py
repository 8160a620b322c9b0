"""How do the search page and the widget say that a visitor followed a hit?

Anyone can send this, so it only adds to a count in a report. It changes no ranking, and its answer tells nothing.
"""

from urllib.parse import parse_qsl

from aiohttp import web

from scova.access.asker import ANONYMOUS
from scova.errors import UsageError
from scova.server.gate import ASKER
from scova.server.http.choices import MAX_DEPTH, whole_number
from scova.server.service import SERVICE

_MAX_BODY_BYTES = 32 << 10
_MAX_LINK_CHARACTERS = 4096
# A beacon is sent with no CORS, and a browser would complain in the site's log of an answer that it may not load.
_HEADERS = {"Cross-Origin-Resource-Policy": "cross-origin"}


async def count_click(request: web.Request) -> web.Response:
    body = await request.clone(client_max_size=_MAX_BODY_BYTES).read()
    form = dict(parse_qsl(body.decode(errors="replace")))
    query, rank, link = form.get("q", "").strip(), whole_number(form, "rank", 0, 1, MAX_DEPTH), form.get("url", "")
    if not (query and rank):
        raise UsageError("send a form with q, rank and url")
    is_private = request[ASKER] is not ANONYMOUS
    request.app[SERVICE].tally.add_click(query, rank, link[:_MAX_LINK_CHARACTERS], is_private=is_private)
    return web.Response(status=204, headers=_HEADERS)
