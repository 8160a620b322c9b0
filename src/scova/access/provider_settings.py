"""What must be known of an OpenID Connect provider? Apart from `provider`, so that a server with none loads no more."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field

from ada_url import URL

DISCOVERY_PATH = "/.well-known/openid-configuration"
SECRET_VARIABLE = "SCOVA_OIDC_SECRET"


@dataclass(frozen=True)
class ProviderSettings:
    issuer: str  # with no slash at its end
    client_id: str
    secret: str = field(default="", repr=False)
    scopes: tuple[str, ...] = ()
    groups_claim: str = "groups"
    user_claim: str = "sub"


def issuer_of(typed: str) -> str:
    """Providers show the address of their description as often as the issuer."""
    if not is_safe_url(issuer := typed.strip().removesuffix("/").removesuffix(DISCOVERY_PATH)):
        raise ValueError
    return issuer


def is_safe_url(text: str) -> bool:
    """Plain HTTP will do only on this machine, since whoever could change the provider's keys could be anyone."""
    if not URL.can_parse(text):
        return False
    url = URL(text)
    is_local = url.hostname == "localhost"
    with suppress(ValueError):
        is_local = ipaddress.ip_address(url.hostname.strip("[]")).is_loopback
    return url.protocol == "https:" or (url.protocol == "http:" and is_local)
