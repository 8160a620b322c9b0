"""What happens to a source's entries between being listed and being stored?

Their encoding is chosen, the owner's patterns are applied, and old entries fill in for folders that were not read.
"""

import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit

import numpy as np
from turbohtml.detect import Detection, EncodingDetector

from scova.columns.strings import Strings
from scova.columns.types import Mask
from scova.crawl.patterns import Patterns
from scova.crawl.sources import Source
from scova.errors import UsageError
from scova.store.catalog import Catalog
from scova.store.entries import EntryState, EntryWriter, stored_entries
from scova.store.entry_columns import Entries, raw_list, readable

# The detector takes a byte-order mark or a <meta> tag in its first 1,024 bytes at its word, and a name may be either.
_LEAD_IN = b"\n" * 1024


class Intake:
    def __init__(self, catalog: Catalog, source: Source, base_url: str) -> None:
        if source.encoding and b"a/b\0".decode(source.encoding, "replace") != "a/b\0":
            raise UsageError(f"file names cannot be in {source.encoding}; give an encoding such as utf-8 or gbk")
        self._catalog, self._source, self.base_url = catalog, source, base_url
        self._writer = EntryWriter(catalog)
        # What a login showed must not live on in a source that has become public.
        was_secret = self._writer.old.had_login and not source.private
        self.old = EntryState() if was_secret else self._writer.old
        self._patterns = Patterns(source.include, source.exclude)
        top_domain = (urlsplit(base_url).hostname or "").rpartition(".")[2]
        self._detector = EncodingDetector(Detection(tld=top_domain if re.fullmatch(r"[a-z]{2}", top_domain) else None))
        self._detector.feed(_LEAD_IN)
        self._is_ascii = True
        self._encoding = (source.encoding, source.encoding) if source.encoding else None

    def add(self, entries: Entries) -> None:
        self._writer.add(entries)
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
        """Whether a walk should list this folder. The encoding is not settled yet, so `finish` has the last word."""
        codec = self._source.encoding or self.old.codec
        return not self._source.exclude or not self._patterns.excludes(self._address(folder, codec))

    def keep_old(self, gaps: Mapping[bytes, frozenset[bytes]]) -> None:
        """Carry over what lay in these folders, except under the names that were seen in each this time."""

        @cache
        def is_under_gap(folder: bytes) -> bool:
            parent, slash, name = folder[:-1].rpartition(b"/")
            return bool(folder) and (is_missed(parent + slash, name) or is_under_gap(parent + slash))

        def is_missed(folder: bytes, name: bytes) -> bool:
            return folder in gaps and name not in gaps[folder]

        for entries in stored_entries(self._catalog) if gaps and self.old.count else ():
            folders = raw_list(entries.folders)
            kept = np.array([is_under_gap(folder) for folder in folders])[entries.folder]
            in_gap = np.flatnonzero(np.array([folder in gaps for folder in folders])[entries.folder])
            for place, name in zip(in_gap.tolist(), raw_list(entries.names.take(in_gap)), strict=True):
                kept[place] |= is_missed(folders[entries.folder[place]], name)
            self.add(entries.where(kept))
            is_under_gap.cache_clear()

    def finish(self, method: str = "", unread_since: Mapping[str, int] | None = None) -> int:
        """Put the new entries in place of the old, and give their number."""
        encoding, codec = self.encoding()
        if self._source.include or self._source.exclude or self._source.depth is not None:
            self._writer.narrow(self._allowed)
        state = EntryState(
            base_url=self.base_url,
            encoding=encoding,
            codec=codec,
            had_login=self._source.has_login or self.old.had_login,
            method=method,
            unread_since=dict(unread_since or {}),
        )
        return self._writer.switch(state)

    def discard(self) -> None:
        self._writer.discard()

    def _allowed(self, entries: Entries) -> Mask:
        codec, depth = self.encoding()[1], self._source.depth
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
