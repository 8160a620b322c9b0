"""How fast and how fully is a folder of old and new formats read, beside omindex with its filters?

omindex also needs Debian's libmime-tools-perl to read mail, and python3-xapian lists its words.
"""

import json
import re
import subprocess
import unicodedata
from collections import Counter
from html import unescape
from pathlib import Path

import scova
from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.inputs.mixed_documents import mixed_folder

_COUNTS = (200, 500, 2000)
_SPEED_TARGET, _WORDS_TARGET = 3, 0.98
_BASE_URL = "https://files.example.org"
_FILTERS = {"pdftotext": "poppler-utils", "antiword": "antiword", "xls2csv": "catdoc", "unrtf": "unrtf"}


def run() -> None:
    omindex = work.program("omindex", "xapian-omega")
    for program, package in (*_FILTERS.items(), ("unzip", "unzip")):
        work.program(program, package)
    rows = []
    for count in _COUNTS:
        folder = mixed_folder(count)
        with work.scratch() as scratch:
            index, database = scratch / "index", scratch / "xapian"
            ours = measure([work.SCOVA, "crawl", "--index", index, "--base-url", _BASE_URL, folder], fresh=[index])
            peer = measure([omindex, "--db", database, "--url", "/", folder], fresh=[database])
            by_format = _words_found(index, database, folder)
        times = [duration(ours.seconds), duration(ours.cpu_seconds), mebibytes(ours.peak_bytes)]
        times += [duration(peer.seconds), duration(peer.cpu_seconds)]
        size = mebibytes(work.size_bytes(folder))
        rows.append([f"{count:,}", size, *times, ratio(peer.seconds, ours.seconds, _SPEED_TARGET)])
    table("Index a mixed folder", ["Files", "Size", "Scova", "CPU", "Memory", "omindex", "CPU", "/ Scova's"], rows)
    by_format["all"] = total = sum(by_format.values(), Counter())
    table(
        f"Words of the largest folder ({'met' if _share(total) >= _WORDS_TARGET else 'MISSED'}: {_WORDS_TARGET:.0%})",
        ["Format", "Files", "Scova read", "omindex read", "Its words", "Scova has"],
        [
            [
                name,
                *(f"{it[key]:,}" for key in ("files", "ours", "peer", "words")),
                f"{_share(it):.2%}" * bool(it["words"]),
            ]
            for name, it in by_format.items()
        ],
    )


def _share(counts: Counter[str]) -> float:
    return counts["found"] / max(counts["words"], 1)


def _words_found(index: Path, database: Path, folder: Path) -> dict[str, Counter[str]]:
    """By extension. Each of omindex's words counts once for a file, and is found if Scova has it in that file."""
    driver = Path(__file__).parent.with_name("drivers") / "xapian_terms.py"
    theirs = json.loads(subprocess.run(["/usr/bin/python3", driver, database], capture_output=True, check=True).stdout)
    counts: dict[str, Counter[str]] = {}
    with scova.Index(index) as built:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            url = "/" + path.relative_to(folder).as_posix()
            page = built.page(_BASE_URL + url)
            html = page.body.decode() if page else ""
            ours = _words(path.name + " " + unescape(re.sub(r'<meta [^>]*content="([^"]*)">|<[^>]*>', r" \1 ", html)))
            wanted = _words(" ".join(theirs.get(url, ())))
            counts.setdefault(path.suffix[1:], Counter()).update(
                files=1, ours=page is not None, peer=url in theirs, words=len(wanted), found=len(wanted & ours)
            )
    return dict(sorted(counts.items()))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))
