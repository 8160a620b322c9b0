"""Which blocks of a labelled page belong to its true content?"""

import json
import lzma
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from scova.pages.model import Pages

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNIT = re.compile(f"[{_CJK}]|[^\\W{_CJK}]+")
_RUN = 4


@dataclass(frozen=True)
class Labelled:
    set_name: str
    id: str
    host: str
    html: str
    truth: str

    def fold(self, folds: int) -> int:
        """All of a host's pages, in every set, fall in one fold."""
        return zlib.crc32(self.host.encode()) % folds


def read_sets(folder: Path) -> list[Labelled]:
    """Every `*.jsonl.xz` but `*-metadata.*`: a JSON object a line, with `id`, `url`, `html` and `truth`."""
    pages = []
    for path in sorted(set(folder.glob("*.jsonl.xz")) - set(folder.glob("*-metadata.jsonl.xz"))):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                host = (urlsplit(row["url"]).hostname or row["id"]).removeprefix("www.")
                pages.append(Labelled(path.name.split(".")[0], row["id"], host, row["html"], row["truth"]))
    return pages


def units(text: str) -> list[str]:
    """Words, and single Chinese, Japanese or Korean characters."""
    return _UNIT.findall(text.lower())


def block_labels(page: Pages, truth: str) -> tuple[np.ndarray, np.ndarray]:
    """Per block: the share of its units that are in the truth, and their number.

    A unit is in the truth if a run of units around it is. Runs cross blocks, so that a short block is told from its
    twin in a menu by its neighbours. A block that the page has more often than the truth counts for that much less.
    """
    blocks = [tuple(units(page.text_between(*span))) for span in zip(page.block_start, page.block_end, strict=True)]
    sizes = np.array([len(block) for block in blocks])
    said, wanted = [unit for block in blocks for unit in block], units(truth)
    wanted_runs = Counter(zip(*(wanted[step:] for step in range(_RUN)), strict=False))
    found = np.zeros(len(said) + 1)
    for place, run in enumerate(zip(*(said[step:] for step in range(_RUN)), strict=False)):
        if run in wanted_runs:
            found[place : place + _RUN] = 1
    running = np.append(0, found.cumsum())
    shares = (running[sizes.cumsum()] - running[sizes.cumsum() - sizes]) / np.maximum(sizes, 1)

    lines = {tuple(units(line)) for line in truth.splitlines()}
    beside = np.convolve(shares > 0.5, [1, 1, 0, 1, 1])[2:-2] > 0
    shares[beside & np.array([block in lines and bool(block) for block in blocks])] = 1
    copies = Counter(block for block, share in zip(blocks, shares, strict=True) if share > 0.9)
    for number, block in enumerate(blocks):
        if copies[block] > 1 and len(block) >= _RUN:
            shares[number] *= min(1, max(wanted_runs[block[:_RUN]], 1) / copies[block])
    return shares, sizes
