"""Which folders are still to be listed, and when is a tree endless?

The deepest folders go first, so that a tree with no end reaches MAX_DEPTH within moments.
"""

from collections import Counter
from dataclasses import dataclass

from scova.sources.trees.file_tree import Gap

MAX_DEPTH = 64
MAX_ENTRIES = 500_000_000
TOO_DEEP = Gap("endless tree", f"folders go on past {MAX_DEPTH} levels here, so the tree seems to be endless")
TOO_MANY = Gap("endless tree", f"the server has over {MAX_ENTRIES:,} entries, and seems to be endless")

# A branch that starts at this depth is given up once this many paths in it have passed MAX_DEPTH.
_PATIENCE_BY_DEPTH = {32: 1, 8: 2, 2: 3, 1: 4, 0: 8}
# Commands that are sent ahead must fit the socket's buffer, or both sides could wait for ever.
_BATCH_BYTES = 16_384


@dataclass(frozen=True, slots=True)
class WaitingFolder:
    path: bytes
    lineage: tuple[bytes, ...] = ()  # what the server calls this folder and those above it, if it says
    failures: int = 0

    @property
    def depth(self) -> int:
        return self.path.count(b"/")


class FolderFrontier:
    def __init__(self) -> None:
        self._stack: list[WaitingFolder] = []
        self._overflows: Counter[bytes] = Counter()
        self._endless: tuple[bytes, ...] = ()
        self.given_up: list[bytes] = []

    def __len__(self) -> int:
        return len(self._stack)

    def add(self, folder: WaitingFolder) -> None:
        if folder.path.startswith(self._endless):
            self.given_up.append(folder.path)
        elif folder.depth <= MAX_DEPTH:
            self._stack.append(folder)
        else:
            self.given_up.append(folder.path)
            self._note_overflow(folder.path.split(b"/"))

    def take(self, limit: int, overhead_bytes: int) -> list[WaitingFolder]:
        """Up to `limit` folders, and fewer the deeper they are. One that has failed before goes alone."""
        batch = [self._stack.pop()]
        room = _BATCH_BYTES
        limit = 1 if batch[0].failures else limit >> max(batch[0].depth - 8, 0) // 2
        while self._stack and len(batch) < limit and not self._stack[-1].failures:
            room -= len(self._stack[-1].path) + overhead_bytes
            if room < 0:
                break
            batch.append(self._stack.pop())
        return batch

    def drain(self) -> list[WaitingFolder]:
        waiting, self._stack = self._stack, []
        return waiting

    def _note_overflow(self, steps: list[bytes]) -> None:
        for depth, patience in _PATIENCE_BY_DEPTH.items():
            branch = b"".join(step + b"/" for step in steps[:depth])
            self._overflows[branch] += 1
            if self._overflows[branch] >= patience:
                self._endless += (branch,)
        for folder in self.drain():
            self.add(folder)
