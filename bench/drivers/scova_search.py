"""How long does Scova take for each query? Usage: scova_search.py INDEX PASSES < queries.json"""

import json
import sys
import time

import scova


def search(index: scova.Index, text: str) -> dict[str, float]:
    started = time.perf_counter()
    results = index.search(text, limit=10)
    shown = [(hit.url, hit.title, hit.snippet) for hit in results.hits]
    return {"total": results.total, "shown": len(shown), "seconds": time.perf_counter() - started}


queries = json.load(sys.stdin)
with scova.Index(sys.argv[1]) as opened:
    json.dump([[search(opened, query) for query in queries] for _ in range(int(sys.argv[2]))], sys.stdout)
