"""Whose certificates does a crawl trust?"""

import ssl
from pathlib import Path

from scova.errors import SourceError


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    """It trusts the system's authorities, and those in the PEM file."""
    context = ssl.create_default_context()
    if ca_file:
        try:
            # `ssl` takes only ASCII, and a file may have a byte-order mark or comments with accents.
            context.load_verify_locations(cadata=Path(ca_file).read_text("ascii", "ignore"))
        except (OSError, ValueError) as error:
            raise SourceError(f"cannot use {ca_file} as PEM certificates: {error}") from None
    return context
