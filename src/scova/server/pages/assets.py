"""How are the style sheets, scripts, logo and widget served?"""

import zlib
from functools import lru_cache

import orjson
from aiohttp import web

from scova.server.http.guard import SANDBOX_POLICY
from scova.server.records.appearance import Appearance
from scova.server.service import SERVICE
from scova.server.templating.rendering import static_files
from scova.server.templating.translations import LANGUAGES, translate

_MEDIA_TYPES = {"css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8"}
_WIDGET_WORDS = (
    "Search",
    "Close",
    "No results",
    "1 result",
    "{count} results",
    "More results",
    "Did you mean:",
    "Showing results for",
    "Search instead for",
    "These results are the closest to your words.",
    "Close match",
    "Exact matches only",
    "Include close matches",
    "Copy address",
    "Copied",
    "The search did not answer. Try again in a moment.",
)


def routes() -> list[web.RouteDef]:
    return [
        web.get("/static/{name}", _static),
        web.get("/theme.css", _theme),
        web.get("/logo", _logo),
        web.get("/widget.js", _widget),
    ]


async def _static(request: web.Request) -> web.Response:
    """Pages ask for these with their checksum in the URL."""
    name = request.match_info["name"]
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2])
    if name not in static_files() or not media_type:
        raise web.HTTPNotFound
    return _asset(request, static_files()[name], media_type, {"Cache-Control": "max-age=31536000"})


async def _theme(request: web.Request) -> web.Response:
    css = f":root{{{request.app[SERVICE].appearance.css_variables()}}}"
    return _asset(request, css.encode(), _MEDIA_TYPES["css"], {})


async def _logo(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    return _asset(request, service.logo, service.logo_type, {"Content-Security-Policy": SANDBOX_POLICY})


async def _widget(request: web.Request) -> web.Response:
    headers = {
        "Cache-Control": "max-age=300",
        "Cross-Origin-Resource-Policy": "cross-origin",
        "Access-Control-Allow-Origin": "*",
    }
    return _asset(request, _widget_script(request.app[SERVICE].appearance), _MEDIA_TYPES["js"], headers)


@lru_cache(maxsize=1)
def _widget_script(appearance: Appearance) -> bytes:
    css = f"{static_files()['widget.css'].decode()}.widget{{{appearance.css_variables()}}}"
    words = {language: {text: translate(language, text) for text in _WIDGET_WORDS} for language in LANGUAGES}
    return b"%s(%s);\n" % (static_files()["widget.js"].rstrip(), orjson.dumps({"css": css, "languages": words}))


def _asset(request: web.Request, body: bytes, media_type: str, headers: dict[str, str]) -> web.Response:
    tag = f'W/"{zlib.crc32(body):x}"'
    headers |= {"Content-Type": media_type, "ETag": tag, "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    response = web.Response(body=body, headers=headers)
    if media_type.startswith("text/") and "gzip" in request.headers.get("Accept-Encoding", ""):
        response.enable_compression(web.ContentCoding.gzip)
    return response
