"""What does a refresh over HTTP cost beside the first crawl, with nothing changed and with 1% changed?"""

import json
import random
import shutil
from pathlib import Path

from bench.harness import servers, work
from bench.harness.measure import Measured, measure
from bench.harness.report import duration, ratio, table
from bench.inputs import sites

_TARGET = 3
_CHANGED_SHARE = 0.01


def _edit(pages: list[Path]) -> None:
    for page in pages:
        page.write_bytes(page.read_bytes().replace(b"</p>", b" Revised once more.</p>", 1) + b"\n")


def run() -> None:
    for site in sites.chosen("openjdk"):
        with work.scratch() as scratch:
            copy, index = scratch / "site", scratch / "index"
            shutil.copytree(site.folder, copy, ignore_dangling_symlinks=True)
            pages, chooser = sorted(copy.rglob("*.html")), random.Random(1)
            runs: dict[str, list[Measured]] = {"First crawl": [], "Nothing changed": [], "1% changed": []}
            with servers.nginx(copy) as server:
                command = [work.SCOVA, "crawl", "--json", "--index", index, server.url]
                for _ in range(work.OPTIONS.repeat):
                    runs["First crawl"].append(measure(command, fresh=[index], repeat=1))
                    runs["Nothing changed"].append(measure(command, repeat=1))
                    _edit(chooser.sample(pages, round(len(pages) * _CHANGED_SHARE)))
                    runs["1% changed"].append(measure(command, repeat=1))
        medians = {name: sorted(each, key=lambda it: it.seconds)[len(each) // 2] for name, each in runs.items()}
        first = medians["First crawl"]
        table(
            f"Refresh the {site.name} site from nginx on loopback",
            ["Crawl", "Pages indexed anew", "Wall", "CPU", "First crawl's time / this"],
            (
                [
                    name,
                    f"{json.loads(measured.stdout)['sources'][0]['changed']:,}",
                    duration(measured.seconds),
                    duration(measured.cpu_seconds),
                    ratio(
                        first.seconds,
                        measured.seconds,
                        None if measured is first or site.name != "openjdk" else _TARGET,
                    ),
                ]
                for name, measured in medians.items()
            ),
        )
