"""How well and how fast is the content of a single page found, against trafilatura?

Set $SCOVA_EXTRACTION_SETS to a folder of labelled sets (see docs/content.md). Scova is scored by cross-validation:
each page is judged by weights trained without any page of its host. That needs PyTorch and about five minutes;
`--skip training` leaves it out. Speed is that of `scova.extract(html).text`, one page to a call, in CPU time.
"""

import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import scova
from bench.harness import report, work
from scova.pages.extract import judge_alone
from scova.pages.parse import Markup, parse
from training.labels import Labelled, read_sets, units

FOLDS = 4
F1_MARGIN, SPEED_TARGET = 0.015, 15
PEER = "trafilatura==2.4.0"
_PEER_PROGRAM = """
import json, sys, time, trafilatura
pages = json.load(sys.stdin)
trafilatura.extract(pages[0])
start = time.process_time()
texts = [trafilatura.extract(page) or "" for page in pages]
json.dump([time.process_time() - start, texts], sys.stdout)
"""


def mean_f1(pages: Sequence[Labelled], texts: Sequence[str]) -> float:
    """Over words as multisets; for magic-html, a third of which is Chinese or Japanese, over pairs of units."""

    def bag(page: Labelled, text: str) -> Counter[object]:
        return Counter(pairwise(units(text)) if page.set_name.startswith("magic") else re.findall(r"\w+", text.lower()))

    bags = [(bag(page, text), bag(page, page.truth)) for page, text in zip(pages, texts, strict=True)]
    return fmean(2 * (found & true).total() / (found.total() + true.total() or 1) for found, true in bags)


def cross_validated(pages: Sequence[Labelled]) -> dict[Labelled, str]:
    from training.train import examples_of, train

    examples = {page: examples_of(page) for page in pages}
    texts = {}
    for fold in range(FOLDS):
        model = train([examples[page] for page in pages if page.fold(FOLDS) != fold])
        texts |= {
            page: judge_alone(parse([Markup(page.html)]), model).text for page in pages if page.fold(FOLDS) == fold
        }
    return texts


def _trafilatura(pages: Sequence[Labelled]) -> tuple[float, list[str]]:
    work.python_peer("lxml_html_clean")
    command = [work.python_peer(PEER), "-c", _PEER_PROGRAM]
    htmls = json.dumps([page.html for page in pages])
    return json.loads(subprocess.run(command, input=htmls, stdout=subprocess.PIPE, text=True, check=True).stdout)


def _our_seconds(pages: Sequence[Labelled]) -> float:
    scova.extract(pages[0].html)
    start = time.process_time()
    for page in pages:
        _ = scova.extract(page.html).text
    return time.process_time() - start


def run() -> None:
    if not (pages := read_sets(Path(os.environ.get("SCOVA_EXTRACTION_SETS") or work.folder("extraction")))):
        print("\nextraction: skipped, since $SCOVA_EXTRACTION_SETS names no folder of labelled sets")
        return
    sets = {name: list(group) for name, group in groupby(pages, lambda page: page.set_name)}
    peer_f1, rows = {}, []
    for name, group in sets.items():
        ours, (theirs, texts) = _our_seconds(group), _trafilatura(group)
        peer_f1[name] = mean_f1(group, texts)
        per_page = [report.duration(seconds / len(group)) for seconds in (theirs, ours)]
        rows.append([name, len(group), *per_page, report.ratio(theirs, ours, SPEED_TARGET)])
    report.table("Extraction: CPU time for a page", ["Set", "Pages", "trafilatura", "Scova", "Ratio"], rows)
    if work.wanted("training"):
        found, rows = cross_validated(pages), []
        for name, group in sets.items():
            f1 = mean_f1(group, [found[page] for page in group])
            verdict = "met" if f1 - peer_f1[name] >= F1_MARGIN else "MISSED"
            rows.append(
                [name, f"{peer_f1[name]:.3f}", f"{f1:.3f}", f"{f1 - peer_f1[name]:+.3f} (target +.015: {verdict})"]
            )
        report.table(f"Extraction: F1, {FOLDS} folds by host", ["Set", "trafilatura", "Scova", "Difference"], rows)
