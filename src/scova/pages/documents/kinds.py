"""Is this a page, a document that we read, or a file known only by its name?"""

import re
from enum import StrEnum
from urllib.parse import unquote


class Kind(StrEnum):
    """The values are those of a hit's `kind`."""

    PAGE = "page"
    DOCUMENT = "document"
    UNREAD = "file"


HTML = "text/html"
XHTML = "application/xhtml+xml"
PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ODT = "application/vnd.oasis.opendocument.text"
ODP = "application/vnd.oasis.opendocument.presentation"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODG = "application/vnd.oasis.opendocument.graphics"
MARKDOWN = "text/markdown"
PLAIN_TEXT = "text/plain"
UNKNOWN = "application/octet-stream"

# Our own table, since `mimetypes` answers differently from one machine to the next. A type's usual extension is first.
_EXTENSIONS = {
    HTML: ("html", "htm", "shtml"),
    XHTML: ("xhtml", "xht"),
    PDF: ("pdf",),
    DOCX: ("docx", "docm"),
    PPTX: ("pptx", "ppsx", "pptm", "ppsm"),
    XLSX: ("xlsx", "xlsm"),
    ODT: ("odt",),
    ODP: ("odp",),
    ODS: ("ods",),
    ODG: ("odg",),
    MARKDOWN: ("md", "markdown"),
    PLAIN_TEXT: ("txt", "text"),
}
_BY_EXTENSION = {extension: media_type for media_type, group in _EXTENSIONS.items() for extension in group}
_ALIASES = {
    "application/x-pdf": PDF,
    "text/x-markdown": MARKDOWN,
    "application/vnd.ms-word.document.macroenabled.12": DOCX,
    "application/vnd.ms-excel.sheet.macroenabled.12": XLSX,
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": PPTX,
    "application/vnd.ms-powerpoint.slideshow.macroenabled.12": PPTX,
    "application/vnd.openxmlformats-officedocument.presentationml.slideshow": PPTX,
}
# The types of Office's older formats, which servers also give to the newer ones.
_OLD_OFFICE = re.compile(r"application/(?:vnd\.|x-)?(?:ms-?)?(?:word|excel|powerpoint)")

# What servers say of a file that they have no entry for.
_VAGUE = {
    "",
    UNKNOWN,
    "binary/octet-stream",
    "application/binary",
    "application/unknown",
    "application/download",
    "application/x-download",
    "application/force-download",
    "application/zip",
    "application/x-zip-compressed",
}
_MAX_EXTENSION_CHARS = 10


def extension_of(name: str) -> str:
    """The lower-case extension of a file name or path, without its dot; empty if it has none."""
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem and extension.isalnum() and len(extension) <= _MAX_EXTENSION_CHARS else ""


def file_name_of(url: str) -> str:
    """The last part of a URL's path, unescaped; empty for a folder."""
    path = url.partition("#")[0].partition("?")[0].partition("://")[2].partition("/")[2]
    return unquote(path.rpartition("/")[2])


def media_type_of_name(name: str) -> str:
    """The media type of a file on disk; UNKNOWN for every kind that we do not read."""
    return _BY_EXTENSION.get(extension_of(name), UNKNOWN)


def media_type_of(content_type: str | None, url: str, download_name: str = "") -> str:
    """The bare media type of a response. The server is believed, unless it is vague and the file's name is not."""
    declared = (content_type or "").partition(";")[0].strip().lower()
    name = download_name if extension_of(download_name) else file_name_of(url)
    named = media_type_of_name(name)
    if named != UNKNOWN and declared != named:
        # A script that names no type for its download sends its default one.
        is_default = name == download_name and declared in (HTML, PLAIN_TEXT) and not named.startswith("text/")
        if declared in _VAGUE or is_default or (named in (DOCX, XLSX, PPTX) and _OLD_OFFICE.fullmatch(declared)):
            return named
    if declared == PLAIN_TEXT and named == MARKDOWN:
        return MARKDOWN
    if not declared:
        return UNKNOWN if extension_of(name) else HTML
    return _ALIASES.get(declared, declared)


def kind_of(media_type: str) -> Kind:
    if media_type in (HTML, XHTML):
        return Kind.PAGE
    return Kind.DOCUMENT if media_type in _EXTENSIONS else Kind.UNREAD


def type_of(media_type: str, url: str) -> str:
    """What the `type:` filter calls it: `html`, `pdf`, `zip`; empty if nothing tells."""
    if kind_of(media_type) is Kind.PAGE:
        return "html"
    if media_type in _EXTENSIONS:
        return _EXTENSIONS[media_type][0]
    return extension_of(file_name_of(url))
