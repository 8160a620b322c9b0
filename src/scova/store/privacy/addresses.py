"""Do two URLs name the same place?

An *address* is a URL made fit for comparing: its bytes unquoted, with http for https and WebDAV, and ftp for ftps.
"""

import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

SHARE_SCHEMES = ("smb://", "sftp://", "s3://", "dav://", "davs://")

_WEB_ORIGIN = re.compile(r"https?://(?:www\.)?([^/]*?)(:\d+)?(?=/|$)")


def address_of(url: str) -> bytes:
    return without_tls(unquote_to_bytes(share_url(url)))


def share_url(location: str) -> str:
    """What a share's files are under, if it has no base URL. A browser opens those of WebDAV."""
    return "http" + location[3:] if location.startswith(("dav://", "davs://")) else location


def place_named(url: str) -> bytes:
    """Its address as that of a folder."""
    return address_of(url).removesuffix(b"/") + b"/"


def without_tls(url: bytes) -> bytes:
    return url.replace(b"s://", b"://", 1) if url.startswith((b"https://", b"ftps://")) else url


def folder_url(path: str) -> str:
    return Path(path).as_uri().removesuffix("/") + "/"


def top_of(address: bytes) -> bytes:
    """The address of its server's root. All local files have the same one."""
    return b"/".join(address.split(b"/", 3)[:3]) + b"/"


def with_and_without_www(address: bytes) -> list[bytes]:
    if not address.startswith(b"http://"):
        return [address]
    bare = address.removeprefix(b"http://").removeprefix(b"www.")
    return [b"http://" + bare, b"http://www." + bare]


def moved(url: str, start: str, landing: str) -> str | None:
    """`url` at the origin of `landing`, if it names the same site by another scheme, or with or without www.

    Its port must be that of `landing`, or of `start`, the URL that led there.
    """
    old, new, first = (_WEB_ORIGIN.match(it) for it in (url, landing, start))
    if not old or not new or old[1] != new[1] or old[0] == new[0]:
        return None
    return new[0] + url[old.end() :] if old[2] == new[2] or (first and old.groups() == first.groups()) else None
