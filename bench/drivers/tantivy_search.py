"""Which ten documents does tantivy give for each query, and how fast?

Usage: tantivy_search.py INDEX STEMMER --build < documents.jsonl
       tantivy_search.py INDEX STEMMER [--passes N] [--snippets] [--keywords] < queries.json

Any word may match, and a title has half the weight of the text. No total is counted, which lets tantivy skip work.
With --keywords every word or phrase must match, and the total is counted.
"""

import argparse
import json
import sys
import time

import tantivy
from tantivy import Filter, Occur, Query

parser = argparse.ArgumentParser()
parser.add_argument("index")
parser.add_argument("stemmer")
parser.add_argument("--build", action="store_true")
parser.add_argument("--passes", type=int, default=1)
parser.add_argument("--snippets", action="store_true")
parser.add_argument("--keywords", action="store_true")
arguments = parser.parse_args()

WEIGHTS = {"title": 0.5, "text": 1.0}

analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
for step in (Filter.remove_long(40), Filter.lowercase(), Filter.stemmer(arguments.stemmer)):
    analyzer = analyzer.filter(step)
analyzer = analyzer.build()
fields = tantivy.SchemaBuilder().add_text_field("id", stored=True, tokenizer_name="raw")
for name in WEIGHTS:
    fields.add_text_field(name, stored=True, tokenizer_name="stems")
schema = fields.build()
index = tantivy.Index(schema, arguments.index)
index.register_tokenizer("stems", analyzer)


def build():
    # One thread keeps the documents in order, so that ties fall the same way in every run.
    writer = index.writer(heap_size=1_000_000_000, num_threads=1)
    for line in sys.stdin:
        writer.add_json(line)
    writer.commit()
    writer.wait_merging_threads()


def query_of(text):
    if arguments.keywords:
        return index.parse_query(text, list(WEIGHTS), field_boosts=WEIGHTS, conjunction_by_default=True)
    return Query.boolean_query(
        [
            (Occur.Should, Query.boost_query(Query.term_query(schema, name, term, index_option="freq"), weight))
            for term in analyzer.analyze(text)
            for name, weight in WEIGHTS.items()
        ]
    )


def search(searcher, text):
    started = time.perf_counter()
    query = query_of(text)
    found = searcher.search(query, 10, count=arguments.keywords)
    matched = time.perf_counter()
    documents = [searcher.doc(address) for _, address in found.hits]
    hits = [{"id": document.get_first("id"), "title": document.get_first("title")} for document in documents]
    if arguments.snippets:
        snippets = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
        for hit, document in zip(hits, documents, strict=True):
            hit["snippet"] = snippets.snippet_from_doc(document).to_html()
    ended = time.perf_counter()
    times = {"seconds": ended - started, "hit_seconds": ended - matched}
    return {"hits": hits, "total": found.count, "shown": len(hits), **times}


if arguments.build:
    build()
else:
    queries, opened = json.load(sys.stdin), index.searcher()
    json.dump([[search(opened, query) for query in queries] for _ in range(arguments.passes)], sys.stdout)
