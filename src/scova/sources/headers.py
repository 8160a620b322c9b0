"""What do an answer's headers say in place of its body: a download's name, a canonical URL, further pages?"""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote

from scova.indexing.fetched import HeaderLinks
from scova.pages.directives import parse_refresh
from scova.pages.further_links import leads_to_page
from scova.sources.urls import resolve_location

_MAX_NAME_CHARS = 255
_MAX_DISPOSITION_CHARS = 4096
_LINK = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^",<])*)')
_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;]*))')


def download_name(content_disposition: str | None) -> str:
    """The name that a browser would save it under, by RFC 6266 and without any folders; empty if none is given."""
    if not content_disposition:
        return ""
    message, name = Message(), ""
    message["Content-Disposition"] = content_disposition[:_MAX_DISPOSITION_CHARS].encode(errors="replace").decode()
    with suppress(ValueError, LookupError, TypeError, MessageError):
        # The library puts `filename*` last, which is the one that counts.
        for parameter, value in message.get_params([], "Content-Disposition"):
            if parameter.lower() == "filename" and isinstance(value, str):
                name = unquote(str(make_header(decode_header(value))) if value.startswith("=?") else value)
            elif parameter.lower() == "filename":
                name = collapse_rfc2231_value(value) or name
    return " ".join(re.split(r"[/\\]", name)[-1].replace("\0", " ").split())[-_MAX_NAME_CHARS:]


def header_links(url: str, link_values: Sequence[str], refresh_value: str | None) -> HeaderLinks | None:
    """Given the values of the Link headers (RFC 8288) and of Refresh. None if they lead to no page."""
    if not link_values and not refresh_value:
        return None
    canonical, refresh, pages = None, None, []
    for reference, parameters in _LINK.findall(",".join(link_values)):
        link = {name.lower(): quoted or plain for name, quoted, plain in reversed(_PARAMETER.findall(parameters))}
        # With an anchor, it speaks of another page.
        if "canonical" in link.get("rel", "").lower().split() and "anchor" not in link:
            canonical = canonical or _web_url(url, reference)
        elif leads_to_page(link) and (target := _web_url(url, reference)):
            pages.append(target)
    if (asked := parse_refresh(refresh_value or "")) and (target := _web_url(url, asked[1])):
        refresh = asked[0], target
    return HeaderLinks(canonical, refresh, pages) if canonical or refresh or pages else None


def _web_url(base: str, reference: str) -> str | None:
    url = resolve_location(base, reference)
    return url.partition("#")[0] if url and url.startswith(("http://", "https://")) else None
