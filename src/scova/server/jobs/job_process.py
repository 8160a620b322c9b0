"""What does a crawl or link check do, in the worker process that the server starts for it?

Its news is how many pages are done and how many were found, or None while it waits for another writer.
"""

import threading
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from scova.api import Index
from scova.crawl.meaning import follow
from scova.errors import IndexBusyError, ScovaError
from scova.processes.child import send_news, stop_request
from scova.server.records.link_reports import LinkReport, store_report
from scova.sources.job import Progress
from scova.sources.settings.saving import saved_sources
from scova.sources.settings.table import SETTINGS

_RETRY_SECONDS = 1


class _CheckStoppedError(Exception):
    pass


def run_job(folder: Path, action: str, locations: Sequence[str], settings: dict[str, Any]) -> str:
    """Gives the message of an error, if any: to read the error itself, the server would have to import the crawler.

    It waits for as long as another writer, such as a crawl from cron, holds the index.
    """
    stop = stop_request()
    while not stop.is_set():
        try:
            if action == "crawl":
                with Index(folder) as index:
                    index.crawl(*locations, progress=_report, stop=stop, **settings)
            elif action == "meaning" and locations[0] == "resume":
                follow(folder, _report, stop)
            elif action == "meaning":
                Index(folder).meaning_on(None if locations[0] == "auto" else locations[0], progress=_report, stop=stop)
            elif action == "reindex":
                Index(folder).reindex(progress=_report)
            else:
                _check_links(folder, locations[0], stop)
            break
        except _CheckStoppedError:
            break  # half a report would pass for a whole one
        except IndexBusyError:
            send_news(None)
            stop.wait(_RETRY_SECONDS)
        except ScovaError as error:
            return str(error)
    return ""


def _check_links(folder: Path, location: str, stop: threading.Event) -> None:
    """With the source's own login and limits. Other hosts are never asked."""
    from scova.linkcheck.run import check

    def report(pages: int, targets: int) -> None:
        if stop.is_set():
            raise _CheckStoppedError
        send_news((pages, 0, False))

    for source in saved_sources(folder):
        if source.location == location:
            settings = {name: getattr(source, name) for name in SETTINGS}
            found = check(location, progress=report, index=folder, **settings).to_json()
            findings = found["broken"], found["unchecked"], found["moved"]
            store_report(folder, location, LinkReport(datetime.now(), *findings))


def _report(sources: Sequence[Progress]) -> None:
    is_on_vectors = any(it.phase == "vectors" for it in sources)
    send_news((sum(it.done for it in sources), sum(it.found for it in sources), is_on_vectors))
