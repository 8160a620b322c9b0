"""Is this a page, a document that we read, or a file known only by its name?"""

import re
from enum import StrEnum
from urllib.parse import unquote

from scova.pages.documents import names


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
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
RTF = "application/rtf"
EPUB = "application/epub+zip"
MAIL = "message/rfc822"
MAILBOX = "application/mbox"
OUTLOOK = "application/vnd.ms-outlook"
ZIP = "application/zip"
TAR = "application/x-tar"
COMPRESSED = "application/gzip"  # One file under gzip, bzip2 or xz, which may be a tar file.
NOTEBOOK = "application/x-ipynb+json"
CSV = "text/csv"
CARDS = "text/calendar"  # iCalendar or vCard.
TEX = "text/x-tex"
MARKDOWN = "text/markdown"
PLAIN_TEXT = "text/plain"
# These are not documents by their names. `choice` says when one is read all the same.
CODE = "text/x-source-code"
IMAGE = "image/x-scannable"
UNTOLD = "application/x-untold"  # Only its bytes can tell.
UNKNOWN = "application/octet-stream"

MAY_HOLD_FILES = frozenset({ZIP, TAR, COMPRESSED, MAIL, MAILBOX, OUTLOOK, UNTOLD, UNKNOWN})

# A larger file is not fetched only to see what it is.
MAX_UNTOLD_BYTES = 4 << 20

# Our own table, since `mimetypes` answers differently from one machine to the next. A type's usual extension is first.
_EXTENSIONS = {
    HTML: ("html", "htm", "shtml"),
    XHTML: ("xhtml", "xht"),
    PDF: ("pdf",),
    DOCX: ("docx", "docm", "dotx", "dotm"),
    PPTX: ("pptx", "ppsx", "pptm", "ppsm", "potx", "potm"),
    XLSX: ("xlsx", "xlsm", "xltx", "xltm"),
    ODT: ("odt", "ott", "odm", "fodt", "sxw"),
    ODP: ("odp", "otp", "fodp", "sxi"),
    ODS: ("ods", "ots", "fods", "sxc"),
    ODG: ("odg", "otg", "fodg"),
    DOC: ("doc", "dot"),
    XLS: ("xls", "xlt"),
    PPT: ("ppt", "pps", "pot"),
    RTF: ("rtf",),
    EPUB: ("epub",),
    MAIL: ("eml", "mht", "mhtml"),
    MAILBOX: ("mbox", "mbx"),
    OUTLOOK: ("msg", "oft"),
    ZIP: ("zip",),
    TAR: ("tar",),
    COMPRESSED: ("gz", "bz2", "xz", "tgz", "tbz", "tbz2", "txz"),
    NOTEBOOK: ("ipynb",),
    CSV: ("csv", "tsv", "tab"),
    CARDS: ("ics", "vcf"),
    TEX: ("tex", "ltx"),
    MARKDOWN: ("md", "markdown", "mdown", "mkd", "rmd", "qmd"),
    PLAIN_TEXT: (
        *("txt", "text", "rst", "adoc", "asciidoc", "org", "textile", "wiki", "mediawiki", "pod", "texi", "nfo"),
        *("log", "srt", "vtt", "bib", "ris"),
    ),
}
_BY_EXTENSION = {
    extension: media_type
    for media_type, group in (_EXTENSIONS | {CODE: names.CODE, IMAGE: names.IMAGES, UNKNOWN: names.OPAQUE}).items()
    for extension in group
}
# The `type:` filter knows these by their type's usual extension.
_OTHER_SPELLINGS = {"docm", "ppsx", "pptm", "ppsm", "xlsm", "pps", "markdown", "mdown", "mkd", "text", "mhtml"}
_ALIASES = {
    "application/x-pdf": PDF,
    "text/x-markdown": MARKDOWN,
    "text/rtf": RTF,
    "text/tab-separated-values": CSV,
    "application/csv": CSV,
    "text/vcard": CARDS,
    "text/x-vcard": CARDS,
    "application/x-tex": TEX,
    "application/x-zip-compressed": ZIP,
    **dict.fromkeys(("application/ms-tnef", "application/vnd.ms-tnef"), OUTLOOK),
    **dict.fromkeys(("application/x-gzip", "application/x-bzip2", "application/x-xz"), COMPRESSED),
    **dict.fromkeys(("image/png", "image/jpeg", "image/tiff", "image/bmp", "image/gif", "image/webp"), IMAGE),
    "application/vnd.ms-word.document.macroenabled.12": DOCX,
    "application/vnd.ms-excel.sheet.macroenabled.12": XLSX,
    "application/vnd.ms-powerpoint.presentation.macroenabled.12": PPTX,
    "application/vnd.ms-powerpoint.slideshow.macroenabled.12": PPTX,
    "application/vnd.openxmlformats-officedocument.presentationml.slideshow": PPTX,
}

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
}
_NO_DOCUMENT = re.compile(r"(image|audio|video|font)/|.*/(json|javascript|css)$")
_MAX_EXTENSION_CHARS = 10


def extension_of(name: str) -> str:
    """The lower-case extension of a file name or path, without its dot; empty if it has none."""
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem and extension.isalnum() and len(extension) <= _MAX_EXTENSION_CHARS else ""


def file_name_of(url: str) -> str:
    """The last part of a URL's path, unescaped; empty for a folder."""
    path = url.partition("#")[0].partition("?")[0].partition("://")[2].partition("/")[2]
    return unquote(path.rpartition("/")[2])


def media_type_of_name(name: str, size: int = 0) -> str:
    """What a file's name says that it is."""
    name = name.rpartition("/")[2]
    stem, extension = name.rpartition(".")[0], extension_of(name)
    if extension in ("gz", "bz2", "xz"):
        inner = UNKNOWN if extension_of(stem) in ("gz", "bz2", "xz") else media_type_of_name(stem, size)
        # A compressed page is a web server's second copy of one.
        if kind_of(inner) is Kind.DOCUMENT or (inner == UNTOLD and not extension_of(stem)):
            return COMPRESSED
        return CODE if inner == CODE else UNKNOWN
    if known := _BY_EXTENSION.get(extension):
        return known
    if names.is_code(name):
        return CODE
    return UNTOLD if size <= MAX_UNTOLD_BYTES and not names.is_old_copy_of_page(name) else UNKNOWN


def media_type_of(content_type: str | None, url: str, download_name: str = "", size: int = 0) -> str:
    """The bare media type of a response. Its name counts only where the server's word says less."""
    declared = (content_type or "").partition(";")[0].strip().lower()
    declared = _ALIASES.get(declared, declared)
    if declared in (HTML, XHTML) and not download_name:
        return declared
    name = download_name if extension_of(download_name) else file_name_of(url)
    # The name of a script says nothing of what it sends.
    is_script = name != download_name and (extension_of(name) in names.SERVER_SCRIPTS or not name)
    named = media_type_of_name("" if is_script else name, size)
    if not declared and not extension_of(name):
        return HTML
    if declared in _VAGUE:
        return named
    if declared in (HTML, XHTML):
        # A script that names no type for its download sends its default one.
        is_default = name == download_name and kind_of(named) is Kind.DOCUMENT and not named.startswith("text/")
        return named if is_default else declared
    if kind_of(named) is Kind.DOCUMENT and (named == NOTEBOOK or not _NO_DOCUMENT.match(declared)):
        # Of two formats that we read, the bytes will decide. Servers have many names for the rarer ones.
        return declared if declared in (PDF, DOCX, XLSX, PPTX, MARKDOWN, CSV) else named
    is_other_file = (declared, named) == (PLAIN_TEXT, CODE) or (
        declared in (ZIP, COMPRESSED) and named in (CODE, UNKNOWN) and extension_of(name)
    )
    return named if is_other_file else declared


def kind_of(media_type: str) -> Kind:
    if media_type in (HTML, XHTML):
        return Kind.PAGE
    return Kind.DOCUMENT if media_type in _EXTENSIONS else Kind.UNREAD


def type_of(media_type: str, url: str, download_name: str = "") -> str:
    """What the `type:` filter calls it: `html`, `pdf`, `zip`; empty if nothing tells."""
    if kind_of(media_type) is Kind.PAGE:
        return "html"
    extension, usual = extension_of(download_name or file_name_of(url)), _EXTENSIONS.get(media_type)
    return usual[0] if usual and (extension not in usual or extension in _OTHER_SPELLINGS) else extension
