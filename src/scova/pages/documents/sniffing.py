"""What is this file, by its bytes? Programs save one format under the name of another, and some files have no type."""

import io
import re
import zipfile

from scova.pages.documents import kinds
from scova.pages.documents.kinds import extension_of

# Formats that no name tells.
COMPOUND_FILE = "application/x-ole-storage"
WINMAIL = "application/ms-tnef"
WORD_XML = "application/x-word-2003+xml"
EXCEL_XML = "application/x-excel-2003+xml"

_HEAD_BYTES = 4096
_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), media_type)
    for pattern, media_type in (
        (rb"\xd0\xcf\x11\xe0", COMPOUND_FILE),
        (rb"\x78\x9f\x3e\x22", WINMAIL),
        (rb"PK(\x03\x04|\x05\x06|\x07\x08)", kinds.ZIP),
        (rb".{257}ustar[\0 ][0 ]", kinds.TAR),
        (rb"(\xef\xbb\xbf)?\s*%PDF-", kinds.PDF),
        (rb"(\xef\xbb\xbf)?\s*\{\\rtf", kinds.RTF),
        (rb"\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ\0", kinds.COMPRESSED),
        (rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\0", kinds.XLS),
        (rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", kinds.IMAGE),
    )
]
_TEXT_FORMATS = [
    (re.compile(pattern, re.IGNORECASE), media_type)
    for pattern, media_type in (
        (r"\s*<(?s:.*)<office:document\s", kinds.ODT),
        (r"\s*<(?s:.*)<w:wordDocument\s", WORD_XML),
        (r"\s*<(?s:.*)<(\w+:)?Workbook\s[^>]*office:spreadsheet", EXCEL_XML),
        (r"\s*(<[?!][^>]*>\s*)*<(html|head|body|table|div|p|meta|style|h1)[\s>]", kinds.HTML),
        (r"From \S.*\n[\w-]+:", kinds.MAILBOX),
        (r"(?=[\w-]+:)(([\w-]+:|[ \t]).*\n)*?(MIME-Version|Message-ID|Received):", kinds.MAIL),
        (r"BEGIN:V(CALENDAR|CARD)", kinds.CARDS),
    )
]
_CONTROLS = bytes(set(range(32)) - set(b"\b\t\n\v\f\r\x1a\x1b"))
_ZIP_FOLDERS = {"word": kinds.DOCX, "xl": kinds.XLSX, "ppt": kinds.PPTX}
# These extensions also belong to Graphviz, to gettext and to others' catalogs of messages.
_SHARED_WITH_CODE = ("dot", "pot", "msg")

_SECRET = re.compile(
    r"\A#!|-----BEGIN |<\?(php|xml)|://[^\s/:@]+:[^\s/@]+@"
    r"""|(passw(or)?d|pwd|secret|token|(api|access|private)[ _-]?key)\w*["']?[ \t]*[=:][ \t]*\S""",
    re.IGNORECASE,
)
_LINE_OF_CODE = re.compile(
    r"""^[ \t]*(?:(?:export[ ]|set[ ])?[$\w.\[\]-]+[ \t]*[:+]?=|\[[\w "./-]+\][ \t]*$|["'][\w.-]+["'][ \t]*:|</?\w+[ >]
    |(?:\#include|import|def|function|machine)[ ]|[a-z_]+:[ ]\S+$|.*(?:[{}]|\);)[ \t]*$)""",
    re.MULTILINE | re.VERBOSE,
)
_PHRASE = re.compile(r"(?:\b[^\W\d_]{1,20},? ){2}[^\W\d_]{2}|[\u0e00-\u0eff\u3040-\u9fff]{4}")
_MAX_SHARE_OF_CODE = 0.2
_JUDGED_BYTES = 64 << 10


def sniff(body: bytes, named: str, name: str) -> str:
    """The media type to read it as. `named` is what its name or server says; it stays where the bytes say nothing."""
    for signature, found in _SIGNATURES:
        if signature.match(body):
            return _kind_of_zip(body, named) if found == kinds.ZIP else found
    may_be_any_text = named in (kinds.DOC, kinds.XLS, kinds.PPT, kinds.RTF, kinds.OUTLOOK, kinds.UNTOLD)
    if not (may_be_any_text or named.startswith("text/")):
        return named
    if not is_text(body) or (named == kinds.UNTOLD and not body):
        return kinds.UNKNOWN if named == kinds.UNTOLD or named.startswith("text/") else named
    if not may_be_any_text:
        return named
    head = _as_text(body[:_HEAD_BYTES])
    if found := next((media_type for start, media_type in _TEXT_FORMATS if start.match(head)), ""):
        return found
    if extension_of(name) in _SHARED_WITH_CODE:
        return kinds.CODE
    if named == kinds.UNTOLD:
        return kinds.PLAIN_TEXT if _is_prose(_as_text(body[:_JUDGED_BYTES])) else kinds.CODE
    return {kinds.XLS: kinds.CSV, kinds.PPT: named}.get(named, kinds.PLAIN_TEXT) if body else named


def is_text(body: bytes) -> bool:
    head = body[:_HEAD_BYTES].rstrip(b"\0")
    return len(head.translate(None, _CONTROLS)) >= 0.95 * len(head) - 2 or utf16_order(body) is not None


def utf16_order(body: bytes) -> str | None:
    """The charset, if it has UTF-16's mark, or a zero in every other byte as its Latin letters do."""
    head = body[:256]
    for mark, high, charset in ((b"\xff\xfe", 1, "utf-16le"), (b"\xfe\xff", 0, "utf-16be")):
        if head.startswith(mark) or (head[high::2].count(0) > 0.4 * len(head) > 2 and 0 not in head[1 - high :: 2]):
            return charset
    return None


def _as_text(head: bytes) -> str:
    return head.decode(utf16_order(head) or "utf-8", "replace").removeprefix("\ufeff").replace("\r", "")


def _is_prose(text: str) -> bool:
    """In doubt it is not, since a key or a list of settings must not be shown."""
    lines = sum(1 for line in text.split("\n") if line.strip())
    has_words = bool(_PHRASE.search(text)) or text.count("\ufffd") > len(text) // 4  # in an older encoding
    return has_words and not _SECRET.search(text) and len(_LINE_OF_CODE.findall(text)) <= _MAX_SHARE_OF_CODE * lines


def _kind_of_zip(body: bytes, named: str) -> str:
    try:
        parts = {part.replace("\\", "/").lower() for part in zipfile.ZipFile(io.BytesIO(body)).namelist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        return named if named in (*_ZIP_FOLDERS.values(), kinds.ODT, kinds.ODS, kinds.ODP, kinds.ODG) else kinds.ZIP
    if "xl/workbook.bin" in parts:
        return kinds.UNKNOWN
    if "_rels/.rels" in parts:
        folders = {part.partition("/")[0] for part in parts}
        otherwise = named if named in _ZIP_FOLDERS.values() else kinds.UNKNOWN
        return next((found for folder, found in _ZIP_FOLDERS.items() if folder in folders), otherwise)
    if "meta-inf/container.xml" in parts:
        return kinds.EPUB
    if "content.xml" in parts and (named != kinds.ZIP or "mimetype" in parts):
        return kinds.ODT
    return kinds.ZIP if named not in (*_ZIP_FOLDERS.values(), kinds.ODT, kinds.ODS, kinds.ODP, kinds.ODG) else named
