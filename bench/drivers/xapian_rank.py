"""Which ten pages does Xapian rank first for each query? Usage: xapian_rank.py DATABASE < queries.json

Run by the system's Python, which has the bindings. Any word may match, and nothing in a query is an operator.
"""

import json
import sys

import xapian

database = xapian.Database(sys.argv[1])
parser = xapian.QueryParser()
parser.set_database(database)
parser.set_stemmer(xapian.Stem("english"))
enquire = xapian.Enquire(database)


def rank(text):
    enquire.set_query(parser.parse_query(text, 0))
    records = [match.document.get_data().decode().split("\n") for match in enquire.get_mset(0, 10)]
    return [line.removeprefix("url=/") for record in records for line in record if line.startswith("url=")]


json.dump([rank(query) for query in json.load(sys.stdin)], sys.stdout)
