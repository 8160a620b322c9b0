"""What can the larger model tell a search of one snapshot?

Nothing here fails a search: without the model or a segment's vectors, ranking goes on by the default ones.
"""

import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from scova.columns.files import map_columns
from scova.columns.types import Ints
from scova.errors import ScovaError, StorageError
from scova.index.meaning.vectors import Vectors
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.store.model_choice import model_path
from scova.text.word_vectors import packed

_RETRY_SECONDS = 60
# A search asks for the same vector again when it is paged or refined.
_REMEMBERED_QUERIES = 256

# Snapshots, and their views for each audience, share a mapping.
_mapped: weakref.WeakValueDictionary[Path, Vectors] = weakref.WeakValueDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class QueryVector:
    packed: Ints
    # The cosine that this model gives to texts that have nothing in common.
    unrelated: float


class LargerModel:
    """`vectors` has an item for each segment of the shared snapshot: None while that one's are not built."""

    def __init__(self, path: Path, segments: Sequence[Segment], vectors: tuple[Vectors | None, ...]) -> None:
        self._path, self.vectors = path, vectors
        self._by_base = {segment.base: own for segment, own in zip(segments, vectors, strict=True)}
        self._next_try = 0.0

    def vectors_of(self, segment: Segment) -> Vectors | None:
        return self._by_base[segment.base]

    def query(self, text: str) -> QueryVector | None:
        """None if the model cannot be used. A process loads it at its first call."""
        if time.monotonic() < self._next_try:
            return None
        try:
            return _query_vector(self._path, text)
        except ScovaError as error:
            self._next_try = time.monotonic() + _RETRY_SECONDS
            _warn(f"searching without the larger model: {error}")
            return None


def larger_model(snapshot: Snapshot) -> LargerModel | None:
    """Ask for it through `snapshot.cached`. None if no segment has the vectors of a larger model."""
    model = snapshot.shared(_of_all_segments)
    return model if model and any(map(model.vectors_of, snapshot.segments)) else None


def _of_all_segments(snapshot: Snapshot) -> LargerModel | None:
    stored = [(source.folder, entry) for source in snapshot.sources for entry in source.entry.segments]
    if not (digest := next((entry.vectors_model for _, entry in stored if entry.has_vectors), None)):
        return None
    paths = (folder / it.vectors if it.vectors and it.has_vectors else None for folder, it in stored)
    vectors = tuple(_open(path) if path else None for path in paths)
    return LargerModel(model_path(snapshot.folder, digest), snapshot.segments, vectors)


def _open(path: Path) -> Vectors | None:
    try:
        return _mapped.get(path) or _mapped.setdefault(path, map_columns(path, Vectors))
    except (StorageError, OSError) as error:
        _warn(f"searching some pages without the larger model: {error}")
        return None


def _warn(message: str) -> None:
    import logging

    logging.getLogger("scova").warning("%s", message)


@lru_cache(_REMEMBERED_QUERIES)
def _query_vector(path: Path, text: str) -> QueryVector:
    from scova.meaning.encoder import encoder_of

    encoder = encoder_of(path)
    return QueryVector(packed(encoder.query(text)), encoder.unrelated)
