"""How fast are selectors and Scheme searches, beside BaseX?"""

import statistics
import time
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from pathlib import Path

import scova
from bench.harness import report, work
from bench.harness.basex import Database
from bench.inputs import sites
from bench.searching.selector_counts import indexed_files
from scova.columns.checked import Checked

_RUNS = 15


def _class(name: str) -> str:
    return f"contains-token(@class, '{name}')"


def _holding(tag: str, text: str) -> list[str]:
    found = f"text()[. contains text '{text}']"
    return [f"//{tag}[.//{found}]", f"//{found}/ancestor::{tag}"]


# Each selector with ways to write it in XQuery, of which the quickest counts.
QUERIES = {
    "th:not([scope])": ["//th[not(@scope)]"],
    "table td code": ["//table//td//code"],
    "li li": ["//li//li", "//li[ancestor::li]"],
    "dl > dt": ["//dl/dt"],
    "h2 + ul": ["//h2/following-sibling::*[1][self::ul]"],
    "h3 ~ dl": ["//h3/following-sibling::dl", "//dl[preceding-sibling::h3]"],
    "section:has(pre)": ["//section[.//pre]", "//pre/ancestor::section"],
    "table:not(:has(caption))": ["//table[not(.//caption)]"],
    "tr > :nth-child(3)": ["//tr/*[3]"],
    "#method-summary a": ["//*[@id = 'method-summary']//a"],
    "div.deprecation-block a": [f"//div[{_class('deprecation-block')}]//a"],
    'a[href^="https://"]': ["//a[starts-with(@href, 'https://')]"],
    'title:contains("stream")': _holding("title", "stream"),
    'h2:contains("constructor summary")': _holding("h2", "constructor summary"),
    'code:contains("IllegalStateException")': _holding("code", "IllegalStateException"),
    'div:contains("thread safe")': _holding("div", "thread safe"),
    'dd:contains("the")': _holding("dd", "the"),
    'table td:contains("default")': _holding("td[ancestor::table]", "default"),
    'section.detail:has(pre:contains("new"))': [
        f"//section[{_class('detail')}][.//pre//text() contains text 'new']",
        f"//text()[. contains text 'new']/ancestor::pre/ancestor::section[{_class('detail')}]",
    ],
    'html:has(h1:contains("interface")):has(pre:contains("stream"))': [
        "/html[.//h1//text() contains text 'interface'][.//pre//text() contains text 'stream']",
        "/html[.//pre//text() contains text 'stream'][.//h1//text() contains text 'interface']",
    ],
}


def run() -> None:
    site = sites.SITES["openjdk"]
    with work.scratch() as folder, scova.Index(folder) as index:
        index.crawl(site.folder)
        measure(index, site.name)


def measure(index: scova.Index, name: str) -> None:
    pages = indexed_files(index)
    _report_size(index, pages)
    ours = {selector: _time_selector(index, selector) for selector in QUERIES}
    _report_scheme(index)
    if work.wanted("basex"):
        _report_peer(ours, Database(name, pages))


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _time_selector(index: scova.Index, selector: str) -> tuple[int, float, float]:
    """The count, the seconds of a first run, and the median of later ones. No result is kept between runs."""
    count = partial(index.select, selector, 0)
    first = _seconds(count)
    return count().total, first, statistics.median(_seconds(count) for _ in range(_RUNS))


def _report_peer(ours: dict[str, tuple[int, float, float]], database: Database) -> None:
    paths = [path for spellings in QUERIES.values() for path in spellings]
    theirs = dict(zip(paths, database.time_counts(paths), strict=True))
    rows, ratios = [], []
    for selector, (count, first, seconds) in ours.items():
        counts = {theirs[path][0] for path in QUERIES[selector]}
        peer_first, peer = (min(theirs[path][column] for path in QUERIES[selector]) for column in (1, 2))
        ratios.append((peer_first / first, peer / seconds))
        shown = f"{count:,}" if counts == {count} else f"{count:,} DIFFERS from {sorted(counts)}"
        times = map(report.duration, (first, peer_first, seconds, peer))
        rows.append([f"`{selector}`", shown, *times, *(report.ratio(it, 1) for it in ratios[-1])])
    for name, summary, target in (("Geometric mean", statistics.geometric_mean, 30), ("Least", min, 1)):
        first, warm = map(summary, zip(*ratios, strict=True))
        rows.append([name, *[""] * 5, report.ratio(first, 1), report.ratio(warm, 1, target)])
    header = ["Selector", "Count", "Scova, first", "BaseX, first", "Scova", "BaseX", "Ratio, first", "Ratio, warm"]
    report.table("Counting matches", header, rows)


def _report_scheme(index: scova.Index) -> None:
    """The same searches and the same output. Scheme's time includes reading and compiling the program."""

    def in_python(selector: str, limit: int) -> str:
        selection = index.select(selector, limit)
        return "".join(f"{match.url} {match.text}\n" for match in selection.matches) if limit else str(selection.total)

    def program(selector: str, limit: int) -> str:
        result = '(sdb:select "{}")'.format(selector.replace('"', '\\"'))
        show = '(lambda (hit) (display (sdb:url-str hit)) (display " ") (display (sdb:inner-text hit)) (newline))'
        return f"(sdb:iterate {result} {show} {limit})" if limit else f"(display (sdb:count {result}))"

    rows = []
    for job, limit in {"Count": 0, "Print ten": 10, "Print a thousand": 1000}.items():
        python, scheme = [], []
        for selector in QUERIES:
            theirs, ours = partial(in_python, selector, limit), partial(index.scheme, program(selector, limit))
            assert ours().output == theirs()
            both = [(_seconds(theirs), _seconds(ours)) for _ in range(_RUNS)]
            python.append(statistics.median(seconds for seconds, _ in both))
            scheme.append(statistics.median(seconds for _, seconds in both))
        total = sum(scheme) / sum(python)
        each = [mine / plain for mine, plain in zip(scheme, python, strict=True)]
        verdict = f"{total:.2f}x (target at most 1.2x: {'met' if total <= 1.2 else 'MISSED'})"
        times = map(report.duration, (sum(python), sum(scheme)))
        rows.append([job, *times, verdict, f"{statistics.median(each):.2f}x", f"{max(each):.2f}x"])
    header = ["Job", "Python", "Scheme", "Scheme's time", "Median search", "Worst search"]
    report.table(f"Scheme beside the Python API, summed over {len(QUERIES)} searches", header, rows)


def _frames(column: object) -> list[Checked]:
    if isinstance(column, Checked):
        return [column]
    return [frame for part in vars(column).values() for frame in _frames(part)] if is_dataclass(column) else []


def _report_size(index: scova.Index, pages: list[Path]) -> None:
    stored = elements = decoded = 0
    for segment in index.snapshot().segments:
        own = segment.elements
        parts = [part for column in vars(own.columns.value).values() for part in _frames(column)]
        stored, elements = stored + sum(map(len, parts)), elements + own.count
        columns = (own.opening, own.parent, own.end, own.text_start, own.text_end, own.tags, own.openings.data)
        decoded += sum(column.nbytes for column in columns)
    sizes = (sum(page.stat().st_size for page in pages), stored, decoded)
    row = [f"{len(pages):,}", f"{elements:,}", *map(report.mebibytes, sizes)]
    header = ["Pages", "Elements", "HTML", "On disk", "In memory, all decoded"]
    report.table("The element store", header, [row])
