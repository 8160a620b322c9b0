"""What happens to a source's entries between being listed and being stored?

Their encoding is chosen, the owner's patterns are applied, and the old entries that must stay are added.
"""

from collections.abc import Iterator, Mapping, Set

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Mask
from scova.sources.settings.source import Source
from scova.sources.trees.names.encoding import NameEncoding
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entries import EntryState, EntryWriter, stored_entries
from scova.store.catalogs.entry_columns import Entries, raw_list, readable
from scova.store.privacy.patterns import Patterns


class Intake:
    def __init__(self, catalog: Catalog, source: Source, base_url: str) -> None:
        self._encoding = NameEncoding(source.encoding, base_url)
        self._catalog, self._source, self.base_url = catalog, source, base_url
        self.writer = EntryWriter(catalog)
        # What a login showed must not live on in a source that has become public.
        was_secret = self.writer.old.had_login and not source.private
        self.old = EntryState() if was_secret else self.writer.old
        self._patterns = Patterns(source.include, source.exclude)
        self._is_narrowed = bool(source.include or source.exclude or source.depth is not None)

    def add(self, entries: Entries) -> None:
        self.writer.add(entries)
        if not self._encoding.is_settled:
            for strings in (entries.folders, entries.names):
                if strings.data.max(initial=0) >= 0x80:
                    self._encoding.feed(_not_ascii(strings).removesuffix(b"\n"))

    def encoding(self) -> tuple[str, str]:
        return self._encoding.settled()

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
        if max(it.data.max(initial=0) for it in (entries.folders, entries.names)) >= 0x80:
            self._encoding.settle_on(self.old.encoding, self.old.codec)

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
