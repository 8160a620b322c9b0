"""How do a page's stored fields get into its hit?

A search makes ten hits, so where each value goes is worked out once for a segment. Values are read through memoryviews,
which is several times quicker than indexing an array.
"""

from dataclasses import MISSING, fields
from typing import Any

from scova.index.parsed.facts import NO_NUMBER
from scova.index.segment import Segment
from scova.index.snapshot import Snapshot
from scova.search.results import Hit

# Where each attribute stands among the arguments of Hit.
_PLACES = {attribute.name: place for place, attribute in enumerate(fields(Hit))}


class HitMaker:
    def __init__(self, segment: Segment) -> None:
        facts = segment.facts
        self._blank: list[Any] = [None if it.default is MISSING else it.default for it in fields(Hit)]
        for name, value in {"source": segment.source.id, "snippet": "", "score": 0.0}.items():
            self._blank[_PLACES[name]] = value
        # A field that all of the segment's pages share is filled in once.
        self._labels, self._texts = [], []
        for place, labels in _shown(facts.labels):
            if len(labels.names) == 1:
                self._blank[place] = labels.names[0]
            else:
                self._labels.append((place, labels.names, labels.codes.data))
        for place, texts in _shown(facts.texts):
            if texts.offsets[-1] - texts.offsets[0] == len(texts):  # Nothing but their terminators.
                self._blank[place] = ""
            else:
                self._texts.append((place, texts.data.data, texts.offsets.data))
        self._numbers = [(place, column.data) for place, column in _shown(facts.numbers)]

    def hit(self, page: int) -> Hit:
        """With every field, but as yet no section, snippet or score: those depend on the query."""
        values = self._blank[:]
        for place, names, codes in self._labels:
            values[place] = names[codes[page]]
        for place, text, offsets in self._texts:
            values[place] = text[offsets[page] : offsets[page + 1] - 1].tobytes().decode()
        for place, numbers in self._numbers:
            values[place] = None if (number := numbers[page]) == NO_NUMBER else number
        hit = Hit(*values)
        hit.section_url, hit.highlights, hit.copies, hit.copy_sources = hit.url, [], [], []
        return hit


class HitMakers(dict[int, HitMaker]):
    """`snapshot.shared(HitMakers)[segment.base].hit(page)`, where `page` is its number in the segment."""

    def __init__(self, shared: Snapshot) -> None:
        super().__init__()
        self._segments = {segment.base: segment for segment in shared.segments}

    def __missing__(self, base: int) -> HitMaker:
        return self.setdefault(base, HitMaker(self._segments[base]))


def _shown(columns: dict[str, Any]) -> list[tuple[int, Any]]:
    return [(_PLACES[name], column) for name, column in columns.items() if name in _PLACES]
