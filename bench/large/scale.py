"""How do time, memory and disk grow from 10,000 pages to a million?

$SCOVA_BENCH_PAGES may give other sizes, with commas between. `--released-pages N` adds that size, and there runs the
same queries on the released version too.
"""

import json
import os
import random
import re
import shutil
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import scova
from bench.harness import work
from bench.harness.indexers import DRIVERS
from bench.harness.measure import Measured, measure
from bench.harness.released import COMMIT, released
from bench.harness.report import duration, mebibytes, percentile, ratio, table
from bench.inputs.generated_site import LANGUAGES, GeneratedSite, served

_HOSTS = 200
# With room for the spool, and for weights that are being replaced.
_DISK_BYTES_PER_PAGE = 25_000
_RELEASED_DISK_BYTES_PER_PAGE = 60_000
_TAIL_TARGET = 3
_XAPIAN_PAGES = 100_000
_EDITIONS = 5
_QUERIES = 100
_SELECTORS = [
    "img:not([alt])",
    "section > h2",
    "table.facts td",
    "aside a",
    "p:has(em)",
    "#s3 code",
    "ol li:last-child",
]


@dataclass(frozen=True)
class _Figures:
    crawl: Measured
    disk_bytes: int
    queries: dict[str, list[float]]
    publish_seconds: float
    released_queries: dict[str, list[float]]


def run() -> None:
    sizes = [int(size) for size in os.environ.get("SCOVA_BENCH_PAGES", "10000,100000,1000000").split(",")]
    compared = work.OPTIONS.released_pages or 0
    sizes = sorted({*sizes, compared} - {0})
    needed = max(max(sizes) * _DISK_BYTES_PER_PAGE, compared * _RELEASED_DISK_BYTES_PER_PAGE)
    if shutil.disk_usage(work.folder()).free < needed:
        raise SystemExit(f"{max(sizes):,} pages need {mebibytes(needed)} free in {work.folder()}")
    figures = {pages: _measure(pages) for pages in sizes}
    table(
        f"Crawl and index a generated site on {_HOSTS} hosts",
        ["Pages", "Time", "CPU", "Peak memory", "Index", "Publish 100 changed pages"],
        (
            [
                f"{pages:,}",
                duration(it.crawl.seconds),
                duration(it.crawl.cpu_seconds),
                mebibytes(it.crawl.peak_bytes),
                mebibytes(it.disk_bytes),
                duration(it.publish_seconds),
            ]
            for pages, it in figures.items()
        ),
    )
    table(
        "Median / 99th percentile of a query",
        ["Query", *(f"{pages:,} pages" for pages in sizes)],
        ([kind, *(_spread(it.queries[kind]) for it in figures.values())] for kind in figures[sizes[0]].queries),
    )
    if compared:
        ours, theirs = figures[compared].queries, figures[compared].released_queries
        table(
            f"Median / 99th percentile at {compared:,} pages",
            ["Query", "Scova", f"Commit {COMMIT}", "Its 99th percentile / Scova's"],
            (
                [
                    kind,
                    _spread(ours[kind]),
                    _spread(it),
                    ratio(percentile(it, 99), percentile(ours[kind], 99), _TAIL_TARGET),
                ]
                for kind, it in theirs.items()
            ),
        )


def _spread(seconds: list[float]) -> str:
    return f"{duration(median(seconds))} / {duration(percentile(seconds, 99))}"


def _measure(pages: int) -> _Figures:
    with work.scratch() as scratch, served(pages, _HOSTS) as site:
        folder = scratch / "index"
        crawl = measure([work.SCOVA, "crawl", "--index", folder, "--hosts", "127.0.1.*", site.url(0, 0)], repeat=1)
        print(f"{pages:,} pages: {duration(crawl.seconds)}, {mebibytes(crawl.peak_bytes)}", flush=True)
        disk_bytes, queries = work.size_bytes(folder), _queries(site)
        with scova.Index(folder) as index:
            if index.status().pages != pages:
                raise SystemExit(f"the crawl indexed {index.status().pages:,} of {pages:,} pages")
            again = {f"{kind}, again": _warm_seconds(index.search, texts) for kind, texts in queries.items()}
            selectors = _SELECTORS + [f'h2:contains("{text}")' for text in queries["words"][: len(_SELECTORS)]]
            again["selectors, again"] = _warm_seconds(lambda selector: index.select(selector, 10), selectors)
        seconds = _unmet_seconds(folder, queries, _queries(site, seed=2)) | again
        first_select = measure([work.SCOVA, "select", "--index", folder, "--limit", "10", _SELECTORS[1]], repeat=3)
        print(f"`scova select --limit 10`: {duration(first_select.seconds)}", flush=True)
        if pages == _XAPIAN_PAGES and work.wanted("Xapian"):
            theirs, ours = median(_xapian_seconds(site, scratch, queries["words"])), median(seconds["words"])
            print(
                f"Words at {pages:,} pages: Xapian {duration(theirs)}, Scova {duration(ours)}, {ratio(theirs, ours, 2)}"
            )
        publish_seconds = median(_publish_seconds(site, folder, edition) for edition in range(1, _EDITIONS + 1))
        shutil.rmtree(folder)
        theirs_by_kind = _released_seconds(site, folder, queries) if pages == work.OPTIONS.released_pages else {}
    return _Figures(crawl, disk_bytes, seconds, publish_seconds, theirs_by_kind)


def _released_seconds(site: GeneratedSite, folder: Path, queries: dict[str, list[str]]) -> dict[str, list[float]]:
    """It does not rank whole questions, so those are left out."""
    version = released()
    crawl = version.run("crawl", "--index", folder, "--hosts", "127.0.1.*", site.url(0, 0))
    facts = duration(crawl.seconds), mebibytes(crawl.peak_bytes), f"an index of {mebibytes(work.size_bytes(folder))}"
    print(f"{version.name}: {', '.join(facts)}", flush=True)
    return {
        kind: [answer["seconds"] for answer in version.passes(folder, texts, 2)[-1]]
        for kind, texts in queries.items()
        if kind != "questions"
    }


def _queries(site: GeneratedSite, seed: int = 1) -> dict[str, list[str]]:
    """Drawn from the prose of English pages that a site of any size has."""
    chance = random.Random(seed)
    hosts = [host for host in range(site.hosts) if LANGUAGES[host % len(LANGUAGES)] == "en"]
    queries: dict[str, list[str]] = {"words": [], "questions": [], "phrases": [], "substrings": []}
    for number in range(_QUERIES):
        prose = " ".join(re.findall(r"<p>([a-z ]+)", site.html(chance.choice(hosts), chance.randrange(1, 50)))).split()
        long_words = [word for word in prose if len(word) > 5]
        queries["words"].append(" ".join(chance.sample(long_words, (1, 2, 1, 3, 2)[number % 5])))
        # So many words are always ranked as a whole, by their vectors too.
        queries["questions"].append("how do I " + " ".join(random.Random(number).sample(long_words, 5)))
        start = chance.randrange(40)
        queries["phrases"].append(f'"{prose[start]} {prose[start + 1]}"')
        queries["substrings"].append(f"*{chance.choice(long_words)[1:6]}*")
    return queries


def _unmet_seconds(folder: Path, queries: dict[str, list[str]], others: dict[str, list[str]]) -> dict[str, list[float]]:
    """A reader keeps what it decoded lately. So these are timed on a new one, which has only answered the others."""
    with scova.Index(folder) as index:
        return {kind: _warm_seconds(index.search, texts, others[kind]) for kind, texts in queries.items()}


def _warm_seconds(search: Callable[[str], object], texts: list[str], before: list[str] | None = None) -> list[float]:
    seconds = []
    for text in (before or texts) + texts:
        started = time.perf_counter()
        search(text)
        seconds.append(time.perf_counter() - started)
    return seconds[-len(texts) :]


def _xapian_seconds(site: GeneratedSite, scratch: Path, queries: list[str]) -> list[float]:
    for host in range(site.hosts):
        (scratch / "files" / str(host)).mkdir(parents=True)
        for page in range(site.pages_per_host):
            (scratch / "files" / str(host) / f"{page}.html").write_text(site.html(host, page), "utf-8")
    omindex = work.program("omindex", "xapian-omega")
    measure([omindex, "--db", scratch / "xapian", "--url", "/", scratch / "files"], repeat=1)
    driver = ["/usr/bin/python3", DRIVERS / "xapian_search.py", scratch / "xapian", "2"]
    return [it["seconds"] for it in json.loads(measure(driver, stdin=json.dumps(queries), repeat=1).stdout)[-1]]


def _publish_seconds(site: GeneratedSite, folder: Path, edition: int) -> float:
    urllib.request.urlopen(f"{site.url(0, 0)}edit?{edition}").close()
    edited = site.edited(edition)
    done = measure([work.SCOVA, "crawl", "--index", folder, "--only", "--json", *edited], repeat=1)
    if (changed := json.loads(done.stdout)["sources"][0]["changed"]) != len(edited):
        raise SystemExit(f"the refresh found {changed} of {len(edited)} changed pages")
    return done.seconds
