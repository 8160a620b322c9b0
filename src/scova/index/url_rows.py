"""Which rows of a segment or a name table lie in a place, fail a test, or have some URL?

A row's URL is a folder and a name. Python visits each distinct folder, and only the names that could change a verdict.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

import numpy as np

from scova.columns.spans import intern_spans, mix
from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.index.names.table import NameTable
from scova.store.catalogs.entry_columns import EntryKind, raw_list, raw_strings, readable
from scova.store.privacy.addresses import without_tls

_LOWER_CASE = 0x20  # the bit that tells "a" from "A"
_ANY_NAME = "\x01"
_ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False, repr=False)
class UrlRows:
    """`folders` are unquoted URLs that end in a slash, and `names` hold no slash."""

    folders: list[bytes]
    names: Strings
    codec: str
    # For each row:
    folder: Ints
    name: Ints
    is_folder: Mask

    @staticmethod
    def of_pages(urls: Strings) -> "UrlRows":
        text = urls.data.tobytes()
        if b"%" in text:
            urls = Strings.split(np.frombuffer(unquote_to_bytes(text.replace(b"%00", b"%2500")), np.uint8))
        data, starts, ends = urls.data, urls.offsets[:-1], urls.offsets[1:] - 1
        slashes = np.append([-1], np.flatnonzero(data == ord("/")))
        name_starts = np.maximum(slashes[slashes.searchsorted(ends) - 1] + 1, starts)
        folder, firsts = intern_spans(data, starts, name_starts)
        folders = raw_list(Strings.from_spans(data, starts[firsts], name_starts[firsts]))
        names = Strings.from_spans(data, name_starts, ends)
        return UrlRows(folders, names, "utf-8", folder, np.arange(len(urls)), np.zeros(len(urls), np.bool_))

    @staticmethod
    def of_names(table: NameTable) -> "UrlRows":
        base = unquote_to_bytes(table.base_url)
        folders = [base + folder for folder in raw_list(table.spelt_folders.all_raw())]
        is_folder = table.kind.whole() == EntryKind.FOLDER.value
        names = table.spelt_names.all_raw()
        return UrlRows(folders, names, table.codec, table.folder.whole(), table.name.whole(), is_folder)

    def under(self, places: Iterable[bytes], *, ignores_case: bool = False) -> Mask:
        """The rows in these places, and those that are one. A place may be in UTF-8 or in the table's encoding."""
        fold = str.lower if ignores_case else str
        wanted = tuple({fold(readable(place, codec)) for place in places for codec in ("utf-8", self.codec)})
        folders = [fold(readable(without_tls(folder), self.codec)) for folder in self.folders]
        found = self._by_folder([folder.startswith(wanted) for folder in folders])
        splits = [place[:-1].rpartition("/") for place in wanted]
        parents = {parent + "/" for parent, _, _ in splits}
        beside = self._by_folder([folder in parents for folder in folders])
        if beside.any():
            beside = beside if ignores_case else beside & self._may_hold([name for _, _, name in splits])
            for row, folder, name in self._rows(beside):
                found[row] |= f"{folders[folder]}{fold(name).removesuffix('/')}/" in wanted
        return found

    def passing(self, test: Callable[[str], bool], literals: Sequence[str]) -> Mask:
        """`test` takes an unquoted URL, and treats alike the files of a folder whose names hold none of `literals`."""
        folders = [readable(folder, self.codec) for folder in self.folders]
        found = self._by_folder([test(folder + _ANY_NAME) for folder in folders])
        is_nameless = (np.diff(self.names.offsets) == 1).take(self.name)
        for row, folder, name in self._rows(self._may_hold(literals) | self.is_folder | is_nameless):
            found[row] = test(folders[folder] + name)
        return found

    def keys(self, renamed: Sequence[tuple[bytes, bytes]] = ()) -> Keys:
        """A hash of each row's address, after the first of these pairs of places that fits has moved it."""

        def address(folder: bytes) -> bytes:
            return next((new + folder[len(old) :] for old, new in renamed if folder.startswith(old)), folder)

        folders = map(without_tls, self.folders)
        folder_keys = raw_strings(map(address, folders) if renamed else folders).hashes()
        name_keys, (nameless, index_page) = self.names.hashes(), raw_strings([b"", b"index.html"]).hashes()
        name_keys[name_keys == index_page] = nameless
        return mix(folder_keys).take(self.folder) ^ name_keys.take(self.name)

    def _by_folder(self, verdicts: list[bool]) -> Mask:
        return np.array(verdicts, np.bool_).take(self.folder)

    def _may_hold(self, texts: Sequence[str]) -> Mask:
        """At least the rows whose name holds one of these, in any case. Only ASCII is the same in every encoding."""
        data, marked = self.names.data | _LOWER_CASE, np.zeros(len(self.names), np.bool_)
        for text in set(filter(None, texts)):
            needle = max(re.split(r"[^\x01-\x7f]", text), key=len).encode()
            places = np.flatnonzero(data == needle[0] | _LOWER_CASE if needle else data >= 0x80)
            for step, byte in enumerate(needle[1:], 1):
                places = places[data.take(places + step, mode="clip") == byte | _LOWER_CASE]
            marked[self.names.offsets.searchsorted(places, "right") - 1] = True
        return marked.take(self.name)

    def _rows(self, chosen: Mask) -> Iterator[tuple[int, int, str]]:
        """Each one's number, folder and name. The name of a folder ends in a slash."""
        rows = np.flatnonzero(chosen)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            raw_names = raw_list(self.names.take(self.name[some]))
            ends = self.is_folder[some].tolist()
            names = [readable(name, self.codec) + "/" * end for name, end in zip(raw_names, ends, strict=True)]
            yield from zip(some.tolist(), self.folder[some].tolist(), names, strict=True)
