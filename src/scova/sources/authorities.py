"""Whose certificates does a crawl trust?"""

import ssl
from pathlib import Path

from scova.errors import SourceError


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    """It trusts the system's authorities, and those in the PEM file."""
    context = ssl.create_default_context()
    # As curl has it, on every Python: an intermediate authority may be trusted by itself, and one that lacks the
    # extensions of RFC 5280, as `openssl req -x509` makes it, is not refused for that.
    context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    if ca_file:
        try:
            # `ssl` takes only ASCII, and a file may have a byte-order mark or comments with accents.
            context.load_verify_locations(cadata=Path(ca_file).read_text("ascii", "ignore"))
        except (OSError, ValueError) as error:
            raise SourceError(f"cannot use {ca_file} as PEM certificates: {error}") from None
    return context
