"""Is this file an image that a browser can show as the logo?"""

import re
from xml.parsers import expat

from scova.errors import UsageError

MAX_LOGO_BYTES = 512 << 10
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb".{0,2000}?<svg[\s>]",
}


def logo_type(image: bytes) -> str:
    """The media type of a logo, by its first bytes."""
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, image, re.DOTALL):
            return media_type
    raise UsageError("the logo must be a PNG, JPEG, GIF, WebP or SVG image")


def checked_logo(image: bytes) -> bytes:
    if len(image) > MAX_LOGO_BYTES:
        raise UsageError(f"the logo is over {MAX_LOGO_BYTES >> 10} KB; save a smaller one")
    if not _is_whole(image, logo_type(image)):
        raise UsageError("the logo is cut short or damaged; save it again from the program that made it")
    return image


def _is_whole(image: bytes, media_type: str) -> bool:
    match media_type:
        case "image/png":
            return b"\0\0\0\0IEND\xaeB`\x82" in image
        case "image/jpeg":  # The last scan has its end. An earlier one may be a thumbnail's.
            return 0 < image.rfind(b"\xff\xda") < image.rfind(b"\xff\xd9") or image.endswith(b"\xff\xd9")
        case "image/gif":
            return image.rstrip(b"\0\r\n").endswith(b"\0;")
        case "image/webp":
            return int.from_bytes(image[4:8], "little") + 8 <= len(image)
    return _is_svg(image)


def _is_svg(image: bytes) -> bool:
    """A browser draws nothing of malformed XML, or of an `svg` element that lacks its namespace."""
    names: list[str] = []
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = lambda name, _: names.append(name)
    try:
        parser.Parse(image, True)
    except (expat.ExpatError, LookupError, ValueError):
        return False
    return names[0] == "http://www.w3.org/2000/svg svg"
