"""Is a file of this name and type read, and if not, which option would read it?"""

from dataclasses import dataclass

from scova.pages.documents import kinds
from scova.pages.documents.kinds import Kind, extension_of, kind_of, media_type_of_name

ALL_CODE = "code"
OCR_HINT = "--ocr LANGUAGES reads it, as in --ocr eng"


@dataclass(frozen=True)
class ReadingChoice:
    """A source's settings of the same names."""

    also_read: tuple[str, ...] = ()
    ocr: str | None = None

    def reads(self, media_type: str, name: str) -> bool:
        if kind_of(media_type) is not Kind.UNREAD or media_type == kinds.UNTOLD:
            return True
        return bool(self.ocr) if media_type == kinds.IMAGE else self.asks_for(name)

    def asks_for(self, name: str) -> bool:
        if not self.also_read:
            return False
        return _type_named(name) in self.also_read or (ALL_CODE in self.also_read and _is_code(name))


def why_name_only(name: str, media_type: str | None = None) -> str:
    """For the log. `media_type` is what its server or its bytes said, where that is known."""
    if kinds.IMAGE in (media_type, media_type_of_name(name)):
        return f"it is an image; {OCR_HINT}"
    option = f"--also-read {_type_named(name)}"
    if media_type == kinds.CODE or _is_code(name):
        return f"it looks like source code or settings, which may hold secrets; {option} reads it"
    if media_type is None and media_type_of_name(name) == kinds.UNTOLD:
        return f"its name does not tell its kind; if it is text or a document, {option} reads it"
    return "it is of a kind that is not read"


def _is_code(name: str) -> bool:
    return media_type_of_name(name) == kinds.CODE


def _type_named(name: str) -> str:
    """Its extension, or else its whole name."""
    return extension_of(name) or name.rpartition("/")[2].lower()
