"""How well and how fast are a page's title and date found, against trafilatura?

Set $SCOVA_EXTRACTION_SETS to a folder with `wcxb-dev.jsonl.xz` and `wcxb-dev-metadata.jsonl.xz` (see docs/facts.md).
A missing, wrong or invented date is an error, and so is a title with other words. The rules were made on the pages
with even ids, so the odd ones are reported apart. Speed is CPU time, one page to a call, parsing included.
"""

import json
import lzma
import os
import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import scova
from bench.harness import report, work
from bench.quality.extraction import PEER

ERROR_SHARE_TARGET, SPEED_TARGET = 2 / 3, 10
_PEER_PROGRAM = """
import json, sys, time, trafilatura
pages = json.load(sys.stdin)
trafilatura.extract_metadata(pages[0], extensive=False)
start = time.process_time()
found = [trafilatura.extract_metadata(page, extensive=False) for page in pages]
json.dump([time.process_time() - start, [[it.title or "", it.date] for it in found]], sys.stdout)
"""


class Answer(NamedTuple):
    title: str
    date: str | None


class Page(NamedTuple):
    id: str
    html: str
    truth: Answer


def read_pages(folder: Path) -> list[Page]:
    with lzma.open(folder / "wcxb-dev-metadata.jsonl.xz", "rt", encoding="utf-8") as lines:
        truths = {row["id"]: Answer(row["title"], row["publish_date"]) for row in map(json.loads, lines)}
    with lzma.open(folder / "wcxb-dev.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [Page(row["id"], row["html"], truths[row["id"]]) for row in map(json.loads, lines)]


def _ours(pages: Sequence[Page]) -> tuple[float, list[Answer]]:
    _ = scova.extract(pages[0].html).title
    start = time.process_time()
    found = [Answer(it.title, it.date) for it in (scova.extract(page.html) for page in pages)]
    return time.process_time() - start, found


def _trafilatura(pages: Sequence[Page]) -> tuple[float, list[Answer]]:
    work.python_peer("lxml_html_clean")
    command = [work.python_peer(PEER), "-c", _PEER_PROGRAM]
    htmls = json.dumps([page.html for page in pages])
    seconds, found = json.loads(
        subprocess.run(command, input=htmls, stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    return seconds, [Answer(*it) for it in found]


def _is_wrong(fact: str, found: Answer, truth: Answer) -> bool:
    if fact == "Dates":
        return found.date != truth.date
    return re.findall(r"\w+", found.title.lower()) != re.findall(r"\w+", truth.title.lower())


def run() -> None:
    folder = Path(os.environ.get("SCOVA_EXTRACTION_SETS") or work.folder("extraction"))
    if not (folder / "wcxb-dev-metadata.jsonl.xz").exists():
        print("\nfacts: skipped, since $SCOVA_EXTRACTION_SETS names no folder with labelled titles and dates")
        return
    pages = read_pages(folder)
    (our_seconds, ours), (peer_seconds, theirs) = _ours(pages), _trafilatura(pages)
    rows = []
    for fact in ("Dates", "Titles"):
        for name, remainders in (("even ids, tuned on", (0,)), ("odd ids, held out", (1,)), ("all", (0, 1))):
            chosen = [number for number, page in enumerate(pages) if int(page.id) % 2 in remainders]
            peer, own = (sum(_is_wrong(fact, found[at], pages[at].truth) for at in chosen) for found in (theirs, ours))
            verdict = "met" if own <= ERROR_SHARE_TARGET * peer else "MISSED"
            rows.append([fact, name, len(chosen), peer, own, f"{1 - own / peer:.0%} (target a third: {verdict})"])
    report.table("Facts: errors", ["Fact", "Half", "Pages", "trafilatura", "Scova", "Fewer"], rows)
    per_page = [report.duration(seconds / len(pages)) for seconds in (peer_seconds, our_seconds)]
    row = [*per_page, report.ratio(peer_seconds, our_seconds, SPEED_TARGET)]
    report.table("Facts: CPU time for a page", ["trafilatura", "Scova", "Ratio"], [row])
