"""What happens to a source's entries between being listed and being stored?

Their encoding is chosen, the owner's patterns are applied, and the old entries that must stay are added.
"""

import re
from collections.abc import Iterator, Mapping, Set
from urllib.parse import urlsplit

import numpy as np
from turbohtml.detect import Detection, EncodingDetector

from scova.columns.strings import Strings
from scova.columns.types import Mask
from scova.errors import UsageError
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entries import EntryState, EntryWriter, stored_entries
from scova.store.catalogs.entry_columns import Entries, raw_list, readable
from scova.store.privacy.patterns import Patterns

# The detector takes a byte-order mark or a <meta> tag in its first 1,024 bytes at its word, and a name may be either.
_LEAD_IN = b"\n" * 1024


class Intake:
    def __init__(self, catalog: Catalog, source: Source, base_url: str) -> None:
        if source.encoding and b"a/b\0".decode(source.encoding, "replace") != "a/b\0":
            raise UsageError(f"file names cannot be in {source.encoding}; give an encoding such as utf-8 or gbk")
        self._catalog, self._source, self.base_url = catalog, source, base_url
        self.writer = EntryWriter(catalog)
        # What a login showed must not live on in a source that has become public.
        was_secret = self.writer.old.had_login and not source.private
        self.old = EntryState() if was_secret else self.writer.old
        self._patterns = Patterns(source.include, source.exclude)
        self._is_narrowed = bool(source.include or source.exclude or source.depth is not None)
        top_domain = (urlsplit(base_url).hostname or "").rpartition(".")[2]
        self._detector = EncodingDetector(Detection(tld=top_domain if re.fullmatch(r"[a-z]{2}", top_domain) else None))
        self._detector.feed(_LEAD_IN)
        self._is_ascii = True
        self._encoding = (source.encoding, source.encoding) if source.encoding else None

    def add(self, entries: Entries) -> None:
        self.writer.add(entries)
        if self._encoding is None:
            for strings in (entries.folders, entries.names):
                if strings.data.max(initial=0) >= 0x80:
                    self._is_ascii = False
                    self._detector.feed(_not_ascii(strings))

    def encoding(self) -> tuple[str, str]:
        """Its name and its codec. The first call settles it, from all the names so far."""
        if self._encoding is None:
            match = self._detector.close()
            is_utf8 = self._is_ascii or match.encoding in (None, "UTF-8")
            self._encoding = ("UTF-8", "utf-8") if is_utf8 else (str(match.encoding), str(match.codec))
        return self._encoding

    def enters(self, folder: bytes) -> bool:
        """Whether a walk should list this folder. The encoding is not settled yet, so `narrow` has the last word."""
        codec = self._source.encoding or self.old.codec
        return not self._source.exclude or not self._patterns.excludes(self._address(folder, codec))

    def narrow(self) -> None:
        """Call this once all is listed, to apply the owner's settings."""
        if self._is_narrowed:
            codec = self.encoding()[1]
            self.writer.narrow(lambda entries: self._allowed(entries, codec))

    def old_entries(self, *, withheld: bool = False) -> Iterator[Entries]:
        count = self.old.withheld if withheld else self.old.count
        return stored_entries(self._catalog, withheld=withheld) if count else iter(())

    def allows_old(self, entries: Entries) -> Mask:
        if not self._is_narrowed:
            return np.ones(len(entries), np.bool_)
        return self._allowed(entries, self._source.encoding or self.old.codec)

    def count_old_allowed(self) -> int:
        return sum(int(self.allows_old(it).sum()) for it in self.old_entries()) if self._is_narrowed else self.old.count

    def keep_old(self, entries: Entries) -> None:
        self.writer.add(entries)
        # The old encoding was chosen with these names in view, and a new one would not be.
        if not self._source.encoding and max(it.data.max(initial=0) for it in (entries.folders, entries.names)) >= 0x80:
            self._encoding = (self.old.encoding, self.old.codec)

    def go_back(self, outside: Set[bytes]) -> None:
        """Put the old entries in place of the new ones, except for those under these folders."""
        self.discard()
        prefixes = tuple(outside)
        for entries in self.old_entries():
            is_outside = np.array([not folder.startswith(prefixes) for folder in raw_list(entries.folders)])
            self.keep_old(entries.where(is_outside[entries.folder] & self.allows_old(entries)))

    def finish(self, method: str = "", unread_since: Mapping[str, int] | None = None, cut_url: str = "") -> int:
        """Put the new entries in place of the old, and give their number."""
        encoding, codec = self.encoding()
        state = EntryState(
            base_url=self.base_url,
            encoding=encoding,
            codec=codec,
            had_login=self._source.has_login or self.old.had_login,
            method=method,
            unread_since=dict(unread_since or {}),
            cut_url=cut_url,
        )
        return self.writer.switch(state)

    def discard(self) -> None:
        self.writer.discard()

    def _allowed(self, entries: Entries, codec: str) -> Mask:
        depth = self._source.depth
        allowed = np.array([self._patterns.allows(self._address(path, codec)) for path in entries.paths()])
        if depth is not None:
            allowed &= np.array([folder.count(b"/") <= depth for folder in raw_list(entries.folders)])[entries.folder]
        return allowed

    def _address(self, path: bytes, codec: str) -> str:
        return self.base_url + readable(path, codec).replace("%", "%25")


def _not_ascii(strings: Strings) -> bytes:
    """The strings that say something about the encoding, a line each."""
    telling = np.maximum.reduceat(strings.data, strings.offsets[:-1]) >= 0x80
    return strings.data[np.repeat(telling, np.diff(strings.offsets))].tobytes().replace(b"\0", b"\n")
