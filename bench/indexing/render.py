"""How fast are a docsify and a React site rendered and indexed, beside peers that only render them?"""

import json
import os
from pathlib import Path

import turbohtml

import scova
from bench.harness import servers, work
from bench.harness.indexers import DRIVERS
from bench.harness.measure import Measured, measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs.script_sites import CONTENT, script_site
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import source_folder

_PAGES = 300
_TARGET, _REFRESH_TARGET = 3, 10
_PEERS = {"scrapy-playwright": "scrapy-playwright==0.0.48", "crawlee": "crawlee[playwright]==1.11.0"}
# A path with no dot is a route of the React site.
_ROUTES = "location ~ ^/[^.]*$ { try_files /index.html =404; }"


def run() -> None:
    """`--skip` takes a peer, or docsify or React."""
    chromium = work.program("chromium-headless-shell", "chromium-headless-shell")
    for framework in filter(work.wanted, ("docsify", "React")):
        with servers.nginx(script_site(framework, _PAGES), _ROUTES) as server, work.scratch() as index:
            crawl, environment = [work.SCOVA, "crawl", "--index", index, server.url], {"SCOVA_BROWSER": chromium}
            first = measure(crawl, fresh=[index], env=os.environ | environment)
            again = measure(crawl, env=os.environ | environment)
            ours = _stored_texts(index)
            rows = [
                ["Scova", len(ours), "", first, ""],
                [
                    "Scova, unchanged refresh",
                    len(ours),
                    "",
                    again,
                    ratio(first.seconds, again.seconds, _REFRESH_TARGET),
                ],
            ]
            for peer in filter(work.wanted, _PEERS):
                python = work.python_peer(_PEERS[peer])
                measured = measure([python, DRIVERS / "browser_crawl.py", peer, server.url, chromium, CONTENT])
                theirs = dict(map(json.loads, measured.stdout.splitlines()))
                same = sum(ours.get(url) == _letters(text) for url, text in theirs.items())
                rows.append([peer, len(theirs), same, measured, ratio(measured.seconds, first.seconds, _TARGET)])
        table(
            f"Render a {framework} site from nginx on loopback",
            ["Program", "Pages", "With Scova's text", "Wall", "CPU", "Peak memory", "Time, larger / smaller"],
            ([*names, *_costs(it), times] for *names, it, times in rows),
        )


def _costs(run: Measured) -> list[str]:
    return [duration(run.seconds), duration(run.cpu_seconds), mebibytes(run.peak_bytes)]


def _stored_texts(index: Path) -> dict[str, str]:
    [source] = scova.Index(index).status().sources
    with Catalog(source_folder(index, source.id)) as catalog:
        pages = [catalog.page(url) for (url,) in catalog.db.execute("SELECT url FROM pages").fetchall()]
        return {it.url: _letters(turbohtml.parse(it.body, encoding="utf-8").select_one(CONTENT).text) for it in pages}


def _letters(text: str) -> str:
    return "".join(text.split())
