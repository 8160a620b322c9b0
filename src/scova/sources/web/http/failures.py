"""Why did this request get no answer, and may another try cure that?"""

import aiohttp

from scova.sources.outcomes import Reason, Skipped
from scova.sources.web.http.network import PrivateAddress

HUNG_UP = "the connection closed before the answer was complete"

# By the names that OpenSSL gives to a server's alerts.
_CLIENT_CERTIFICATE_ALERTS = {
    "ALERT_CERTIFICATE_REQUIRED": "the server asks for a client certificate",
    "ALERT_UNKNOWN_CA": "the server does not trust the authority of the client certificate",
    "ALERT_CERTIFICATE_EXPIRED": "the server says that the client certificate has expired",
    "ALERT_CERTIFICATE_REVOKED": "the server says that the client certificate is revoked",
    "ALERT_CERTIFICATE_UNKNOWN": "the server refused the client certificate",
    "ALERT_BAD_CERTIFICATE": "the server refused the client certificate, or asks for one",
    "ALERT_UNSUPPORTED_CERTIFICATE": "the server says that the certificate is no client certificate",
    "ALERT_HANDSHAKE_FAILURE": "the TLS handshake failed, as it does if the server asks for a client certificate",
}


class PassingFailure(Exception):
    """A failure that another try may cure."""

    def __init__(self, reason: Reason, detail: str) -> None:
        self.skipped = Skipped(reason, detail)


def is_about_client_certificate(skipped: Skipped) -> bool:
    return skipped.detail in _CLIENT_CERTIFICATE_ALERTS.values()


def explained(error: Exception, *, by_proxy: bool) -> Skipped:
    """Raises PassingFailure. The library's own messages are left out: they can quote a proxy's password."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(cause, PrivateAddress):
        return Skipped(Reason.PRIVATE_ADDRESS, str(cause))
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "") or "it does not verify"
        return Skipped(Reason.CERTIFICATE, f"its certificate is not trusted ({why})")
    for alert, detail in _CLIENT_CERTIFICATE_ALERTS.items():
        if alert in str(cause):
            return Skipped(Reason.CERTIFICATE, detail)
    if isinstance(error, aiohttp.ClientSSLError):
        return Skipped(Reason.NO_CONNECTION, "the TLS handshake failed")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Skipped(Reason.NO_CONNECTION, f"the proxy answered HTTP {error.status}")
    whose = "the proxy" if by_proxy else "the host"
    if isinstance(error, aiohttp.ClientConnectorDNSError | aiohttp.InvalidURL | UnicodeError):
        raise PassingFailure(Reason.NO_CONNECTION, f"the name of {whose} is not known")
    if isinstance(error, aiohttp.ClientConnectorError):
        why = "refused the connection" if isinstance(cause, ConnectionRefusedError) else "cannot be reached"
        raise PassingFailure(Reason.NO_CONNECTION, f"{whose} {why}")
    if isinstance(error, aiohttp.ClientResponseError):
        return Skipped(Reason.UNREADABLE, "the answer is not valid HTTP")
    raise PassingFailure(Reason.CUT_SHORT, HUNG_UP)
