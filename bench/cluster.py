"""Do two one-core Dask workers index eight large folders faster than one?"""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import scova
from bench import work
from bench.generated_site import GeneratedSite
from bench.measure import measure
from bench.report import duration, ratio, table
from bench.servers import free_port, listening

_FOLDERS, _PAGES_EACH = 8, 8000
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def run() -> None:
    site = GeneratedSite(80, _FOLDERS * _PAGES_EACH, _FOLDERS)
    with work.scratch() as scratch:
        folders = [scratch / f"site{host}" for host in range(_FOLDERS)]
        for host, folder in enumerate(folders):
            folder.mkdir()
            for page in range(_PAGES_EACH):
                (folder / f"{page}.html").write_text(site.html(host, page), "utf-8")
        seconds = {count: _seconds(count, folders, scratch / "index") for count in (1, 2)}
    table(
        f"Index {_FOLDERS} folders of {_PAGES_EACH:,} pages on Dask",
        ["One worker", "Two workers", "Speed-up"],
        [[duration(seconds[1]), duration(seconds[2]), ratio(seconds[1], seconds[2], 1.6)]],
    )


def _seconds(workers: int, folders: list[Path], index: Path) -> float:
    from distributed import Client

    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    quiet = ["env", "DASK_LOGGING__DISTRIBUTED=error"]
    with ExitStack() as stack:
        stack.enter_context(listening([*quiet, *dask, "scheduler", "--port", str(port), *_LOOPBACK], port))
        for core in range(workers):
            pinned = [work.program("taskset", "util-linux"), "--cpu-list", str(core)]
            command = [*quiet, *pinned, *dask, "worker", address, "--nthreads", "1", "--no-nanny", *_LOOPBACK]
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
        with Client(address) as client:
            client.wait_for_workers(workers, timeout=60)
        seconds = measure(
            [work.SCOVA, "crawl", "--index", index, "--cluster", address, *folders], fresh=[index]
        ).seconds
    if scova.Index(index).status().pages != _FOLDERS * _PAGES_EACH:
        raise SystemExit("the cluster lost or doubled pages")
    return seconds
