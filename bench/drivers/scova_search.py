"""How long does Scova take for each query? Usage: scova_search.py INDEX PASSES [WARM_UP_INDEX] < queries.json

The other index is searched first, so that the code is loaded by the time that this one is opened.
`hit_seconds` is the part of a query's time that goes into titles and snippets. The released version does not tell it.
"""

import json
import resource
import sys
import time
from contextlib import suppress

import scova

hit_seconds = 0.0


def time_hits() -> None:
    from scova.search.retrievers.pages import TopPages

    def timed(*arguments: object) -> object:
        global hit_seconds
        started = time.perf_counter()
        hits = untimed(*arguments)
        hit_seconds = time.perf_counter() - started
        return hits

    untimed, TopPages.hits = TopPages.hits, timed


def read_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock * 512


def search(index: scova.Index, text: str) -> dict[str, float]:
    global hit_seconds
    hit_seconds, read_before, started = 0.0, read_bytes(), time.perf_counter()
    results = index.search(text, limit=10)
    shown = [(hit.url, hit.title, hit.snippet) for hit in results.hits]
    seconds = time.perf_counter() - started
    costs = {"seconds": seconds, "hit_seconds": hit_seconds, "read_bytes": read_bytes() - read_before}
    return {"total": results.total, "shown": len(shown), **costs}


with suppress(ImportError):
    time_hits()
queries = json.load(sys.stdin)
for other in sys.argv[3:]:
    with scova.Index(other) as opened:
        for query in queries:
            search(opened, query)
with scova.Index(sys.argv[1]) as opened:
    json.dump([[search(opened, query) for query in queries] for _ in range(int(sys.argv[2]))], sys.stdout)
