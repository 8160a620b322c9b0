"""Which cookies go with this request?

They live in memory, for one crawl. The library's jar applies RFC 6265, with a browser's bounds.
"""

from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL


class Cookies:
    """What sites have set, on top of a `given` Cookie header, whose pairs are sent until a site sets their names."""

    def __init__(self, given: str = "") -> None:
        self._given = given
        self._jar: CookieJar | None = None  # most sites set none

    def accept(self, url: URL, set_cookie_lines: Sequence[str]) -> None:
        self._opened_jar().update_cookies_from_headers([line for line in set_cookie_lines if line.isprintable()], url)

    def shared(self) -> "Cookies":
        """The same jar without the given cookies."""
        other = Cookies()
        other._jar = self._opened_jar()
        return other

    def header(self, url: str) -> str:
        """Empty if there are none."""
        if self._jar is None or not (kept := self._jar.filter_cookies(URL(url, encoded=True))):
            return self._given
        given = [pair for text in self._given.split(";") if (pair := text.strip()) and _name(pair) not in kept]
        return "; ".join([*given, *(f"{name}={cookie.coded_value}" for name, cookie in kept.items())])

    def _opened_jar(self) -> CookieJar:
        if self._jar is None:
            # "Unsafe" only lets a host be an IP address, as browsers do.
            self._jar = CookieJar(unsafe=True, quote_cookie=False)
        return self._jar


def _name(pair: str) -> str:
    return pair.partition("=")[0].strip()
