"""Which links of this site or folder are broken?"""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scova.errors import UsageError
from scova.linkcheck.report import Report
from scova.processes.tasks import all_of, run_to_end
from scova.processes.workers import Workers
from scova.sources.kinds import KINDS
from scova.sources.settings.source import resolve_all

if TYPE_CHECKING:
    from scova.sources.web.http.network import Network

_PROGRESS_SECONDS = 0.2

# Given the pages read and the targets met so far.
OnProgress = Callable[[int, int], object]


def check(
    source: str | Path,
    *,
    external: bool = False,
    progress: OnProgress | None = None,
    network: "Network | None" = None,
    index: str | Path | None = None,
    **settings: Any,
) -> Report:
    """Check a site or a folder, writing no index. `settings` are those of a crawl.

    Other hosts are asked only with `external`. Raises SourceError if the start cannot be read. If there is an `index`,
    the check shares its record of refused passwords.
    """
    resolved = resolve_all([source], settings)[0]
    if not KINDS[resolved.kind].can_check_links:
        raise UsageError(f"{resolved.location} is not a web site or a folder, so its links cannot be checked")

    async def work() -> Report:
        with Workers(yielding=True) as workers, tempfile.TemporaryFile() as spool:
            workers.prepare(1, "scova.linkcheck.references")
            # Only now, so that the worker loads its libraries meanwhile.
            from scova.linkcheck.tally import ReferrerTally
            from scova.linkcheck.targets import survey

            tally = ReferrerTally(workers, spool)
            task = asyncio.create_task(survey(resolved, tally, external, network, Path(index) if index else None))

            async def tell() -> None:
                while progress and not (await asyncio.wait([task], timeout=_PROGRESS_SECONDS))[0]:
                    progress(tally.pages, len(tally.targets))

            await all_of([task, tell()])
            return task.result()

    return run_to_end(work)
