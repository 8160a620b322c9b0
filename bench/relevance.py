"""Does the right page come first, on judged queries, beside plain BM25 and Xapian?"""

import json
import math
import re
import subprocess
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
import Stemmer

import scova
from bench import work
from bench.judged_sets import SETS, Judged, JudgedSet
from bench.measure import measure
from bench.report import table

BASE_URL = "https://judged.example/"

_UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_K1, _B = 1.2, 0.75
# The baseline is the better of these on each set: title and text as one field, or the title apart at half weight.
_FIELDS = ({"{title} {text}": 1.0}, {"{title}": 0.5, "{text}": 1.0})

Rankings = list[list[str]]


def run() -> None:
    rows = []
    for judged in SETS:
        if work.OPTIONS.sites and (judged.site or judged.name) not in work.OPTIONS.sites:
            continue
        queries = judged.queries()
        with work.scratch() as scratch:
            ids = judged.write_site(scratch / "site")
            with scova.Index(scratch / "index") as index:
                index.crawl(scratch / "site", base_url=BASE_URL)
                ours = _scores(judged, scova_rankings(index, judged, queries, ids), queries)
            peer, theirs = "Xapian" if judged.site else "BM25", ["", ""]
            if work.wanted(peer):
                tried = [_xapian(scratch, queries)] if judged.site else [_bm25(judged, it, queries) for it in _FIELDS]
                scores = max((_scores(judged, rankings, queries) for rankings in tried), key=fmean)
                theirs = [f"{fmean(scores):.3f}", f"{fmean(scores[1::2]):.3f}"]
        verdict = f"{judged.target:.3f}: {'met' if fmean(ours) >= judged.target else 'MISSED'}"
        whole, held_out = f"{fmean(ours):.3f}", f"{fmean(ours[1::2]):.3f}"
        rows.append([judged.name, judged.measure, len(queries), whole, verdict, peer, theirs[0], held_out, theirs[1]])
    header = [
        "Set",
        "Measure",
        "Queries",
        "Scova",
        "Target",
        "Baseline",
        "Its score",
        "Scova, held out",
        "It, held out",
    ]
    table("Relevance, on all queries and on the half that no weight was tuned on", header, rows)


def scova_rankings(index: scova.Index, judged: JudgedSet, queries: list[Judged], ids: dict[str, str]) -> Rankings:
    rankings = []
    for query in queries:
        hits = index.search(query.text, any_word=not judged.site).hits
        rankings.append([ids.get(hit.url.removeprefix(BASE_URL), hit.url) for hit in hits])
    return rankings


def _scores(judged: JudgedSet, rankings: Rankings, queries: list[Judged]) -> list[float]:
    return [judged.score(ranking, query) for ranking, query in zip(rankings, queries, strict=True)]


def _xapian(scratch: Path, queries: list[Judged]) -> Rankings:
    database = scratch / "xapian"
    measure([work.program("omindex", "xapian-omega"), "--db", database, "--url", "/", scratch / "site"])
    driver = Path(__file__).with_name("drivers") / "xapian_rank.py"
    texts = json.dumps([query.text for query in queries])
    return json.loads(
        subprocess.run(
            ["/usr/bin/python3", driver, database], input=texts, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


def _bm25(judged: JudgedSet, fields: dict[str, float], queries: list[Judged]) -> Rankings:
    """Any word may match. The terms are stems, and characters and pairs for Chinese and Japanese."""
    stemmer = Stemmer.Stemmer("italian" if judged.language == "it" else "english")
    documents = judged.documents()
    postings = defaultdict(list)
    for field, weight in fields.items():
        bags = [Counter(_terms(field.format_map(document), stemmer)) for document in documents]
        dilution = np.array([bag.total() for bag in bags], float)
        dilution = _K1 * (1 - _B + _B * dilution / dilution.mean())
        holders = defaultdict(list)
        for number, bag in enumerate(bags):
            for term, count in bag.items():
                holders[term].append((number, count))
        for term, pairs in holders.items():
            numbers, counts = np.array(pairs).T
            rarity = math.log(1 + (len(bags) - len(pairs) + 0.5) / (len(pairs) + 0.5))
            postings[term].append((numbers, weight * rarity * counts / (counts + dilution[numbers])))
    rankings = []
    for query in queries:
        scores = np.zeros(len(documents))
        for term in _terms(query.text, stemmer):
            for numbers, impacts in postings.get(term, ()):
                scores[numbers] += impacts
        rankings.append([documents[number]["id"] for number in np.argsort(-scores)[:10] if scores[number]])
    return rankings


def _terms(text: str, stemmer: Stemmer.Stemmer) -> list[str]:
    terms = []
    for characters, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        terms += [stemmer.stemWord(word)] if word else [*characters, *map("".join, pairwise(characters))]
    return terms
