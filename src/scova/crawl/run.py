"""How does one crawl take the index, refresh its sources here or on a cluster, and say how that went?"""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scova.crawl.sources import remembered_sources, resolve_all
from scova.crawl.tasks import Stopped, run_to_end
from scova.crawl.workers import Workers
from scova.errors import SourceError, UsageError
from scova.store.status import SourceStatus, Status
from scova.store.writer import Writer, exclusive, start_manifest

if TYPE_CHECKING:
    from scova.crawl.refresh import OnProgress

PUBLISH_SECONDS = 12.0


class CrawlError(SourceError):
    """Some sources could not be read at all. The others were refreshed; `status` tells of them all."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return "\n".join(source.error for source in self.status.sources if source.error)


def crawl(
    index: Path,
    typed: Sequence[str | Path],
    settings: Mapping[str, Any],
    *,
    progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    publish_seconds: float | None = None,
    cluster: str | None = None,
) -> Status:
    """Gives the status of the sources of this run."""
    with exclusive(index, "crawl", create=True), Workers(yielding=True) as workers:
        manifest, is_new = start_manifest(index)
        writer = Writer(index, manifest)
        try:
            sources = resolve_all(typed, settings, remembered_sources(index, manifest.sources))
            if not sources:
                raise UsageError(f"the index in {index} has no sources yet; name one, as in `scova crawl URL`")
            if not cluster and any(source.has_pages for source in sources):
                workers.prepare(1)
            from scova.crawl.publishing import Run  # Only now, so that the worker loads its libraries meanwhile.

            run = Run(writer, sources, progress)
            if cluster:
                from scova.crawl.cluster import crawl_on_cluster

                run_to_end(lambda: crawl_on_cluster(run, cluster), stop)
            else:
                run_to_end(lambda: run.locally(workers, publish_seconds or PUBLISH_SECONDS), stop)
        except Stopped:
            pass
        finally:
            if is_new:
                writer.forget_if_empty()
    status = Status(tuple(SourceStatus.of(entry) for entry in run.entries.values()))
    if any(progress.phase == "failed" for progress in run.progress.values()):
        raise CrawlError(status)
    return status
