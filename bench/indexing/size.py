"""How large is the whole index folder, part by part, beside Xapian's?"""

from collections import Counter
from pathlib import Path

from bench.harness import work
from bench.harness.indexers import build_index, index_folder
from bench.harness.report import ratio, table
from bench.inputs import sites

# A third of what these took before they were compressed. The larger sites must be no larger than Xapian's.
_TARGET_MEBIBYTES = {"python": 48, "postgresql": 16}
_TARGET_RATIOS = {"openjdk": 1, "rust": 1}
_PARTS = {"catalog": "Catalog", "body": "Bodies", "weights": "Weights", "names": "Name tables"}
_OTHER = "Other"


def run() -> None:
    rows = []
    for site in sites.chosen("openjdk", "rust", "python", "postgresql"):
        build_index("Scova", site, repeat=1)
        parts = _parts(index_folder("Scova", site))
        ours, peer = parts.total(), ["", ""]
        if work.wanted("Xapian"):
            if not index_folder("Xapian", site).exists():
                build_index("Xapian", site, repeat=1)
            theirs = work.size_bytes(index_folder("Xapian", site))
            peer = [_mebibytes(theirs), ratio(theirs, ours, _TARGET_RATIOS.get(site.name))]
        whole = _mebibytes(ours)
        if target := _TARGET_MEBIBYTES.get(site.name):
            whole += f" (target {target}: {'met' if ours <= target << 20 else 'MISSED'})"
        html = _mebibytes(sum(page.stat().st_size for page in site.pages()))
        rows.append([site.name, html, *(_mebibytes(parts[it]) for it in (*_PARTS.values(), _OTHER)), whole, *peer])
    header = ["Site", "HTML", *_PARTS.values(), _OTHER, "Whole folder", "Xapian", "Xapian's / Scova's"]
    table("The index folder, in MiB", header, rows)


def _parts(index: Path) -> Counter[str]:
    parts: Counter[str] = Counter()
    for path in filter(Path.is_file, index.rglob("*")):
        part = next((part for start, part in _PARTS.items() if path.name.startswith(start)), _OTHER)
        parts[part] += path.stat().st_size
    return parts


def _mebibytes(size_bytes: int) -> str:
    return f"{size_bytes / 2**20:,.1f}"
