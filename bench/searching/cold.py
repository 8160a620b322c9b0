"""How long do the first queries take on an index that is not in the page cache, beside the released version?

Only the index is dropped from the cache. The process has loaded its code by searching a tiny index first, and the time
of its first query includes opening the index. A virtual machine's host may still have the blocks in its own cache.
"""

import os
from pathlib import Path
from statistics import median

from bench.harness import work
from bench.harness.released import CURRENT, Version, released
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs import sites
from bench.inputs.queries import varied_queries

_ROUNDS = 9
_QUERIES = 10
_TARGET = 2


def run() -> None:
    if not hasattr(os, "posix_fadvise"):
        raise SystemExit("this system cannot drop a file from its page cache")
    versions = [CURRENT, released()]
    for site in sites.chosen("openjdk"):
        queries = [query for _, query in varied_queries(site, _ROUNDS * _QUERIES)]
        rounds: dict[Version, list[tuple[float, float, int]]] = {version: [] for version in versions}
        with work.scratch() as scratch:
            (scratch / "page").mkdir()
            (scratch / "page" / "index.html").write_text(f"<title>All</title><p>{' '.join(queries)}", "utf-8")
            for version in versions:
                version.run("crawl", "--index", scratch / version.name / "site", site.folder)
                version.run("crawl", "--index", scratch / version.name / "tiny", scratch / "page")
            for start in range(0, len(queries), _QUERIES):
                for version in versions:
                    rounds[version].append(_round(version, scratch / version.name, queries[start : start + _QUERIES]))
        ours, theirs = ([median(column) for column in zip(*rounds[it], strict=True)] for it in versions)
        if not theirs[2]:
            raise SystemExit(f"nothing was read from the disk; is {work.folder()} in memory?")
        table(
            f"A cold index of the {site.name} site: medians of {_ROUNDS} rounds, each with other queries",
            ["", *(version.name for version in versions), "Its / Scova's"],
            [
                ["First query", duration(ours[0]), duration(theirs[0]), ratio(theirs[0], ours[0], _TARGET)],
                [f"First {_QUERIES}", duration(ours[1]), duration(theirs[1]), ratio(theirs[1], ours[1], _TARGET)],
                ["Read from the disk", mebibytes(ours[2]), mebibytes(theirs[2]), ratio(theirs[2], ours[2])],
            ],
        )


def _round(version: Version, folder: Path, queries: list[str]) -> tuple[float, float, int]:
    """The seconds of the first query and of all, and the bytes read."""
    _drop_from_cache(folder / "site")
    (answers,) = version.passes(folder / "site", queries, 1, folder / "tiny")
    return answers[0]["seconds"], sum(it["seconds"] for it in answers), sum(it["read_bytes"] for it in answers)


def _drop_from_cache(index: Path) -> None:
    for path in filter(Path.is_file, index.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())  # Pages that are not written yet would stay.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
