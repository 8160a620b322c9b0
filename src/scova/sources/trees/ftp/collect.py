"""How is an FTP source collected, live or saved?"""

import threading
from functools import partial

from scova.sources.job import Job
from scova.sources.trees.names.collect import collect_names, run_in_own_thread
from scova.store.catalogs.entries import entry_state


async def collect_listing(job: Job) -> None:
    from scova.sources.trees.ftp.listings.saved import import_listing

    stopped = threading.Event()
    await run_in_own_thread(job, partial(import_listing, job, stopped), stopped.set)


async def collect_server(job: Job) -> None:
    from scova.sources.trees.ftp.live.tree import FtpTree

    tree = FtpTree(job.source, job.cluster.ftp_connector(job.source) if job.cluster else None)
    if job.source.contents or job.catalog.get("has read contents"):
        from scova.sources.trees.servers.documents import collect_documents, forget_documents

        if not job.source.contents:
            forget_documents(job)
        job.catalog.set("has read contents", job.source.contents)
    await (collect_documents if job.source.contents else collect_names)(job, tree)
    unread = tree.lines_not_understood(entry_state(job.catalog).codec)
    for url, detail in unread:
        job.catalog.log(url, "unreadable line", detail)
    if unread:
        job.notes.append(f"{len(unread):,} lines of listings were not understood; see scova log")
