"""How fast are the top ten with their total and snippets, beside Pagefind, Xapian and tantivy?"""

import json
import sys
from statistics import median

import scova
from bench.harness import work
from bench.harness.indexers import DRIVERS, PEERS, build_index, index_folder, tantivy_index, tantivy_passes
from bench.harness.measure import measure
from bench.harness.report import duration, percentile, ratio, table
from bench.inputs import sites
from bench.inputs.judged_sets import OWN_WORDS
from bench.inputs.queries import SHAPES, varied_queries
from bench.inputs.sites import Site

_QUERIES = 200
_TARGETS = {("openjdk", "Pagefind"): 10, ("openjdk", "Xapian"): 2, ("openjdk", "tantivy"): 5}
_ONE_SHOT_RUNS = 9
_EARLIER_ROUNDS = 4

# For each pass over the queries, the total and the seconds of each.
Passes = list[list[dict[str, float]]]


def run() -> None:
    for site in sites.chosen("openjdk", "postgresql", "python", "rust"):
        drawn = varied_queries(site, (1 + _EARLIER_ROUNDS) * _QUERIES)
        (shapes, queries), earlier = zip(*drawn[:_QUERIES], strict=True), tuple(it for _, it in drawn[_QUERIES:])
        peers = list(filter(work.wanted, (*PEERS, "tantivy")))
        runs = {program: _passes(program, site, queries) for program in ("Scova", *peers)}
        warm = {program: [answer["seconds"] for answer in passes[-1]] for program, passes in runs.items()}
        # Scova keeps what it decoded lately, so also time queries that its process has not met, after many others.
        unmet = {
            program: [answer["seconds"] for answer in _search(program, site, earlier + queries, 1)[0][len(earlier) :]]
            for program in runs
            if program in ("Scova", "Xapian")
        }
        table(
            f"Top ten on the {site.name} site: {len(queries)} queries",
            ["Program", "Median", "95th", "99th", "Median when not met before", "Median total", "Median / Scova's"],
            (
                [
                    program,
                    *(duration(percentile(warm[program], percent)) for percent in (50, 95, 99)),
                    duration(median(unmet[program])) if program in unmet else "",
                    f"{median(answer['total'] for answer in passes[-1]):,.0f}",
                    ratio(median(warm[program]), median(warm["Scova"]), _TARGETS.get((site.name, program))),
                ]
                for program, passes in runs.items()
            ),
        )
        rows = []
        for shape in sorted(set(SHAPES)):
            times = {program: _median_of(shape, shapes, seconds) for program, seconds in warm.items()}
            ratios = [ratio(times[peer], times["Scova"], _TARGETS.get((site.name, peer))) for peer in peers]
            rows.append([shape, *map(duration, times.values()), *ratios])
        table("Medians by shape of query", ["Shape", *warm, *(f"{peer} / Scova" for peer in peers)], rows)
        _split(runs)
        _totals(site, queries, runs)
        one_shot = [work.SCOVA, "search", "--index", index_folder("Scova", site), queries[0]]
        seconds = measure(one_shot, repeat=_ONE_SHOT_RUNS).seconds
        print(f"\nOne-shot `scova search`, start-up included: {duration(seconds)}")
        if site.name == "openjdk" and work.wanted("tantivy"):
            _questions(site)


def _split(runs: dict[str, Passes]) -> None:
    rows = []
    for program, (*_, answers) in runs.items():
        if "hit_seconds" in answers[0]:
            matching = [answer["seconds"] - answer["hit_seconds"] for answer in answers]
            parts = (matching, [answer["hit_seconds"] for answer in answers])
            rows.append([program, *(duration(percentile(part, percent)) for part in parts for percent in (50, 99))])
    header = ["Program", "Matching and ranking: median", "99th", "Ten titles and snippets: median", "99th"]
    table("Where the time goes", header, rows)


def _totals(site: Site, queries: tuple[str, ...], runs: dict[str, Passes]) -> None:
    """Xapian and Pagefind index menus too, as Scova's `in:all` does. tantivy was given each page's main element."""
    with scova.Index(index_folder("Scova", site)) as index:
        ours = {
            scope: [index.search(query + scope, 0, exact=True).total for query in queries] for scope in ("", " in:all")
        }
    rows = []
    for program, (*_, answers) in runs.items():
        scope = " in:all" if program in PEERS else ""
        pairs = [(answer["total"], total) for answer, total in zip(answers, ours[scope], strict=True)]
        equal = sum(theirs == total for theirs, total in pairs)
        fewer = sum(theirs < 0.9 * total for theirs, total in pairs)
        more = sum(theirs > 1.1 * total for theirs, total in pairs)
        rows.append([program, f"--exact{scope}", equal, len(pairs) - equal - fewer - more, fewer, more])
    header = ["Program", "Beside Scova with", "Equal", "Within a tenth", "Fewer", "More"]
    table("Do the totals agree? Numbers of queries", header, rows)


def _questions(site: Site) -> None:
    """Whole questions, on the indexes just searched. tantivy matches any word and counts no total."""
    questions = tuple((OWN_WORDS / f"{site.name}.questions.txt").read_text("utf-8").splitlines())
    theirs = tantivy_passes(index_folder("tantivy", site), questions, 2, snippets=True)[-1]
    warm = {"Scova": _search("Scova", site, questions)[-1], "tantivy": theirs}
    seconds = {program: [answer["seconds"] for answer in answers] for program, answers in warm.items()}
    table(
        f"Ten hits with snippets on the {site.name} site: {len(questions)} whole questions",
        ["Program", "Median", "95th", "Questions with ten hits", "Median / Scova's"],
        (
            [
                program,
                *(duration(percentile(seconds[program], percent)) for percent in (50, 95)),
                sum(answer["shown"] == 10 for answer in answers),
                ratio(median(seconds[program]), median(seconds["Scova"]), 1 if program == "tantivy" else None),
            ]
            for program, answers in warm.items()
        ),
    )


def _median_of(wanted: str, shapes: tuple[str, ...], seconds: list[float]) -> float:
    return median(time for shape, time in zip(shapes, seconds, strict=True) if shape == wanted)


def _passes(program: str, site: Site, queries: tuple[str, ...]) -> Passes:
    """Scova's index is built afresh. A peer's is kept from run to run."""
    index = index_folder(program, site)
    if program == "tantivy":
        return tantivy_passes(tantivy_index(site), queries, 2, snippets=True, keywords=True)
    if program == "Scova" or not index.exists():
        build_index(program, site, repeat=1)
    return _search(program, site, queries)


def _search(program: str, site: Site, queries: tuple[str, ...], passes: int = 2) -> Passes:
    """The first pass loads what the queries need, and a second is warm."""
    index = index_folder(program, site)
    if program == "Pagefind":
        driver = [work.program("node", "nodejs"), DRIVERS / "pagefind_search.mjs"]
    elif program == "Xapian":
        # Debian's python3-xapian serves only the system's Python.
        driver = ["/usr/bin/python3", DRIVERS / "xapian_search.py"]
    else:
        driver = [sys.executable, DRIVERS / "scova_search.py"]
    return json.loads(measure([*driver, index, str(passes)], stdin=json.dumps(queries), repeat=1).stdout)
