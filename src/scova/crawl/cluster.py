"""How are sources refreshed on a Dask cluster?

A task refreshes the sources of one host with the ordinary code, straight into their folders on shared storage, and
returns their entries. Only the caller publishes. A retried task resumes from the catalog, as after any crash.
"""

import importlib.metadata
import secrets
import socket
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scova.crawl.publishing import Run
from scova.crawl.refresh import refresh_sources, reporting
from scova.errors import UsageError
from scova.processes.tasks import all_of, run_to_end
from scova.processes.workers import Workers
from scova.sources.job import Progress
from scova.sources.kinds import KINDS
from scova.sources.settings.hosts import host_matcher
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import storage_errors
from scova.store.manifest import SourceEntry

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class _Needs:
    """What a worker must have: our version, our own index folder (where `token` is a file), and the local sources."""

    version: str
    token: Path
    paths: tuple[str, ...]


async def crawl_on_cluster(run: Run, address: str) -> None:
    try:
        import distributed
    except ImportError:
        raise UsageError('--cluster needs Dask; in a clone of Scova, run: pip install ".[cluster]"') from None
    index = run.writer.index
    paths = tuple(source.location for source in run.sources.values() if not KINDS[source.kind].is_remote)
    needs = _Needs(importlib.metadata.version("scova"), index / f"cluster-{secrets.token_hex(8)}", paths)
    client = await _connect(distributed.Client, address)
    try:
        needs.token.touch()
        threads = await _check_workers(client, needs, address)
        run.begin()
        groups = by_host(run.sources)
        processes = max(1, min(min(threads), sum(threads) // len(groups)))
        client.subscribe_topic(needs.token.name, lambda event: _note_progress(run, event[1]))
        futures = [
            client.submit(_task, needs, [(run.sources[key], run.entries[key]) for key in keys], processes, pure=False)
            for keys in groups
        ]
        try:
            results = await reporting(all_of(futures), run.progress, run.on_progress)
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise UsageError(f"the cluster gave up, and nothing was published: {error}") from error
        run.finish([entry for entries in results for entry in entries])
    finally:
        needs.token.unlink(missing_ok=True)
        await client.close()


def by_host(sources: dict[str, Source]) -> list[list[str]]:
    """Group the keys of sources that may reach the same host, so that one worker paces all requests to it."""
    hosts = {key: urlsplit(it.location).hostname for key, it in sources.items() if KINDS[it.kind].is_remote}

    def reaches(key: str, other: str) -> bool:
        own, theirs = hosts.get(key), hosts.get(other)
        if not (own and theirs):
            return False
        covered = [urlsplit(sources[other].location).netloc, *sources[other].hosts]
        is_same = own.removeprefix("www.") == theirs.removeprefix("www.")
        return is_same or bool(sources[key].hosts and any(map(host_matcher(sources[key].hosts), covered)))

    groups: list[list[str]] = []
    for key in sources:
        joined = [group for group in groups if any(reaches(key, other) or reaches(other, key) for other in group)]
        groups = [group for group in groups if group not in joined] + [[it for group in joined for it in group] + [key]]
    return groups


async def _connect(client_class: Any, address: str) -> Any:
    try:
        client = client_class(address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
        return await client
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(
            f"cannot reach a Dask scheduler at {address} ({error}); check the address, and that `dask scheduler` runs"
        ) from error


async def _check_workers(client: Any, needs: _Needs, address: str) -> list[int]:
    """Gives each worker's number of threads. It asks with library functions, which a worker without Scova has too."""
    versions = await client.run(importlib.metadata.version, "scova", on_error="return")
    if not versions:
        raise UsageError(f"the scheduler at {address} has no workers; start some with `dask worker {address}`")
    for worker, version in versions.items():
        _check_version(needs, f"the worker {worker}", version)
    await client.run(_check_here, needs)
    return list((await client.nthreads()).values())


def _check_version(needs: _Needs, worker: str, version: object) -> None:
    if version != needs.version:
        found = f"Scova {version}" if isinstance(version, str) else "no Scova"
        raise UsageError(f"{worker} has {found}, and this is Scova {needs.version}; install the same on every worker")


def _check_here(needs: _Needs) -> None:
    worker = f"a worker on {socket.gethostname()}"
    _check_version(needs, worker, importlib.metadata.version("scova"))
    for path in (needs.token, *map(Path, needs.paths)):
        if not path.exists():
            unseen = needs.token.parent if path == needs.token else path
            raise UsageError(f"{worker} cannot see {unseen}; put it on storage that every node mounts at that path")


def _note_progress(run: Run, reports: Sequence[tuple[str, dict[str, Any]]]) -> None:
    for key, report in reports:
        if run.progress[key].phase not in ("done", "failed"):
            run.progress[key] = Progress(**report)


def _task(needs: _Needs, work: Sequence[tuple[Source, SourceEntry]], processes: int) -> list[SourceEntry]:
    from distributed import get_worker

    _check_here(needs)  # This worker may have joined since the check.
    worker, stop = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]
    index, entries = needs.token.parent, list[SourceEntry]()
    progress = {entry.id: Progress(source.location) for source, entry in work}

    def on_progress(_: object) -> None:
        # Dask cannot interrupt a task; it only marks one that nobody waits for any more.
        if task.state == "cancelled":
            stop.set()
        worker.log_event(needs.token.name, [(key, asdict(own)) for key, own in progress.items()])

    async def refresh_all() -> None:
        with Workers(processes) as workers:
            await reporting(refresh_sources(index, work, progress, workers, entries.append), progress, on_progress)

    with storage_errors(index):
        run_to_end(refresh_all, stop)
    return entries
