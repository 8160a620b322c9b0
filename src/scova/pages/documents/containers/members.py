"""How does a file inside another become a section of it, within the limits that they share?

A member that is not read is still found by its name, and is noted with the reason.
"""

import time
from collections.abc import Callable

from scova.pages.documents import kinds
from scova.pages.documents.choice import why_name_only
from scova.pages.documents.convert import read_into
from scova.pages.documents.findings import NAME_ONLY, PASSWORD, TOO_LARGE, UNREADABLE
from scova.pages.documents.writer import (
    MAX_TEXT_CHARS,
    ClosedDocument,
    HtmlWriter,
    NoDocument,
    UnpublishedDocument,
    UnreadableDocument,
)

MAX_DEPTH = 5
MAX_MEMBERS = 10_000
MAX_MEMBER_BYTES = 64 << 20
MAX_INFLATED_BYTES = 256 << 20
# Well within the time that a worker has, so that what was read until then is kept.
MAX_SECONDS = 60

_HIDDEN_PREFIXES = (".", "~$", "__MACOSX")
_MAX_NAME_CHARS = 255
# Left for the names and markup around the members.
_SPARE_CHARS = 10_000


class OverLimit(UnreadableDocument):
    """A member is too large, or lies too deep."""


class Members:
    """The members of the file that `writer` is for. Stop adding them once `is_full`."""

    def __init__(self, writer: HtmlWriter) -> None:
        self._writer, self._findings = writer, writer.findings
        self._names: set[str] = set()
        self.is_full = False

    def read(
        self,
        name: str,
        size: int,
        load: Callable[[], bytes],
        media_type: str | None = None,
        charset: str | None = None,
        *,
        is_inline: bool = False,
    ) -> None:
        """`load` gives at most `size` bytes. A member that `is_inline` is part of the text, with no name shown."""
        parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if any(part.startswith(_HIDDEN_PREFIXES) for part in parts):
            self._has_room()
            return
        name = "/".join(parts)[-_MAX_NAME_CHARS:]
        named = media_type or kinds.media_type_of_name(name)

        def fill(member: HtmlWriter) -> None:
            if not self._findings.choice.reads(named, name):
                raise NoDocument(why_name_only(name, named))
            if size > MAX_MEMBER_BYTES:
                raise OverLimit(f"it inflates to more than {MAX_MEMBER_BYTES >> 20} MB; unpack it to have it read")
            if self._findings.inflated_bytes + size > MAX_INFLATED_BYTES:
                raise OverLimit(f"it lies past the first {MAX_INFLATED_BYTES >> 20} MB; unpack it to have it read")
            self._findings.inflated_bytes += size
            read_into(member, load(), named, name, charset)

        self.add(name, fill, heading="" if is_inline else name)

    def add(self, name: str, fill: Callable[[HtmlWriter], None], heading: str | None = None) -> None:
        """`fill` writes the member. Without a `heading`, the title that it gives is one."""
        if not self._has_room():
            return
        self._names.add(name := f"{name} ({self._findings.members})" if name in self._names else name)
        path, scans = (*self._writer.path, name), len(self._findings.scans)
        member = self._new_writer(path)
        try:
            if len(path) > MAX_DEPTH:
                raise OverLimit(f"it lies more than {MAX_DEPTH} files deep; unpack it to have it read")
            fill(member)
        except UnpublishedDocument as error:
            member.note_unread("noindex", str(error))
            return
        except Exception as error:  # Whatever a damaged member does to its reader, the others are still read.
            del self._findings.scans[scans:]
            member = self._new_writer(path)
            member.note_unread(_reason(error), str(error) or type(error).__name__)
        self._writer.include(member, (member.title or name)[:_MAX_NAME_CHARS] if heading is None else heading)

    def _new_writer(self, path: tuple[str, ...]) -> HtmlWriter:
        member = HtmlWriter(self._findings, path=path)
        member.chars = self._writer.chars + _SPARE_CHARS
        return member

    def _has_room(self) -> bool:
        self._findings.members += 1
        if self._findings.members > MAX_MEMBERS:
            self.stop(f"it holds more than {MAX_MEMBERS:,} files or messages")
        elif self._writer.chars + 2 * _SPARE_CHARS > MAX_TEXT_CHARS:
            self.stop(f"it holds more than {MAX_TEXT_CHARS:,} characters of text")
        elif time.monotonic() - self._findings.started > MAX_SECONDS:
            self.stop(f"it took more than {MAX_SECONDS} seconds")
        return not self.is_full

    def stop(self, cause: str, reason: str = TOO_LARGE) -> None:
        if not self.is_full:
            self._writer.note_unread(reason, f"{cause}, so only the first {len(self._names):,} of its parts were read")
        self.is_full = True


def _reason(error: Exception) -> str:
    reasons = ((NoDocument, NAME_ONLY), (ClosedDocument, PASSWORD), (OverLimit, TOO_LARGE))
    return next((reason for kind, reason in reasons if isinstance(error, kind)), UNREADABLE)
