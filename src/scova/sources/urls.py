"""Which one spelling of this URL is fetched?"""

import fnmatch
import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, quote, urlsplit

from ada_url import join_url

from scova.pages.routes import split_route

# Only names that never choose content. `sid` and its like often do, so they go only with a value like a session's.
_TRACKING = (
    "utm_*", "pk_campaign", "pk_kwd", "mtm_*", "fbclid", "gclid", "gclsrc", "gbraid", "wbraid", "dclid", "msclkid",
    "yclid", "twclid", "ttclid", "igshid", "mc_cid", "mc_eid", "_ga", "_gl", "_hsenc", "_hsmi", "mkt_tok", "srsltid",
    "phpsessid", "jsessionid", "aspsessionid*", "cfid", "cftoken", "oscsid", "zenid", "visitorid", "visitor_id",
)  # fmt: skip
_SESSION = r"(?:sid|s|sess|session|sessid|session_?id)=(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{16,}"
# The column headings of a folder's listing, by Apache and by nginx's fancyindex.
_LISTING_ORDER = re.compile(r"C=[NMSD][;&]O=[AD](?:[;&][FV]=\d)*")
_PATH_SESSION = re.compile(r";jsessionid=[^/;?]*", re.IGNORECASE)


def origin_of(url: str) -> str:
    """`scheme://host[:port]` of a URL in the standard's form."""
    return url[: url.find("/", 8)]


def resolve_location(base: str, location: str | None) -> str | None:
    """Where a redirect or a sitemap's entry leads; None if it is no URL."""
    if not location:
        return None
    try:
        # Bytes that are not UTF-8 go back to the server as they came.
        return join_url(base, quote(location.strip(), safe=bytes(range(0x20, 0x7F)), errors="surrogateescape"))
    except ValueError:
        return None


class Speller:
    """Drops a URL's fragment, login, and the parameters that name a visitor or a campaign or that sort a listing."""

    def __init__(self, ignore_parameters: Sequence[str] = ()) -> None:
        self._is_ignored = re.compile("|".join(map(fnmatch.translate, (*_TRACKING, *ignore_parameters))), re.I).match
        self._is_session = re.compile(_SESSION, re.IGNORECASE).fullmatch

    def __call__(self, url: str) -> str:
        url = without_login(url.partition("#")[0])
        address, _, query = url.partition("?")
        if ";" in address:
            address = _PATH_SESSION.sub("", address)
        if not query or _LISTING_ORDER.fullmatch(query):
            return address
        pairs = query.split("&")
        kept = [pair for pair in pairs if not (self._is_ignored(pair.partition("=")[0]) or self._is_session(pair))]
        return f"{address}?{'&'.join(kept)}" if kept else address

    def page(self, url: str) -> str:
        """The same, but a hash route stays."""
        return self(url) + split_route(url)[1] if "#" in url else self(url)


def without_login(url: str) -> str:
    if "@" not in url or "@" not in (origin := origin_of(url)):
        return url
    return url[: url.find("://") + 3] + url[origin.rfind("@") + 1 :]


def is_login_form(url: str, login_url: str) -> bool:
    """Is it the form's address, perhaps with a page to return to?"""
    address, _, query = url.partition("?")
    login_address, _, login_query = login_url.partition("?")
    if address != login_address:
        return False
    if login_query:
        return set(parse_qsl(login_query)) <= set(parse_qsl(query))
    # A form on the home page shares its address with all that the same script serves.
    return not query or not re.search(r"/(?:index\.\w+)?$", address)


def site_of(url: str) -> str:
    """A move to https, or to or from www, is one within the site, whatever its status."""
    return urlsplit(url).netloc.removeprefix("www.")
