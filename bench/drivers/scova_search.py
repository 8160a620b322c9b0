"""How long does Scova take for each query? Usage: scova_search.py INDEX PASSES [WARM_UP_INDEX] < queries.json

The other index is searched first, so that the code is loaded by the time that this one is opened.
"""

import json
import resource
import sys
import time

import scova


def read_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock * 512


def search(index: scova.Index, text: str) -> dict[str, float]:
    read_before, started = read_bytes(), time.perf_counter()
    results = index.search(text, limit=10)
    shown = [(hit.url, hit.title, hit.snippet) for hit in results.hits]
    seconds = time.perf_counter() - started
    return {"total": results.total, "shown": len(shown), "seconds": seconds, "read_bytes": read_bytes() - read_before}


queries = json.load(sys.stdin)
for other in sys.argv[3:]:
    with scova.Index(other) as opened:
        for query in queries:
            search(opened, query)
with scova.Index(sys.argv[1]) as opened:
    json.dump([[search(opened, query) for query in queries] for _ in range(int(sys.argv[2]))], sys.stdout)
