"""How are a hit's copies written into it?"""

from collections.abc import Sequence

import numpy as np

from scova.index.reader.all_segments import AllSegments
from scova.search.results import Hit


def list_copies(index: AllSegments, hit: Hit, pages: Sequence[int]) -> None:
    segments = index.segments_of(np.array(pages, np.int64))
    hit.copies = [segment.facts.url[page - segment.base] for page, segment in zip(pages, segments, strict=True)]
    hit.copy_sources = [segment.source.id for segment in segments]
