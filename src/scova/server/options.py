"""How is the server set up, from flags and the [serve] table of scova.toml?"""

import ipaddress
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ada_url import URL

from scova.access.asker import Role
from scova.access.people import RoleGroups
from scova.access.provider_settings import SECRET_VARIABLE, ProviderSettings, issuer_of
from scova.cores import usable_cores
from scova.errors import UsageError
from scova.server.http.guard import Network, origin_of
from scova.sources.settings.checking import setting_name
from scova.sources.settings.values import groups, reveal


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
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_secret: str = field(default="", repr=False)
    oidc_scopes: tuple[str, ...] = ()
    oidc_groups_claim: str = "groups"
    oidc_user_claim: str = "sub"
    user_header: str = ""
    groups_header: str = ""
    groups_separator: str = ","
    sign_in_proxies: tuple[Network, ...] = ()  # unlike `trusted_proxies`, loopback is not among them by itself
    sign_in_url: str = ""
    sign_out_url: str = ""
    sign_in_hours: float = 12.0
    search_groups: tuple[str, ...] = ()
    viewer_groups: tuple[str, ...] = ()
    editor_groups: tuple[str, ...] = ()
    admin_groups: tuple[str, ...] = ()

    @cached_property
    def role_groups(self) -> RoleGroups:
        listed = (self.search_groups, self.viewer_groups, self.editor_groups, self.admin_groups)
        return dict(zip((Role.SEARCH, Role.VIEWER, Role.EDITOR, Role.ADMIN), map(frozenset, listed), strict=True))

    def provider_settings(self) -> ProviderSettings | None:
        if not self.oidc_issuer:
            return None
        secret = reveal(self.oidc_secret) or os.environ.get(SECRET_VARIABLE, "").strip()
        claims = (self.oidc_groups_claim, self.oidc_user_claim)
        return ProviderSettings(self.oidc_issuer, self.oidc_client_id, secret, self.oidc_scopes, *claims)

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
            shown = "" if name == "oidc_secret" else f", not {value!r}"
            raise UsageError(f"the server's setting {name} must be {wanted}{shown}") from None
    _check_sign_in({name for name, value in values.items() if value})
    return Options(**values)


def _check_sign_in(given: set[str]) -> None:
    """Half a set-up would start, and sign nobody in."""
    if {"oidc_issuer", "user_header"} <= given:
        raise UsageError("people sign in at a provider or at a proxy; keep only one of oidc_issuer and user_header")
    for name in sorted(given & _NEEDS.keys()):
        if given.isdisjoint(_NEEDS[name]):
            raise UsageError(f"the server's setting {name} needs {' or '.join(_NEEDS[name])} too")
    if "user_header" in given and "sign_in_proxies" not in given:
        raise UsageError("anyone can send a header; name the proxy that may, as in --sign-in-proxy 127.0.0.1")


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


def _text(text: str) -> str:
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


def _header(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*", name := _text(text).removesuffix(":"), re.ASCII):
        raise ValueError
    return name


def _separator(text: str) -> str:
    if not isinstance(text, str) or len(text) != 1:
        raise ValueError
    return text


def _link(text: str) -> str:
    if not re.fullmatch(r"(https?://|/)[!-~]*", link := _text(text)):
        raise ValueError
    return link


def _scopes(value: Any) -> tuple[str, ...]:
    return tuple(" ".join(_each(_text)(value)).replace(",", " ").split())


_ROLE_SETTINGS = ("search_groups", "viewer_groups", "editor_groups", "admin_groups")
# Each setting means nothing without one of these others.
_NEEDS = {
    "oidc_issuer": ("oidc_client_id",),
    **{f"oidc_{name}": ("oidc_issuer",) for name in ("client_id", "secret", "scopes", "groups_claim", "user_claim")},
    **dict.fromkeys(("groups_header", "sign_in_proxies", "sign_in_url"), ("user_header",)),
    "groups_separator": ("groups_header",),
    **dict.fromkeys((*_ROLE_SETTINGS, "sign_out_url"), ("oidc_issuer", "user_header")),
}
_READERS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "host": (_text, "an address such as 127.0.0.1"),
    "port": (_whole(0, 65535), "a number from 0 to 65535"),
    "public_url": (_public_url, "a URL such as https://www.example.org/search/"),
    "allow_hosts": (_each(_host_name), "host names such as search.example.org"),
    "allow_origins": (_each(_origin), "origins such as https://www.example.org, or *"),
    "trusted_proxies": (_each(ipaddress.ip_network), "addresses or networks such as 10.0.0.0/8"),
    "rate_limit": (_positive, "a number above 0"),
    "query_seconds": (_positive, "a number above 0"),
    "translations": (_each(Path), "the names of .po files"),
    "workers": (_whole(2, 256), "a number from 2 to 256"),
    "oidc_issuer": (
        lambda text: issuer_of(_text(text)),
        "an https:// URL such as https://login.example.org/realms/staff",
    ),
    "oidc_client_id": (_text, "the client's id at the provider, in quotes"),
    "oidc_secret": (_text, "the client's secret, in quotes"),
    "oidc_scopes": (_scopes, "names such as profile, email and groups"),
    "oidc_groups_claim": (_text, "the name of a claim, such as groups"),
    "oidc_user_claim": (_text, "the name of a claim, such as email"),
    "user_header": (_header, "the name of a header, such as Remote-User"),
    "groups_header": (_header, "the name of a header, such as Remote-Groups"),
    "groups_separator": (_separator, "one character, such as | or ;"),
    "sign_in_proxies": (_each(ipaddress.ip_network), "addresses or networks such as 127.0.0.1"),
    "sign_in_url": (_link, "a URL, or a path such as /oauth2/start"),
    "sign_out_url": (_link, "a URL, or a path such as /oauth2/sign_out"),
    "sign_in_hours": (_positive, "a number above 0"),
    **dict.fromkeys(_ROLE_SETTINGS, (groups, "names of groups")),
}
