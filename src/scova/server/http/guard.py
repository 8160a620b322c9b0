"""Who sent this request, to which host, and how often may they ask?"""

import ipaddress
import re
import socket
import time
from collections.abc import Callable
from functools import lru_cache

from ada_url import URL

# Everything comes from this server, and nothing inline runs.
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A crawled page or an uploaded logo gets an origin of its own, runs no script and loads nothing.
SANDBOX_POLICY = (
    "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
SAFE_HEADERS = {
    "Content-Security-Policy": PAGE_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
    "Server": "Scova",
}
_MAX_CLIENTS = 100_000
_PORT = re.compile(r"^(?:([\d.]+)|\[(.+)\])(?::\d+)?$")  # some proxies write the client's port too

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def origin_of(url: str) -> str | None:
    """`scheme://host:port` as a browser sends it, or None for what is no web address."""
    return URL(url).origin if url.lower().startswith(("http://", "https://")) and URL.can_parse(url) else None


@lru_cache(maxsize=256)
def is_own_host(header: str, names: tuple[str, ...]) -> bool:
    """Whether a Host header names this server.

    Any other name may be a stranger's domain pointed at our address, whose scripts could then read our answers.
    A bare address cannot be repointed, so all of those pass.
    """
    if any(mark in header for mark in "/\\@?# \t") or not URL.can_parse(f"http://{header}/"):
        return False
    name = URL(f"http://{header}/").hostname.removesuffix(".")
    return name in ("localhost", socket.gethostname().lower(), *names) or _address(name.strip("[]")) is not None


@lru_cache(maxsize=4096)
def client_of(peer: str, forwarded_for: str, proxies: tuple[Network, ...]) -> str | None:
    """The key under which a request is counted; None for a program on this machine.

    X-Forwarded-For is read from its end, and only as far as trusted proxies wrote it. An IPv6 client has a whole /64.
    """
    for hop in [peer, *reversed(forwarded_for.split(",") if forwarded_for else [])]:
        address = _address(_PORT.sub(r"\1\2", hop.strip()))
        if address is None:
            return "unknown"
        if not address.is_loopback and not any(address in network for network in proxies):
            break
    assert address is not None
    return None if address.is_loopback else address.packed[:8].hex()


@lru_cache(maxsize=256)
def is_among(peer: str, networks: tuple[Network, ...]) -> bool:
    address = _address(peer)
    return address is not None and any(address in network for network in networks)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


class RateLimit:
    """A token bucket for each client, in bounded memory."""

    def __init__(self, per_second: float, burst: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second, self._burst, self._clock = per_second, burst, clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait_seconds(self, client: str) -> float:
        """Take a token and return 0, or say how long until there is one."""
        now = self._clock()
        tokens, since = self._buckets.get(client, (self._burst, now))
        tokens = min(self._burst, tokens + (now - since) * self._per_second)
        if tokens < 1:
            return (1 - tokens) / self._per_second
        if len(self._buckets) >= _MAX_CLIENTS:
            self._buckets.clear()
        self._buckets[client] = (tokens - 1, now)
        return 0

    def refund(self, client: str) -> None:
        """Give back the token that was just taken."""
        tokens, since = self._buckets[client]
        self._buckets[client] = (tokens + 1, since)
