"""Does this fragment name a page of an app, as `#/guide` does, or only a place in a page?"""

import html
import re
from urllib.parse import quote

ROUTE_STARTS = ("/", "!")

_HOME_ROUTES = ("/", "!", "!/")
_FRAGMENT_PUNCTUATION = "!$'()*+,/:;=?@[]"
_NEEDS_ESCAPING = re.compile(f"[^-._~0-9A-Za-z{re.escape(_FRAGMENT_PUNCTUATION)}]").search


def split_route(url: str) -> tuple[str, str, str]:
    """`a#/guide#install` gives `a`, `#/guide` and `install`. An app's home page has no route."""
    address, _, fragment = url.partition("#")
    if not fragment.startswith(ROUTE_STARTS):
        return address, "", fragment
    route, _, place = fragment.partition("#")
    return address, "" if route in _HOME_ROUTES else f"#{route}", place


def page_address(url: str) -> str:
    """Without its fragment, unless that is a route."""
    address, route, _ = split_route(url)
    return address + route


def section_url(url: str, fragment: str) -> str:
    """`fragment` is an element's id, as attributes are stored."""
    if _NEEDS_ESCAPING(fragment):
        kept = "&%#" if fragment.startswith(ROUTE_STARTS) else "&"
        fragment = quote(html.unescape(fragment), _FRAGMENT_PUNCTUATION + kept)
    if "#" in url:  # A page with a hash route names its headings by whole fragments; any other would break the route.
        return f"{url.partition('#')[0]}#{fragment}" if fragment.startswith(ROUTE_STARTS) else url
    return f"{url}#{fragment}"
