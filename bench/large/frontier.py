"""Do the frontier and the seen set stay small, and cost the same for each URL, from 100,000 URLs to 3 million?

No network and no parsing: each size runs in a process of its own, on a made-up link graph over 200 hosts.
"""

import random
import sys
from pathlib import Path

from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, table

_SIZES = (100_000, 1_000_000, 3_000_000)
_HOSTS = 200
_CHILDREN = 8
_RANDOM_LINKS = 12
_MENU_LINKS = 20


def _url(number: int) -> str:
    return f"https://host{number % _HOSTS}.example.org/section-{number % 97}/an-article-on-topic-{number}.html"


def _walk(size: int, folder: Path) -> None:
    from scova.sources.scope import MAX_DEPTH, Scope
    from scova.sources.settings.source import resolve
    from scova.sources.urls import Speller
    from scova.sources.web.walking.admission import Admission
    from scova.store.catalogs.catalog import Catalog
    from scova.store.web.frontier import Frontier, State, Visit

    source, chooser = resolve("https://host0.example.org/", {"hosts": "*.example.org"}), random.Random(1)
    menu, cursors = [_url(number) for number in range(_MENU_LINKS)], dict[str, int]()
    with Catalog(folder, write=True) as catalog:
        frontier = Frontier(catalog.db)
        scope = Scope(source, source.location)
        links = Admission(source, scope, Speller(), frontier, print, lambda origin: cursors.setdefault(origin, 0))
        links.add(Visit(_url(0)))
        while frontier.waiting:
            for origin in list(cursors):
                for visit in frontier.take(origin, cursors[origin], MAX_DEPTH, 32):
                    first = int(visit.url.rpartition("-")[2][:-5]) * _CHILDREN + 1
                    numbers = [*range(first, min(first + _CHILDREN, size)), *chooser.sample(range(size), _RANDOM_LINKS)]
                    links.follow(visit, menu + [_url(number) for number in numbers])
                    frontier.finish(visit, State.FOUND)
                    cursors[origin] = visit.id
            catalog.commit()
        if frontier.found != size:
            raise SystemExit(f"visited {frontier.found} of {size} URLs")


def run() -> None:
    rows = []
    for size in _SIZES:
        with work.scratch() as scratch:
            command = [sys.executable, "-m", "bench.large.frontier", str(size), scratch]
            measured = measure(command, cwd=Path(__file__).parents[2], repeat=1)
        each = f"{measured.cpu_seconds / size * 1e6:.0f} µs"
        rows.append([f"{size:,}", duration(measured.seconds), each, mebibytes(measured.peak_bytes)])
    table(
        "Queue and visit each URL of a link graph, 33 links a page", ["URLs", "Wall", "CPU a URL", "Peak memory"], rows
    )


if __name__ == "__main__":
    _walk(int(sys.argv[1]), Path(sys.argv[2]))
