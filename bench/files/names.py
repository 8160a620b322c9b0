"""How quickly are millions of file names imported and searched, beside plocate?"""

import random
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import scova
from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs import listings

BASE_URL = "ftp://ftp.example.org/debian/"
_WORDS = ["png", "html", "readme", "python", "socket", "config", "changelog", "libreoffice", "index.html", "zz", "qqqq"]
_DRAWN = 19
_IN_NO_NAME = "qxzjqxzj"
# Below this, the difference of two commands' times is noise.
_LEAST_SECONDS = 0.0001
_OTHER_QUERIES = [
    "*.iso",
    "*.png",
    "debian-1?.*",
    "*a*e*",
    "python socket",
    "usr share readme",
    "type:pdf",
    "type:video size:>1mb",
    "path:share/doc readme",
    "path:python3",
    "lib sort:date",
    "lib sort:name",
    "kind:file sort:size",
    "e",
]


def run() -> None:
    debian = listings.debian()
    with work.scratch() as scratch:
        index, database = scratch / "index", scratch / "plocate.db"
        build = [work.program("plocate-build", "plocate"), "--plaintext", "--require-visibility", "no"]
        peer = measure([*build, debian.files, database])
        ours = measure(import_command(debian.listing, index), fresh=[index])
        times = ours.seconds / peer.seconds
        verdict = "met" if times <= 3 and ours.peak_bytes < 1e9 else "MISSED"
        rows = [
            (
                "plocate-build, paths alone",
                duration(peer.seconds),
                mebibytes(peer.peak_bytes),
                mebibytes(database.stat().st_size),
                "",
            ),
            (
                "scova crawl",
                duration(ours.seconds),
                mebibytes(ours.peak_bytes),
                mebibytes(work.size_bytes(index)),
                f"{times:.2f}x (at most 3x, under 1 GB: {verdict})",
            ),
        ]
        with scova.Index(index) as opened:
            title = f"Importing Debian's paths: {opened.status().entries:,} files and folders"
            table(title, ("", "Time", "Peak memory", "On disk", "Beside plocate"), rows)
            subprocess.run([*build, debian.entries, database], check=True, stdout=subprocess.DEVNULL)
            _substrings(opened, database, [*_WORDS, *_drawn(debian.entries)])
            _other_queries(opened)


def import_command(listing: Path, index: Path) -> list[str | Path]:
    return [work.SCOVA, "crawl", listing, "--base-url", BASE_URL, "--index", index]


def _drawn(paths: Path) -> list[str]:
    """Pieces of the names at seeded random places, as nobody chose them."""
    chance, pieces = random.Random(2), []
    with paths.open("rb") as file:
        while len(pieces) < _DRAWN:
            file.seek(chance.randrange(paths.stat().st_size))
            file.readline()
            if words := re.findall(rb"[a-z0-9]{4,}", file.readline().rpartition(b"/")[2].lower()):
                word = chance.choice(words).decode()
                start = chance.randrange(len(word) - 3)
                pieces.append(word[start : start + chance.randint(4, 12)])
    return pieces


def _median_seconds(call: Callable[[], object], times: int = 5) -> float:
    call()
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def _command_seconds(command: list[str | Path]) -> float:
    return _median_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL), 3)


def _substrings(index: scova.Index, database: Path, pieces: list[str]) -> None:
    """plocate is only a command, so it is set against Scova's command, and less its start-up against Scova's call."""
    rows, ratios, unequal = [], [], 0
    plocate = [work.program("plocate", "plocate"), "-d", database, "-c", "-i", "-b"]
    start_up = _command_seconds([*plocate, _IN_NO_NAME])
    for piece in pieces:
        count = int(subprocess.run([*plocate, piece], capture_output=True).stdout)
        peer = _command_seconds([*plocate, piece])
        command = _command_seconds([work.SCOVA, "search", f"*{piece}*", "--index", index.folder])
        total = index.search(f"*{piece}*").total
        call = _median_seconds(lambda piece=piece: index.search(f"*{piece}*").to_json())
        ratios.append((peer / command, max(peer - start_up, _LEAST_SECONDS) / call))
        unequal += count != total
        times = map(duration, (peer, command, call))
        rows.append((f"`*{piece}*`", f"{count:,}", f"{total:,}", *times, *(ratio(it, 1) for it in ratios[-1])))
    counts = f"{unequal} DIFFER" if unequal else "all equal"
    commands, calls = map(statistics.geometric_mean, zip(*ratios, strict=True))
    rows.append(("geometric mean", "", counts, "", "", "", ratio(commands, 1), ratio(calls, 1, 2)))
    header = ("Query", "plocate's count", "Scova's", "plocate -c -i -b", "scova search", "Scova's call")
    ratio_names = ("Command / command", f"Less {duration(start_up)} of start-up / call")
    table("Substring queries, warm. Scova gives the top ten too", (*header, *ratio_names), rows)


def _other_queries(index: scova.Index) -> None:
    rows = []
    for query in _OTHER_QUERIES:
        plain = _median_seconds(lambda query=query: index.search(query), 1)
        faceted = _median_seconds(lambda query=query: index.search(query, facets=True), 1)
        rows.append((f"`{query}`", f"{index.search(query).total:,}", duration(plain), duration(faceted)))
    table("Other queries, warm", ("Query", "Total", "Time", "With facets"), rows)
