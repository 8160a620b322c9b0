"""Which links of this site or folder are broken?"""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scova.crawl.check.report import Report
from scova.crawl.sources import resolve_all
from scova.crawl.tasks import all_of, run_to_end
from scova.crawl.workers import Workers
from scova.errors import UsageError

if TYPE_CHECKING:
    from scova.crawl.web.network import Network

_PROGRESS_SECONDS = 0.2

# Given the pages read and the targets met so far.
OnProgress = Callable[[int, int], object]


def check(
    source: str | Path,
    *,
    external: bool = False,
    progress: OnProgress | None = None,
    network: "Network | None" = None,
    **settings: Any,
) -> Report:
    """Check a site or a folder, writing no index. `settings` are those of a crawl.

    Other hosts are asked only with `external`. Raises SourceError if the start cannot be read.
    """
    resolved = resolve_all([source], settings)[0]
    if resolved.kind not in ("web", "folder"):
        raise UsageError(f"{resolved.location} is not a web site or a folder, so its links cannot be checked")

    async def work() -> Report:
        with Workers(yielding=True) as workers, tempfile.TemporaryFile() as spool:
            workers.prepare(1, "scova.crawl.check.references")
            # Only now, so that the worker loads its libraries meanwhile.
            from scova.crawl.check.tally import Tally
            from scova.crawl.check.targets import survey

            tally = Tally(workers, spool)
            task = asyncio.create_task(survey(resolved, tally, external, network))

            async def tell() -> None:
                while progress and not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                    progress(tally.pages, len(tally.targets))

            await all_of([task, tell()])
            return task.result()

    return run_to_end(work)
