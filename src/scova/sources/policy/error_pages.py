"""Is this page what the site shows, with status 200, for an address that does not exist?"""

import html
import re
import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

from scova.pages.documents.kinds import Kind, kind_of
from scova.sources.outcomes import Response, Skipped
from scova.sources.scope import Scope
from scova.sources.urls import origin_of

if TYPE_CHECKING:  # A folder's crawl must not wait for the HTTP client to load.
    from scova.sources.web.http.fetcher import Fetcher

INDEX_NAME = re.compile(r"(?<=/)(?:index|default)\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)

_MAX_BYTES = 1 << 20
_NOT_TEXT = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
# Bytes that are not UTF-8 count as letters, so words are told apart whatever the encoding.
_WORD = re.compile(r"[\w\udc80-\udcff]+")
_DIGIT = re.compile(r"\d")
_ERROR_ADDRESS = re.compile(r"404|not.?found|error|missing", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rb"""<[\w-]*input\b[^<]*\stype\s*=\s*["']?password\b""", re.IGNORECASE)


@dataclass(frozen=True)
class ErrorPage:
    """What two made-up addresses had in common, and how many words changed between them."""

    size: int
    words: frozenset[str]
    changing_words: int

    def matches(self, url: str, body: bytes) -> bool:
        if abs(len(body) - self.size) > self.size // 4 + 4 * len(url):
            return False
        words = words_of(text_of(body))
        return self.words <= words and len(plain_words(words - self.words - address_words(url))) <= self.changing_words


class ErrorPages:
    """Those of a site, one for each origin that has been probed and has one."""

    def __init__(self, fetcher: "Fetcher", scope: Scope) -> None:
        self._fetcher, self._scope = fetcher, scope
        self._by_origin: dict[str, ErrorPage] = {}

    async def probe(self, origin: str) -> None:
        folder = self._scope.folder if self._scope.folder.startswith(origin + "/") else origin + "/"
        if error_page := await find_error_page(self._fetcher, self._scope, folder):
            self._by_origin[origin] = error_page

    def are_sent_by(self, url: str) -> bool:
        return bool(self._by_origin) and origin_of(url) in self._by_origin

    def matches(self, url: str, body: bytes) -> bool:
        # Some sites show their home page for whatever is missing.
        if not self.are_sent_by(url) or INDEX_NAME.sub("", url) in (self._scope.folder, origin_of(url) + "/"):
            return False
        return url != self._scope.landing and self._by_origin[origin_of(url)].matches(url, body)


async def find_error_page(fetcher: "Fetcher", scope: Scope, folder: str) -> ErrorPage | None:
    """Ask for a page that cannot exist, and if one comes, for another."""

    def judge(hop: str) -> Skipped | None:
        return None if "scova-probe" in hop and scope.covers_host(hop) else scope.judge(hop)

    samples = []
    for _ in range(2):
        url = f"{folder}scova-probe-0{secrets.token_hex(6)}.html"
        answer = await fetcher.follow(url, _is_readable, judge)
        if not isinstance(answer, Response) or not answer.body or len(answer.body) > _MAX_BYTES:
            return None
        # A redirect may well lead to a real page, such as the home page.
        if answer.url != url and not _ERROR_ADDRESS.search(answer.url.split("/", 3)[3].partition("?")[0]):
            return None
        samples.append((len(answer.body), plain_words(words_of(text_of(answer.body)) - address_words(url))))
    (size, first), (_, second) = samples
    shared = first & second
    return ErrorPage(size, frozenset(shared), max(len(first), len(second)) - len(shared)) if shared else None


def asks_for_password(body: bytes) -> bool:
    return _PASSWORD_FIELD.search(body) is not None


def _is_readable(url: str, media_type: str) -> bool:
    return kind_of(media_type) is Kind.PAGE or media_type == "text/plain"


def text_of(body: bytes) -> str:
    return html.unescape(_NOT_TEXT.sub(" ", body.decode("utf-8", "surrogateescape")))


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower().replace("_", " ")))


def address_words(url: str) -> set[str]:
    """As a page would echo them, in bytes or with those that are not UTF-8 replaced."""
    return words_of(f"{unquote(url)} {unquote(url, errors='surrogateescape')}")


def plain_words(words: set[str]) -> set[str]:
    """Without those that hold a digit: times, counters and request ids."""
    return {word for word in words if word.isalpha() or not _DIGIT.search(word)}
