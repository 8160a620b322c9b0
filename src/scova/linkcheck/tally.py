"""Which pages refer to each target that turned out bad?

A link cannot be judged until its target has been read, so the rows wait in a temporary file, with the compressed
pages. Memory holds only the distinct targets and 8 bytes for each anchor.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import IO

import numpy as np

from scova.columns.strings import Strings
from scova.columns.types import Ints, Keys, Mask
from scova.indexing.attempts import read_around_failures
from scova.indexing.fetched import Fetched, Unreadable
from scova.linkcheck.lines import STYLE_SHEET, find_lines
from scova.linkcheck.references import References, anchor_keys, find_references
from scova.linkcheck.report import Finding, Report
from scova.linkcheck.verdicts import Broken, External, Present, Unchecked, Verdict
from scova.processes.tasks import all_of
from scova.processes.workers import Workers

_NO_ANCHOR = Broken("the page has no such anchor")
_MALFORMED = Broken("not a valid URL")


class ReferrerTally:
    """`verdicts` is what is known of each URL so far; `targets` says of each whether some link to it has a fragment."""

    def __init__(self, workers: Workers, spool: IO[bytes]) -> None:
        self.workers = workers
        self.verdicts: dict[str, Verdict] = {}
        self.targets: dict[str, bool] = {}
        self.pages = 0
        self._spool, self._spooled = spool, 0
        self._anchors: list[Keys] = [np.zeros(1, np.uint64)]
        self._mentions: defaultdict[str, set[str]] = defaultdict(set)

    def mention(self, url: str, referrer: str | None = None) -> None:
        """Have a URL reported if it is bad, though no page may link to it."""
        self.targets.setdefault(url, False)
        self._mentions[url].update([referrer] if referrer else [])

    async def read(
        self, batch: Sequence[Fetched], *, with_links: bool = True, is_rendered: bool = False
    ) -> list[References]:
        """Take in the anchors of pages and style sheets, and their links unless they are only being tested."""
        taken = []
        for piece, found in (
            await read_around_failures(self.workers, find_references, batch, is_rendered) if batch else ()
        ):
            if isinstance(found, Unreadable):
                self.verdicts[found.url] = Unchecked(f"cannot be read: {found.detail}")
                self.mention(found.url)
            else:
                self._take(piece, found, with_links)
                taken.append(found)
        return taken

    def _take(self, batch: Sequence[Fetched], found: References, with_links: bool) -> None:
        self._anchors.append(found.anchors)
        for fetched in batch:
            # A page that forwards its visitors usually hands the fragment on by script.
            has_anchors = fetched.media_type != STYLE_SHEET and fetched.url not in found.forwarding
            self.verdicts[fetched.url] = Present(fetched.url if has_anchors else None)
        if with_links:
            self.pages += sum(fetched.media_type != STYLE_SHEET for fetched in batch)
            self._add_links(found)

    def _add_links(self, found: References) -> None:
        self.targets.update(dict.fromkeys(set(found.targets).difference(self.targets), False))
        with_fragment = np.flatnonzero(np.bincount(found.target[found.fragment > 0]))
        self.targets.update(dict.fromkeys(map(found.targets.__getitem__, with_fragment.tolist()), True))
        for page, text in found.malformed:
            address = text.partition("#")[0]
            self.verdicts[address] = _MALFORMED
            self.mention(address, found.pages[page])
        pickle.dump(replace(found, anchors=found.anchors[:0]), self._spool, pickle.HIGHEST_PROTOCOL)
        self._spooled += 1

    async def report(self, source: str, final: Mapping[str, Verdict], moves: Mapping[str, str]) -> Report:
        """`final` is the verdict at the end of each target's redirects, and `moves` where the permanent ones lead."""
        bad = {url: verdict for url, verdict in final.items() if isinstance(verdict, Broken | Unchecked)}
        moves = {url: location for url, location in moves.items() if not isinstance(final[url], Broken)}
        lines = await self._lines_of_referrers(final, bad.keys() | moves.keys())

        def finding(url: str, reason: str, location: str | None = None) -> Finding:
            pages = sorted(lines[url].items())
            numbered = {page: tuple(sorted(numbers)) for page, numbers in pages if numbers}
            return Finding(url, reason, tuple(page for page, _ in pages), numbered, location)

        verdicts = [(url, bad.get(url, _NO_ANCHOR)) for url in sorted(lines) if url in bad or url not in moves]
        broken, unchecked = (
            tuple(finding(url, it.reason) for url, it in verdicts if type(it) is kind) for kind in (Broken, Unchecked)
        )
        moved = tuple(finding(url, f"now at {to}", to) for url, to in sorted(moves.items()) if url in lines)
        external = sum(isinstance(verdict, External) for verdict in final.values())
        return Report(source, self.pages, len(final), external, broken, unchecked, moved)

    async def _lines_of_referrers(
        self, final: Mapping[str, Verdict], reported: Set[str]
    ) -> dict[str, dict[str, set[int]]]:
        """For these targets, and for each missing anchor: the pages that refer to it, and on which lines."""
        lines = {url: {page: set[int]() for page in pages} for url, pages in self._mentions.items() if url in reported}
        read_as = {url: it.page for url, it in final.items() if isinstance(it, Present) and it.page}
        page_keys = dict(zip(read_as, Strings.of(list(read_as.values())).hashes().tolist(), strict=True))
        anchors, batches = np.sort(np.concatenate(self._anchors)), self._spooled_batches()

        async def lane() -> None:
            for found in batches:
                wanted: dict[int, dict[str, set[str]]] = {}
                for url, page, text in _to_report(found, reported, _lacks_anchor(found, page_keys, anchors)):
                    lines.setdefault(url, {}).setdefault(found.pages[page], set())
                    if found.packed:
                        wanted.setdefault(page, {}).setdefault(text, set()).add(url)
                for url, referrer, line in await self.workers.run(find_lines, found.packed, wanted) if wanted else ():
                    lines[url][referrer].add(line)

        await all_of(lane() for _ in range(self.workers.count + 1))
        return lines

    def _spooled_batches(self) -> Iterator[References]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._spooled))


def _to_report(found: References, reported: Set[str], lacks_anchor: Mask) -> Iterator[tuple[str, int, str]]:
    """Rows of the URL to report, a page of the batch, and the reference as it is written there."""
    is_reported = np.array([target in reported for target in found.targets], np.bool_)[found.target]
    columns = found.page, found.target, found.fragment, found.written
    for page, target, _, written in zip(*_rows(is_reported, *columns), strict=True):
        yield found.targets[target], page, found.texts[written]
    for page, target, fragment, written in zip(*_rows(lacks_anchor, *columns), strict=True):
        yield f"{found.targets[target]}#{found.fragments[fragment]}", page, found.texts[written]
    yield from ((text.partition("#")[0], page, text) for page, text in found.malformed)


def _rows(wanted: Mask, *columns: Ints) -> list[list[int]]:
    return [column[wanted].tolist() for column in columns]


def _lacks_anchor(found: References, page_keys: Mapping[str, int], anchors: Keys) -> Mask:
    keys = np.array([page_keys.get(target, 0) for target in found.targets], np.uint64)[found.target]
    lacking = (found.fragment > 0) & (keys != 0)
    for names in found.fragment_names:
        rows = np.flatnonzero(lacking)
        wanted = anchor_keys(keys[rows], names[found.fragment[rows]])
        lacking[rows] = anchors.take(anchors.searchsorted(wanted), mode="clip") != wanted
    return lacking
