"""Does a crawl that is killed at random moments, again and again, end with the index of one that never was?

Each round kills a first crawl and its resumptions until one ends, changes the site, and does the same to the refresh.
"""

import contextlib
import random
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import scova
from bench import servers, sites, work
from bench.report import table

KILLS = 200

_QUERIES = ("table", "the", '"for example"', "revised", "index -table", "kind:file")
_CHANGED_PAGES = 30


def _answers(folder: Path) -> list[object]:
    """Every hit of a few queries, and each reason in the log."""
    with scova.Index(folder) as index:
        if damage := index.verify():
            raise SystemExit(damage[0])
        results = [index.search(query, limit=100) for query in _QUERIES]
        hits = [(found.total, sorted(round(hit.score, 3) for hit in found.hits)) for found in results]
        skips = {entry.url: entry.reason for entry in index.log() if entry.reason != "unlinked"}
        return [index.status().pages, index.status().sources[0].words, hits, skips]


def _crawl(url: str, index: Path, seconds: float | None = None) -> bool:
    """Did it end before it was killed?"""
    with subprocess.Popen([work.SCOVA, "crawl", "--quiet", "--index", index, url]) as crawl:
        with contextlib.suppress(subprocess.TimeoutExpired):
            if crawl.wait(seconds):
                raise SystemExit(f"a crawl after a kill failed with status {crawl.returncode}")
            return True
        crawl.kill()
    return False


def _change(pages: list[Path]) -> None:
    for page in pages[:_CHANGED_PAGES]:
        page.write_bytes(page.read_bytes().replace(b"</p>", b" Revised.</p>", 1) + b"\n")
    for page in pages[-3:]:
        page.unlink()


def run() -> None:
    chooser, counts = random.Random(1), Counter[str]()
    (site,) = sites.chosen("postgresql")[:1]
    with work.scratch() as scratch:
        copy, clean, killed = scratch / "site", scratch / "clean", scratch / "killed"
        copy.mkdir()
        with servers.nginx(copy) as server:
            while counts["Kills"] < KILLS:
                shutil.rmtree(killed, ignore_errors=True)
                shutil.copytree(site.folder, copy, dirs_exist_ok=True, ignore_dangling_symlinks=True)
                for is_refresh in (False, True):
                    if is_refresh:
                        pages = sorted(page for page in copy.rglob("*.html") if page.name != "index.html")
                        _change(chooser.sample(pages, len(pages)))
                    shutil.rmtree(clean, ignore_errors=True)
                    started = time.monotonic()
                    _crawl(server.url, clean)
                    seconds = time.monotonic() - started
                    while not _crawl(server.url, killed, chooser.uniform(0.1, 0.6 if is_refresh else 1.0) * seconds):
                        counts["Kills"] += 1
                        seconds *= 1.02
                        if (killed / "manifest.json").exists():
                            total = scova.Index(killed).search("table").total
                            counts["Published pages missing after a kill"] += is_refresh and not total
                    counts["Crawls brought to an end"] += 1
                    counts["Of those, unlike a clean crawl"] += _answers(killed) != _answers(clean)
    table(f"Kill crawls of the {site.name} site at random", ["What", "Count"], counts.items())
    if counts["Of those, unlike a clean crawl"] or counts["Published pages missing after a kill"]:
        raise SystemExit("a kill lost something")
