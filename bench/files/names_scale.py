"""Does importing 50 million file entries take ten times as long as 5 million, in the same memory?"""

import shutil

import scova
from bench.files.names import import_command
from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, table
from bench.inputs import listings

_SIZES = (5_000_000, 50_000_000)
_NEEDED_BYTES = 10 << 30


def run() -> None:
    if shutil.disk_usage(work.folder()).free < _NEEDED_BYTES:
        raise SystemExit(f"this needs {mebibytes(_NEEDED_BYTES)} of free disk in {work.folder()}")
    rows, runs = [], []
    for entries in _SIZES:
        with work.scratch() as scratch:
            listing, index = scratch / "ls-lR", scratch / "index"
            listings.repeated(listings.debian().listing, entries, listing)
            runs.append(imported := measure(import_command(listing, index), fresh=[index]))
            with scova.Index(index) as opened:
                opened.search("*socket*")
                query_seconds = opened.search("*socket*").took_ms / 1000
                sizes = mebibytes(imported.peak_bytes), mebibytes(work.size_bytes(index))
                rows.append(
                    (f"{opened.status().entries:,}", duration(imported.seconds), *sizes, duration(query_seconds))
                )
    growth = runs[1].seconds / runs[0].seconds
    time_verdict = f"{growth:.1f}x (at most 12x: {'met' if growth <= 12 else 'MISSED'})"
    rows.append(("", time_verdict, f"under 2 GB: {'met' if runs[1].peak_bytes < 2e9 else 'MISSED'}", "", ""))
    table("Importing ten times as many entries", ("Entries", "Time", "Peak memory", "On disk", "`*socket*`"), rows)
