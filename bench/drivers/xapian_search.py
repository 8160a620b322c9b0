"""How long does Xapian take for each query? Usage: xapian_search.py DATABASE PASSES < queries.json

Run by the system's Python, which has the bindings. Totals are exact. Snippets come from the 512 bytes of each page
that omindex keeps by default, which is less work than looking through the whole page.
"""

import json
import sys
import time

import xapian

database = xapian.Database(sys.argv[1])
stemmer = xapian.Stem("english")
parser = xapian.QueryParser()
parser.set_database(database)
parser.set_stemmer(stemmer)
parser.set_default_op(xapian.Query.OP_AND)
enquire = xapian.Enquire(database)


def search(text):
    started = time.perf_counter()
    enquire.set_query(parser.parse_query(text))
    matches = enquire.get_mset(0, 10, database.get_doccount())
    hits = []
    for match in matches:
        fields = dict(line.partition("=")[::2] for line in match.document.get_data().decode().split("\n"))
        hits.append((fields["url"], fields.get("caption"), matches.snippet(fields.get("sample", ""), 200, stemmer)))
    return {"total": matches.get_matches_estimated(), "seconds": time.perf_counter() - started}


queries = json.load(sys.stdin)
json.dump([[search(query) for query in queries] for _ in range(int(sys.argv[2]))], sys.stdout)
