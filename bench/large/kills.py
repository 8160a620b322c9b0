"""Does an index survive 200 `kill -9` at random moments, and does each resumed crawl end as a clean one?"""

import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import scova
from bench.harness import work
from bench.harness.report import table
from bench.harness.servers import Nginx, nginx
from bench.inputs import sites
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import NoIndexError

_KILLS, _KILLS_PER_CRAWL = 200, 5
# Publishing all the time puts many of the kills inside a commit.
_CRAWL = "import scova, sys; scova.Index(sys.argv[1]).crawl(sys.argv[2], publish_seconds=0.05)"
_QUERIES = ["table", "vacuum", '"foreign key"', "index -btree", "in:all next", "title:create", "pg_stat*"]


def run() -> None:
    chance, counts = random.Random(1), Counter[str]()
    with work.scratch() as scratch, nginx(sites.chosen("postgresql")[0].folder) as server:
        folder = scratch / "index"
        command = [sys.executable, "-c", _CRAWL, str(folder), server.url]
        started = time.perf_counter()
        subprocess.run(command, check=True)
        seconds, clean = time.perf_counter() - started, _outcome(folder)
        while counts["Kills"] < _KILLS:
            shutil.rmtree(folder)
            published = 0
            for _ in range(_KILLS_PER_CRAWL):
                finished = _finished_paths(folder, server)
                with subprocess.Popen(command) as crawl:
                    time.sleep(chance.uniform(0.15, 0.75) * seconds)
                    counts["Kills"] += crawl.poll() is None
                    crawl.kill()
                counts["Finished pages downloaded again"] += len(finished & _downloaded(server))
                before, published = published, _published_pages(folder)
                counts["Published pages lost"] += max(0, before - published)
            finished = _finished_paths(folder, server)
            subprocess.run(command, check=True)
            counts["Finished pages downloaded again"] += len(finished & _downloaded(server))
            counts["Crawls resumed to their end"] += 1
            counts["Of those, unlike a clean crawl"] += _outcome(folder) != clean
    table("Random kills while crawling the postgresql site", ["What", "Count"], counts.items())


def _published_pages(folder: Path) -> int:
    """Opens the index, checks every byte of it, and counts what a search finds."""
    try:
        with scova.Index(folder) as index:
            if damage := index.verify():
                raise SystemExit("\n".join(damage))
            return index.select("html", 0).total
    except NoIndexError:  # Killed before it began.
        return 0


def _finished_paths(folder: Path, server: Nginx) -> set[str]:
    server.take_requests()
    if not (folder / "manifest.json").exists():
        return set()
    paths = set()
    for source in scova.Index(folder).snapshot().sources:
        with Catalog(source.folder) as catalog:
            paths |= {url.removeprefix(server.url[:-1]) for (url,) in catalog.db.execute("SELECT url FROM pages")}
    # The start page is always asked for, to learn where the site is.
    return paths - {"/"}


def _downloaded(server: Nginx) -> set[str]:
    return {path for status, path in server.take_requests() if status == 200}


def _outcome(folder: Path) -> list[object]:
    with scova.Index(folder) as index:
        status = index.status().sources[0]
        results = [index.search(query) for query in _QUERIES]
        tops = [(it.total, [(hit.url, hit.snippet, round(hit.score, 3)) for hit in it.hits]) for it in results]
    return [status.pages, status.words, status.links, *tops]
