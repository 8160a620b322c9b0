"""Which cookies for this site are in a file that was exported from a browser?"""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from yarl import URL

from scova.errors import LoginError
from scova.sources.web.http.lines import text_lines

_MAX_FILE_BYTES = 64 << 20
# A later time is in milliseconds, as some exporters write it.
_MAX_SECONDS = 3e11


class _Cookie(NamedTuple):
    domain: str
    covers_subdomains: bool
    path: str
    is_secure: bool
    expires: float  # 0 or less for a session's
    name: str
    value: str

    def is_for(self, host: str) -> bool:
        domain = self.domain.lower().lstrip(".")
        return host == domain or (self.covers_subdomains and host.endswith(f".{domain}"))

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires / (1000 if self.expires > _MAX_SECONDS else 1) < time.time()


def read_cookie_file(path: Path, start: URL) -> list[str]:
    """Set-Cookie lines for the host of `start`, from a cookies.txt or from JSON. Raises LoginError."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
    except OSError as error:
        raise LoginError(f"cannot read the cookie file {path}: {error.strerror}") from None
    lines, host = text_lines(data), start.raw_host or ""
    try:
        text = "".join(lines)
        cookies = list(_from_json(json.loads(text)) if text.startswith(("[", "{")) else _from_table(lines))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        cookies = []
    if not cookies:
        raise LoginError(f"{path} holds no cookies in Netscape's format (cookies.txt) or as JSON; export them again")
    if not (own := [it for it in cookies if it.is_for(host)]):
        raise LoginError(f"{path} holds no cookie for {host}; sign in there with the browser, and export them again")
    if not (live := [it for it in own if not it.has_expired]):
        raise LoginError(f"the cookies for {host} in {path} have expired; sign in, and export them again")
    return [f"{it.name}={it.value}; Path={it.path or '/'}{'; Secure' * it.is_secure}" for it in live]


def _from_table(lines: list[str]) -> Iterator[_Cookie]:
    for line in (it.removeprefix("#HttpOnly_") for it in lines):
        # An editor may have turned the tabs into spaces, and an empty value leaves a field out.
        fields = [*(line.split("\t") if "\t" in line else line.split(None, 6)), ""]
        if len(fields) >= 7 and not line.startswith("#") and fields[1].upper() in ("TRUE", "FALSE"):
            domain, subdomains, path, secure, expires, name, value = fields[:7]
            is_wide = subdomains.upper() == "TRUE" or domain.startswith(".")
            host = domain.partition(":")[0] if domain.count(":") == 1 else domain  # wget adds the port
            yield _Cookie(host, is_wide, path, secure.upper() == "TRUE", float(expires or 0), name, value)


def _from_json(document: Any) -> Iterator[_Cookie]:
    """As browser extensions, Playwright, Puppeteer and Selenium write it."""
    for it in document["cookies"] if isinstance(document, dict) else document:
        expires = it.get("expirationDate") or it.get("expires") or it.get("expiry")
        yield _Cookie(
            it["domain"],
            it["domain"].startswith(".") or it.get("hostOnly") is False,
            it.get("path", "/"),
            bool(it.get("secure")),
            expires if isinstance(expires, int | float) else 0,
            it["name"],
            it["value"],
        )
