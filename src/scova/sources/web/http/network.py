"""Which addresses may a crawl connect to, and by which proxy?"""

import socket
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from aiohttp import BaseConnector, TCPConnector, ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from scova.errors import SourceError
from scova.sources.settings.values import reveal

_NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Network:
    """The parts that touch the network. `connector` is called with TCPConnector's arguments, `resolver=` among them."""

    resolver: Callable[[], AbstractResolver] = ThreadedResolver
    connector: Callable[..., BaseConnector] = TCPConnector


class PrivateAddress(OSError):
    """A site pointed at an address that it has no business with."""


class Guard(AbstractResolver):
    """A resolver that keeps a public site from sending the crawler into a private network.

    Hosts that the owner named are trusted. Others may be private only if the start host is (or there is none, as for
    a folder), and never link-local, where cloud machines keep their secrets.
    """

    def __init__(self, resolver: AbstractResolver, start_host: str | None, is_named: Callable[[str], bool]) -> None:
        self._resolver, self._start_host, self._is_named = resolver, start_host, is_named
        self._starts_inside: bool | None = None if start_host else True
        self._start_addresses: list[str] = []
        self.proxies: set[str] = set()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        if host not in self.proxies:
            await self._judge(host, [result["host"] for result in results])
        return results

    async def close(self) -> None:
        await self._resolver.close()

    async def check(self, host: str, *, by_proxy: bool) -> None:
        """Judge what the connector will not bring to `resolve`: a literal address, or a name that a proxy looks up."""
        if host != self._start_host and not self._is_named(host) and (by_proxy or _is_literal(host)):
            await self._judge(host, await self._addresses(host))

    async def _addresses(self, host: str) -> list[str]:
        if _is_literal(host):
            return [host]
        try:
            return [result["host"] for result in await self._resolver.resolve(host, 0, socket.AF_UNSPEC)]
        except (OSError, UnicodeError):
            return []  # behind a proxy, public names often do not resolve

    async def _judge(self, host: str, addresses: list[str]) -> None:
        if self._is_named(host):
            return
        if self._starts_inside is None:
            own = addresses if host == self._start_host else await self._addresses(self._start_host or "")
            self._starts_inside = bool(own) and not any(map(is_public, own))
            self._start_addresses = own
        if host == self._start_host:
            # The owner vouched for where it was at first, not for wherever its DNS points later.
            addresses = [address for address in addresses if address not in self._start_addresses]
        for address in addresses:
            if _is_link_local(address) or not (self._starts_inside or is_public(address)):
                raise PrivateAddress(f"{host} is at the private address {address}; name it in hosts to allow that")


def is_public(address: str) -> bool:
    parsed = ip_address(_unwrapped(address))
    return parsed.is_global and not parsed.is_multicast


def proxy_for(url: URL, setting: str | None) -> URL | None:
    """The source's own proxy, or else the one that the environment or the system names for this URL."""
    if setting == "none":
        return None
    text = reveal(setting) if setting else urllib.request.getproxies().get(url.scheme)
    if not text or (not setting and _bypasses_proxy(url)):
        return None
    try:
        proxy = URL(text if "://" in text else f"http://{text}")
    except ValueError:
        proxy = URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        where = "the proxy setting" if setting else f"{url.scheme}_proxy in the environment"
        raise SourceError(f"{where} is not an http:// or https:// proxy; correct it, or crawl with --proxy none")
    return proxy


def _bypasses_proxy(url: URL) -> bool:
    """As curl reads `no_proxy`: an entry such as 10.0.0.0/8 covers a host that is written as an address in it."""
    if _is_literal(host := url.host or ""):
        for entry in urllib.request.getproxies().get("no", "").replace(",", " ").split():
            with suppress(ValueError):
                if ip_address(host) in ip_network(entry, strict=False):
                    return True
    return bool(urllib.request.proxy_bypass(url.host_port_subcomponent or ""))


def _is_literal(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_link_local(address: str) -> bool:
    return ip_address(_unwrapped(address)).is_link_local


def _unwrapped(address: str) -> str:
    """The IPv4 address inside an IPv6 one, if it carries one."""
    parsed = ip_address(address)
    if not isinstance(parsed, IPv6Address):
        return address
    if parsed in _NAT64:
        return str(ip_address(parsed.packed[-4:]))
    return str(parsed.ipv4_mapped or parsed.sixtofour or address)
