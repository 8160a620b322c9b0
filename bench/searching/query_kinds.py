"""How long does each kind of query take: phrases, substrings, filters, facets, Chinese, page 100?"""

import random
import re
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

import scova
from bench.harness.indexers import build_index, index_folder
from bench.harness.report import duration, percentile, table
from bench.inputs import sites
from bench.inputs.queries import varied_queries
from bench.inputs.sites import Site

_QUERIES = 40
_HAN = re.compile("[\u4e00-\u9fff]{8,}")

Kind = tuple[str, list[str], dict[str, Any]]


def run() -> None:
    for site in sites.chosen("rust", "libreoffice-zh"):
        build_index("Scova", site, repeat=1)
        with scova.Index(index_folder("Scova", site)) as index:
            rows = [row for kind in kinds(site) if (row := timed(index, *kind))]
        header = ["Kind", "Example", "Median", "95th", "Slowest, first pass", "Median total"]
        table(f"Kinds of query on the {site.name} site, top ten with total and snippets", header, rows)


def kinds(site: Site) -> Iterator[Kind]:
    drawn = varied_queries(site, 8 * _QUERIES)
    words, pairs, triples, phrases = (
        [query for its_shape, query in drawn if its_shape == shape and query.isascii()][:_QUERIES]
        for shape in ("one word", "two words", "three words", "phrase")
    )
    yield "word", words, {}
    yield "two words", pairs, {}
    yield "any of three", triples, {"any_word": True}
    yield "Boolean", ["({} OR {}) -{}".format(*triple.split()) for triple in triples], {}
    yield "relaxed", [f"{pair} zzqx" for pair in pairs], {}
    yield "phrase", phrases, {}
    yield "prefix", [f"{word[:3]}*" for word in words], {}
    yield "substring", [f"*{word[-3:]}*" for word in words], {}
    yield "one-letter substring", ["*e*", "*a*", "*t*"], {}
    yield "literal", ["std::vec", "Option<T>", "&mut", "C++", "--help", "#include"], {}
    yield "punctuation", [":=", "->", "=>", "&&", "<<", "=="], {}
    yield "title", [f"title:{word}" for word in words], {}
    yield "element", [f"h2:{word}" for word in words], {}
    yield "whole page", [f"{word} in:all" for word in words], {}
    yield "filter", [f"{word} size:>20kb after:2000-01-01" for word in words], {}
    yield "URL filter", [f"{word} url:{word[:2]}" for word in words], {}
    yield "sorted", [f"{word} sort:size" for word in words], {}
    yield "facets", words, {"facets": True}
    yield "page 100", triples, {"any_word": True, "page": 100}
    runs = _chinese_runs(site)
    yield "Chinese, two characters", [run[:2] for run in runs], {}
    yield "Chinese phrase", [f'"{run[:4]}"' for run in runs], {}
    yield "Chinese sentence", [run[:16] for run in runs], {}


def timed(index: scova.Index, name: str, queries: list[str], options: dict[str, Any]) -> list[str]:
    if not queries:
        return []
    first, warm = ([_search(index, query, options) for query in queries] for _ in range(2))
    seconds, totals = zip(*warm, strict=True)
    figures = median(seconds), percentile(seconds, 95), max(first)[0]
    return [name, f"`{queries[0]}`", *map(duration, figures), f"{median(totals):,.0f}"]


def _search(index: scova.Index, query: str, options: dict[str, Any]) -> tuple[float, int]:
    started = time.perf_counter()
    total = index.search(query, **options).total
    return time.perf_counter() - started, total


def _chinese_runs(site: Site) -> list[str]:
    chance, pages = random.Random(1), site.pages()
    found = (_HAN.findall(page.read_text("utf-8", "ignore")) for page in chance.sample(pages, min(len(pages), 200)))
    return list(dict.fromkeys(chance.choice(runs) for runs in found if len(runs) > 5))[:_QUERIES]
