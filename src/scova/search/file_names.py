"""Which names of files answer a query, for completions and suggestions to draw on?"""

import numpy as np

from scova.indexes.snapshot import Snapshot
from scova.query.tree import Node, Query


def best_names(snapshot: Snapshot, root: Node, count: int) -> list[str]:
    if not any(source.names for source in snapshot.sources):
        return []
    from scova.search.files import find

    matches = find(snapshot, Query(root), lambda: np.empty(0, np.int64))
    return [matches.hit(ranked).title for ranked in matches.top(count)] if matches else []
