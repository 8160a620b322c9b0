"""How is the server set up, from flags and the [serve] table of scova.toml?"""

import ipaddress
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ada_url import URL

from scova.cores import usable_cores
from scova.errors import UsageError
from scova.server.http.guard import Network, origin_of
from scova.sources.settings.checking import setting_name


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str | None = None  # ends in "/"
    allow_hosts: tuple[str, ...] = ()
    allow_origins: tuple[str, ...] = ()
    trusted_proxies: tuple[Network, ...] = ()
    rate_limit: float = 30.0  # requests a second from one client, on average
    query_seconds: float = 10.0
    translations: tuple[Path, ...] = ()  # the owner's gettext files
    workers: int = field(default_factory=lambda: min(usable_cores(), 8) + 1)

    @cached_property
    def host_names(self) -> tuple[str, ...]:
        public = [URL(self.public_url).hostname] if self.public_url else []
        return (self.host.lower(), *public, *self.allow_hosts)


def read_options(*layers: Mapping[str, Any]) -> Options:
    """Later layers win; None means "not given"."""
    values = {}
    for typed, value in (item for layer in layers for item in layer.items() if item[1] is not None):
        name = setting_name(typed, _READERS)
        read, wanted = _READERS[name]
        try:
            values[name] = read(value)
        except (ValueError, TypeError):
            raise UsageError(f"the server's setting {name} must be {wanted}, not {value!r}") from None
    return Options(**values)


def _whole(least: int, most: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if not least <= int(str(value)) <= most:
            raise ValueError
        return int(value)

    return read


def _positive(value: Any) -> float:
    if not 0 < float(str(value)) < math.inf:
        raise ValueError
    return float(value)


def _each(read: Callable[[str], Any]) -> Callable[[Any], tuple[Any, ...]]:
    return lambda value: tuple(read(str(item).strip()) for item in ([value] if isinstance(value, str) else value))


def _host(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise ValueError
    return text.strip()


def _host_name(text: str) -> str:
    return URL(text if "://" in text else f"http://{text}").hostname


def _origin(text: str) -> str:
    if not (origin := "*" if text == "*" else origin_of(text)):
        raise ValueError
    return origin


def _public_url(text: str) -> str:
    return _origin(str(text).strip()) + URL(text).pathname.removesuffix("/") + "/"


_READERS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "host": (_host, "an address such as 127.0.0.1"),
    "port": (_whole(0, 65535), "a number from 0 to 65535"),
    "public_url": (_public_url, "a URL such as https://www.example.org/search/"),
    "allow_hosts": (_each(_host_name), "host names such as search.example.org"),
    "allow_origins": (_each(_origin), "origins such as https://www.example.org, or *"),
    "trusted_proxies": (_each(ipaddress.ip_network), "addresses or networks such as 10.0.0.0/8"),
    "rate_limit": (_positive, "a number above 0"),
    "query_seconds": (_positive, "a number above 0"),
    "translations": (_each(Path), "the names of .po files"),
    "workers": (_whole(2, 256), "a number from 2 to 256"),
}
