"""How are the style sheets, scripts, logo and widget served?"""

import asyncio
import zlib

import orjson
from aiohttp import web

from scova.server.gate import same_for_all
from scova.server.http.guard import SANDBOX_POLICY
from scova.server.languages.phrases import spoken
from scova.server.pages.widget import widget_phrases, widget_script
from scova.server.service import SERVICE
from scova.server.templating.assets import static_file

_MEDIA_TYPES = {"css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8"}
_FOR_ANY_SITE = {"Cross-Origin-Resource-Policy": "cross-origin", "Access-Control-Allow-Origin": "*"}
_SERVED = frozenset({"base.css", "search.css", "search.js", "console.css", "console.js"})


def routes() -> list[web.RouteDef]:
    return [
        web.get("/static/{name}", same_for_all(_static)),
        web.get("/theme.css", same_for_all(_theme)),
        web.get("/logo", same_for_all(_logo)),
        web.get("/widget.js", same_for_all(_widget)),
        web.get("/widget.json", same_for_all(_widget_phrases)),
    ]


async def _static(request: web.Request) -> web.Response:
    """Pages ask for these with their checksum in the URL."""
    name = request.match_info["name"]
    if name not in _SERVED:
        raise web.HTTPNotFound
    return _asset(
        request, static_file(name), _MEDIA_TYPES[name.rpartition(".")[2]], {"Cache-Control": "max-age=31536000"}
    )


async def _theme(request: web.Request) -> web.Response:
    css = f":root{{{request.app[SERVICE].appearance.css_variables()}}}"
    return _asset(request, css.encode(), _MEDIA_TYPES["css"], {})


async def _logo(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    return _asset(request, service.logo, service.logo_type, {"Content-Security-Policy": SANDBOX_POLICY})


async def _widget(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    # In a thread, since the first request reads every catalogue.
    script = await asyncio.to_thread(widget_script, service.appearance, service.options.query_seconds)
    return _asset(request, script, _MEDIA_TYPES["js"], _FOR_ANY_SITE | {"Cache-Control": "max-age=300"})


async def _widget_phrases(request: web.Request) -> web.Response:
    """The widget asks for these with their checksum in the URL."""
    phrases = await asyncio.to_thread(widget_phrases, spoken(request.query.get("ui", "")[:35]) or "en")
    headers = _FOR_ANY_SITE | {"Cache-Control": "max-age=31536000"}
    return _asset(request, orjson.dumps(phrases), "application/json", headers)


def _asset(request: web.Request, body: bytes, media_type: str, headers: dict[str, str]) -> web.Response:
    tag = f'W/"{zlib.crc32(body):x}"'
    headers |= {"Content-Type": media_type, "ETag": tag, "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    response = web.Response(body=body, headers=headers)
    if not media_type.startswith("image/") and "gzip" in request.headers.get("Accept-Encoding", ""):
        response.enable_compression(web.ContentCoding.gzip)
    return response
