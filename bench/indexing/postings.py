"""What would postings take, in bytes and in time, if they were stored in another way?

Scova's own lists are read as they are stored, at a fixed width, and again as gaps in zstd blocks that decode alone.
Each time is that of getting one query's lists as arrays from every segment, with nothing kept from earlier queries.
tantivy's is of its whole search, without snippets, since its bindings give neither lists nor positions.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from statistics import median

import scova
from bench.harness import work
from bench.harness.indexers import build_index, index_folder, tantivy_index, tantivy_passes
from bench.harness.report import duration, mebibytes, table
from bench.inputs import sites
from bench.inputs.queries import varied_queries
from bench.inputs.sites import Site
from scova.columns.blocked import Blocked
from scova.columns.checked import Checked
from scova.index.postings.impacts import VARIANT_BITS
from scova.index.segment import Segment
from scova.index.term_keys import word_key

_QUERIES = 200
_TANTIVY_POSTINGS = (".idx", ".pos")

# The pages, the impacts and the steps of one segment.
Columns = list[Checked] | list[Blocked]
# One of those, by its segment and its place there, and the rows that a query wants of it.
Read = tuple[Segment, int, int, int]


def run() -> None:
    for site in sites.chosen("openjdk"):
        build_index("Scova", site, repeat=1)
        queries = [query for _, query in varied_queries(site, _QUERIES)]
        with scova.Index(index_folder("Scova", site)) as index:
            segments = index.snapshot().segments
            reads = [[read for segment in segments for read in _reads(segment, query)] for query in queries]
            fixed = {segment: _stored(segment) for segment in segments}
            blocks = {segment: _in_blocks(columns) for segment, columns in fixed.items()}
            fixed_bytes = sum(it.whole().nbytes for columns in fixed.values() for it in columns)
            block_bytes = sum(len(it.frames) for columns in blocks.values() for it in columns)
            rows = [
                ["Fixed width, read in place", fixed_bytes, _seconds(fixed, reads, lambda column: column)],
                ["Gaps in zstd blocks", block_bytes, _seconds(blocks, reads, replace)],
            ]
        if work.wanted("tantivy"):
            rows.append(_tantivy(site, queries))
        table(
            f"Postings and positions of the {site.name} site: {len(queries)} queries",
            ["Design", "Size", "Median query"],
            ([design, mebibytes(size_bytes), duration(seconds)] for design, size_bytes, seconds in rows),
        )


def _stored(segment: Segment) -> list[Checked]:
    postings = segment.weights.postings
    return [postings.pages, postings.impacts, postings.steps]


def _in_blocks(columns: list[Checked]) -> list[Blocked]:
    pages, *others = (column.whole() for column in columns)
    return [Blocked.of(pages, as_steps=True), *map(Blocked.of, others)]


def _reads(segment: Segment, query: str) -> list[Read]:
    """Each word's pages and impacts, and for a phrase the places of its rarest word."""
    postings, reader = segment.weights.postings, segment.postings
    known = [number for word in query.strip('"').split() if (number := reader.find_word(word_key(word))) >= 0]
    terms = [it >> VARIANT_BITS for number in known for it in reader.spellings_of(number) if it >= 0]
    reads = [(segment, column, *postings.term_rows.pair(term)) for term in terms for column in (0, 1)]
    if terms and query.startswith('"'):
        reads.append((segment, 2, *min(map(postings.term_steps.pair, terms), key=lambda rows: rows[1] - rows[0])))
    return reads


def _seconds(columns: dict[Segment, Columns], queries: list[list[Read]], afresh: Callable) -> float:
    """`afresh` gives a column that has kept nothing of what it decoded. That is not timed."""
    seconds = []
    for reads in queries:
        wanted = [(afresh(columns[segment][column]), start, stop) for segment, column, start, stop in reads]
        started = time.perf_counter()
        for column, start, stop in wanted:
            column.between(start, stop).copy()
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def _tantivy(site: Site, queries: list[str]) -> list:
    index = tantivy_index(site)
    answers = tantivy_passes(index, queries, 2, snippets=False, keywords=True)[-1]
    size_bytes = sum(path.stat().st_size for path in index.iterdir() if path.suffix in _TANTIVY_POSTINGS)
    return ["tantivy, which also ranks and counts", size_bytes, median(answer["seconds"] for answer in answers)]
