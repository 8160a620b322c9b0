"""Do two one-core Dask workers crawl one source faster than one, and does the caller's memory stay flat?

`--set crawl`, `--set vectors` or `--set memory` runs one part. $SCOVA_BENCH_SECTIONS is a page's size, in sections of
about 110 words: 5 unless set. $SCOVA_BENCH_PAGES gives other numbers of pages, with commas between.

On two cores, the caller, the scheduler and the site take their time from the second worker. So `--set halves` leaves
those one core, and gives each worker half of the other.
"""

import itertools
import os
import random
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import scova
from bench.harness import work
from bench.harness.measure import Measured, measure
from bench.harness.report import duration, mebibytes, ratio, table
from bench.harness.servers import free_port, listening
from bench.inputs.generated_site import GeneratedSite, served

_HOSTS = 200
_VECTOR_PAGES = 400
_QUERIES = 100
_TURN_SECONDS = 0.02
_TURNS_PER_SEARCH = 10
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass(frozen=True)
class _Cluster:
    address: str
    scheduler: int
    workers: list[int]


@dataclass(frozen=True)
class _Run:
    """The others are seconds of CPU."""

    caller: Measured
    scheduler: float
    workers: list[float]
    site: float


def run() -> None:
    sections = int(os.environ.get("SCOVA_BENCH_SECTIONS", "5"))
    sizes = [int(size) for size in os.environ.get("SCOVA_BENCH_PAGES", "").split(",") if size]
    parts = work.OPTIONS.sets or ["crawl", "vectors", "memory"]
    if "crawl" in parts:
        _crawl(sizes[0] if sizes else 100_000, sections)
    if "halves" in parts:
        _halves(sizes[0] if sizes else 100_000, sections)
    if "vectors" in parts:
        _vectors(sizes[0] if sizes else _VECTOR_PAGES, sections)
    if "memory" in parts:
        _memory(sizes or [100_000, 1_000_000], sections)


def _crawl(pages: int, sections: int) -> None:
    with work.scratch() as scratch, served(pages, _HOSTS, sections) as site:
        runs = {count: _on_cluster(count, _crawling(scratch / f"{count}", site), site.pid) for count in (1, 2)}
        _report(f"Crawl {pages:,} pages of {len(site.html(1, 1)):,} characters on {_HOSTS} hosts", runs, 1.7)
        if work.wanted("embedded"):
            embedded = measure(_crawling(scratch / "embedded", site))
            print(f"\nOn one machine: {duration(embedded.seconds)}, and {duration(embedded.cpu_seconds)} of CPU.")
            for count in runs:
                _compare(scova.Index(scratch / f"{count}"), scova.Index(scratch / "embedded"), site)


def _halves(pages: int, sections: int) -> None:
    cores = os.sched_getaffinity(0)
    theirs, *others = sorted(cores)
    os.sched_setaffinity(0, others)
    try:
        with work.scratch() as scratch, served(pages, _HOSTS, sections) as site:
            runs = {n: _on_cluster(n, _crawling(scratch / f"{n}", site), site.pid, shared_core=theirs) for n in (1, 2)}
    finally:
        os.sched_setaffinity(0, cores)
    _report(
        f"Crawl {pages:,} pages of {len(site.html(1, 1)):,} characters, with half a core for each worker", runs, 1.7
    )


def _vectors(pages: int, sections: int) -> None:
    site = GeneratedSite(80, pages, 1, sections)
    with work.scratch() as scratch:
        (folder := scratch / "site").mkdir()
        (folder / "0.html").write_text(site.html(0, 0), "utf-8")
        (first := scova.Index(scratch / "first")).crawl(folder)
        first.meaning_on("english")
        for page in range(1, pages):
            (folder / f"{page}.html").write_text(site.html(0, page), "utf-8")
        runs = {}
        for count in 1, 2:
            first.backup(index := scratch / f"{count}")
            runs[count] = _on_cluster(count, [work.SCOVA, "crawl", "--index", index])
            if (status := scova.Index(index).status().meaning) is None or status.pages != pages:
                raise SystemExit(f"the cluster left pages without vectors: {status}")
    _report(f"Index a folder of {pages:,} pages with the larger model", runs, 1.8)


def _memory(sizes: Sequence[int], sections: int) -> None:
    rows = []
    for pages in sizes:
        with work.scratch() as scratch, served(pages, _HOSTS, sections) as site:
            caller = _on_cluster(2, _crawling(scratch, site), site.pid).caller
            if scova.Index(scratch).status().pages != pages:
                raise SystemExit("the cluster lost or doubled pages")
            rows.append([f"{pages:,}", mebibytes(caller.peak_bytes), duration(caller.cpu_seconds)])
            print(*rows[-1], file=sys.stderr)
    table(f"The caller, with pages of {len(site.html(1, 1)):,} characters", ["Pages", "Peak memory", "CPU"], rows)


def _crawling(index: Path, site: GeneratedSite) -> list[str | Path]:
    return [work.SCOVA, "crawl", "--index", index, site.url(0, 0), "--hosts", "127.0.1.*"]


def _report(title: str, runs: dict[int, _Run], target: float) -> None:
    def row(count: int, it: _Run) -> list[str]:
        seconds = [it.caller.seconds, it.caller.cpu_seconds, it.scheduler, it.site]
        workers = " + ".join(map(duration, it.workers))
        return [str(count), *map(duration, seconds), workers, mebibytes(it.caller.peak_bytes)]

    header = ["Workers", "Time", "Caller's CPU", "Scheduler's", "Site's", "Workers'", "Caller's memory"]
    table(title, header, (row(*pair) for pair in runs.items()))
    one, two = runs[1], runs[2]
    print(f"\nTwo workers against one: {ratio(one.caller.seconds, two.caller.seconds, target)}.")
    print(f"By the CPU time of the busiest worker: {ratio(max(one.workers), max(two.workers))}.")
    print(f"The workers use {sum(two.workers) / two.caller.cpu_seconds:.1f} times the caller's CPU time.")


def _compare(ours: scova.Index, embedded: scova.Index, site: GeneratedSite) -> None:
    """The queries are one or two words from the titles of pages."""
    chance, same = random.Random(1), 0
    for _ in range(_QUERIES):
        html = site.html(chance.randrange(site.hosts), chance.randrange(site.pages_per_host))
        query = " ".join(html.partition("<title>")[2].partition(" |")[0].split()[: chance.randint(1, 2)])
        answers = [index.search(query) for index in (ours, embedded)]
        one, other = ((it.total, [hit.url for hit in it.hits]) for it in answers)
        same += one == other
    pages = f"{ours.status().pages:,} pages against {embedded.status().pages:,}"
    print(f"{pages}; the total and the top ten are the same for {same} of {_QUERIES} queries.")


def _on_cluster(
    workers: int, command: Sequence[str | Path], site: int | None = None, shared_core: int | None = None
) -> _Run:
    cores = sorted(os.sched_getaffinity(0))[:workers] if shared_core is None else [shared_core] * workers
    with _cluster(cores) as cluster, ExitStack() as stack:
        if shared_core is not None:
            stack.enter_context(_taking_turns(cluster.workers))
        parties = [cluster.scheduler, *cluster.workers, *([site] if site else [])]
        before = list(map(_cpu_seconds, parties))
        caller = measure([*command, "--cluster", cluster.address], repeat=1)
        scheduler, *others = (_cpu_seconds(pid) - then for pid, then in zip(parties, before, strict=True))
    return _Run(caller, scheduler, others[:workers], others[-1] if site else 0)


@contextmanager
def _taking_turns(workers: list[int]) -> Iterator[None]:
    """Each of one or two workers is stopped for every other turn, so neither can use what the other leaves."""
    is_over, families = threading.Event(), [[psutil.Process(pid)] for pid in workers]

    def let_run(family: list[psutil.Process], may_run: bool) -> None:
        for process in family:
            with suppress(psutil.Error):
                (process.resume if may_run else process.suspend)()

    def take_turns() -> None:
        for turn in itertools.count():
            has_ended = is_over.wait(_TURN_SECONDS)
            for number, family in enumerate(families):
                let_run(family, has_ended or turn % 2 == number)
                if turn % _TURNS_PER_SEARCH == number:
                    family[1:] = family[0].children(recursive=True)
            if has_ended:
                return

    (thread := threading.Thread(target=take_turns)).start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _cpu_seconds(pid: int) -> float:
    """With that of the children that have ended, as a worker's do when the crawl leaves it."""
    return sum(psutil.Process(pid).cpu_times()[:4])


@contextmanager
def _cluster(cores: list[int]) -> Iterator[_Cluster]:
    """With a worker held to each of these."""
    from distributed import Client

    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", ["env", "DASK_LOGGING__DISTRIBUTED=error", sys.executable, "-m", "dask"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(listening([*dask, "scheduler", "--port", str(port), *_LOOPBACK], port))
        started = []
        for core in cores:
            pinned = [work.program("taskset", "util-linux"), "--cpu-list", str(core)]
            command = [*pinned, *dask, "worker", address, "--nthreads", "1", "--no-nanny", *_LOOPBACK]
            started.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(started[-1].terminate)
        with Client(address) as client:
            client.wait_for_workers(len(cores), timeout=60)
        yield _Cluster(address, scheduler.pid, [it.pid for it in started])
