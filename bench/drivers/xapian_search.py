"""How long does Xapian take for each query? Usage: xapian_search.py DATABASE PASSES < queries.json"""

import json
import sys
import time

from xapian_engine import Engine

engine = Engine(sys.argv[1])


def search(text):
    started = time.perf_counter()
    matches = engine.top_ten(text)
    matched = time.perf_counter()
    list(engine.hits(matches))
    ended = time.perf_counter()
    return {"total": matches.get_matches_estimated(), "seconds": ended - started, "hit_seconds": ended - matched}


queries = json.load(sys.stdin)
json.dump([[search(query) for query in queries] for _ in range(int(sys.argv[2]))], sys.stdout)
