"""How is an FTP source, live or saved, collected beside other sources?"""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from scova.errors import SourceError
from scova.sources.job import Job
from scova.store.catalogs.entries import entry_state


async def collect(job: Job) -> None:
    """The work blocks, so it gets a thread of its own: a slow server must not hold one that others wait for."""
    if job.source.kind == "listing":
        from scova.sources.trees.ftp.listings.saved import import_listing

        stopped = threading.Event()
        run, stop = partial(import_listing, job, stopped), stopped.set
    else:
        from scova.sources.trees.ftp.live.refresh import ServerRefresh

        refresh = ServerRefresh(job)
        run, stop = partial(refresh.run), refresh.stop
    with ThreadPoolExecutor(1) as thread:
        work = asyncio.wrap_future(thread.submit(run))
        try:
            await asyncio.shield(work)
        except asyncio.CancelledError:
            stop()
            with suppress(SourceError):
                await work
            raise
        except SourceError as error:
            if kept := entry_state(job.catalog).count:
                raise SourceError(f"{error} (its {kept:,} old entries are kept)") from None
            raise
