"""How do plain BM25, tantivy, Xapian and Lucene rank a corpus? Any word may match, and nothing is an operator."""

import json
import math
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import Stemmer

from bench.harness import work
from bench.harness.indexers import DRIVERS, build_tantivy_index, tantivy_passes
from bench.harness.measure import measure
from bench.inputs.judged_sets import Corpus

_UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_STEMMERS = {"en": "english", "it": "italian", "de": "german", "zh": "english", "ja": "english"}
LUCENE_ANALYSERS = {
    "cs": "cz.CzechAnalyzer",
    "da": "da.DanishAnalyzer",
    "de": "de.GermanAnalyzer",
    "el": "el.GreekAnalyzer",
    "es": "es.SpanishAnalyzer",
    "fi": "fi.FinnishAnalyzer",
    "fr": "fr.FrenchAnalyzer",
    "hi": "hi.HindiAnalyzer",
    "hu": "hu.HungarianAnalyzer",
    "ja": "ja.JapaneseAnalyzer",
    "ko": "ko.KoreanAnalyzer",
    "nl": "nl.DutchAnalyzer",
    "pl": "pl.PolishAnalyzer",
    "ru": "ru.RussianAnalyzer",
    "sv": "sv.SwedishAnalyzer",
    "tr": "tr.TurkishAnalyzer",
}
_K1, _B = 1.2, 0.75
_FIELDS = ({"{title} {text}": 1.0}, {"{title}": 0.5, "{text}": 1.0})

# For each query, the ids of its top ten.
Rankings = list[list[str]]


def bm25(corpus: Corpus, texts: list[str]) -> list[Rankings]:
    """With title and text as one field, and with the title apart at half weight. The terms are stems."""
    return [_bm25_on(corpus, fields, texts) for fields in _FIELDS]


def tantivy(corpus: Corpus, texts: list[str]) -> list[Rankings]:
    """With its own tokenizer and stemmer. It cannot cut Chinese or Japanese, so those reach it cut as for BM25."""

    def cut(text: str) -> str:
        return " ".join(_words(text)) if corpus.language in ("zh", "ja") else text

    documents = ({**row, "title": cut(row["title"]), "text": cut(row["text"])} for row in corpus.documents)
    with work.scratch() as index:
        build_tantivy_index(index, documents, _STEMMERS[corpus.language])
        (answers,) = tantivy_passes(index, [cut(text) for text in texts], 1, _STEMMERS[corpus.language], snippets=False)
    return [[[hit["id"] for hit in answer["hits"]] for answer in answers]]


def xapian(corpus: Corpus, texts: list[str]) -> list[Rankings]:
    """With omindex's defaults, which are for English."""
    with work.scratch() as scratch:
        ids = corpus.write_site(scratch / "site")
        measure([work.program("omindex", "xapian-omega"), "--db", scratch / "db", "--url", "/", scratch / "site"])
        command: list[str | Path] = ["/usr/bin/python3", DRIVERS / "xapian_rank.py", scratch / "db"]
        rankings = json.loads(measure(command, stdin=json.dumps(texts), repeat=1).stdout)
    return [[[ids.get(path, path) for path in ranking] for ranking in rankings]]


def lucene(corpus: Corpus, texts: list[str]) -> list[Rankings]:
    """With its own analyser for the language, or else its standard one, and the same two sets of fields as `bm25`."""
    jars = work.debian_package("liblucene8-java") / "usr" / "share" / "java"
    analyser = "org.apache.lucene.analysis." + LUCENE_ANALYSERS.get(corpus.language, "standard.StandardAnalyzer")
    java = [work.program("java", "default-jdk-headless"), "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
    with work.scratch() as scratch:
        lines = ("\t".join(" ".join(row[field].split()) for field in ("title", "text")) for row in corpus.documents)
        (documents := scratch / "documents").write_text("\n".join(lines), "utf-8")
        (queries := scratch / "queries").write_text("\n".join(texts), "utf-8")
        answers = measure([*java, DRIVERS / "LuceneRank.java", analyser, documents, queries], repeat=1).stdout
    rankings = [[corpus.documents[int(number)]["id"] for number in line.split()] for line in answers.splitlines()]
    return [rankings[::2], rankings[1::2]]


def _bm25_on(corpus: Corpus, fields: dict[str, float], texts: list[str]) -> Rankings:
    stemmer = Stemmer.Stemmer(_STEMMERS[corpus.language])
    documents = corpus.documents
    postings = defaultdict(list)
    for field, weight in fields.items():
        bags = [Counter(stemmer.stemWords(_words(field.format_map(document)))) for document in documents]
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
    for text in texts:
        scores = np.zeros(len(documents))
        for term in stemmer.stemWords(_words(text)):
            for numbers, impacts in postings.get(term, ()):
                scores[numbers] += impacts
        rankings.append([documents[number]["id"] for number in np.argsort(-scores)[:10] if scores[number]])
    return rankings


def _words(text: str) -> list[str]:
    """Chinese and Japanese give their characters and pairs of characters."""
    words = []
    for characters, word in _RUNS.findall(unicodedata.normalize("NFKC", text).lower()):
        words += [word] if word else [*characters, *map("".join, pairwise(characters))]
    return words
