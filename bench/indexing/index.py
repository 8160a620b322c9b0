"""How fast, and in how much memory, is a folder indexed, beside Pagefind and Xapian's omindex?"""

from bench.harness import work
from bench.harness.indexers import PEERS, build_index, index_folder
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs import sites

_SPEED_TARGETS = {("openjdk", "Pagefind"): 2}
_MEMORY_TARGETS = {("openjdk", "Pagefind"): 4}


def run() -> None:
    for site in sites.chosen("openjdk", "postgresql", "python", "rust"):
        site.warm()
        runs = {program: build_index(program, site) for program in ("Scova", *filter(work.wanted, PEERS))}
        ours = runs["Scova"]
        pages = site.pages()
        table(
            f"Index the {site.name} folder: {len(pages):,} pages, {mebibytes(sum(p.stat().st_size for p in pages))}",
            ["Program", "Wall", "CPU", "Peak memory", "Index", "Time / Scova's", "Memory / Scova's"],
            (
                [
                    program,
                    duration(measured.seconds),
                    duration(measured.cpu_seconds),
                    mebibytes(measured.peak_bytes),
                    mebibytes(work.size_bytes(index_folder(program, site))),
                    ratio(measured.seconds, ours.seconds, _SPEED_TARGETS.get((site.name, program))),
                    ratio(measured.peak_bytes, ours.peak_bytes, _MEMORY_TARGETS.get((site.name, program))),
                ]
                for program, measured in runs.items()
            ),
        )
