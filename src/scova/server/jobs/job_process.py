"""How is one crawl or link check run apart from the server?

It reads its job as a JSON line, and writes JSON lines of progress and at most one of an error. It stops when its input
closes, so it also ends with a server that was killed.
"""

import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from scova.api import Index
from scova.errors import IndexBusyError, ScovaError
from scova.server.records.link_reports import LinkReport, store_report
from scova.sources.job import Progress
from scova.sources.settings.saving import saved_sources
from scova.sources.settings.table import SETTINGS

_NICENESS = 10  # visitors come first
_RETRY_SECONDS = 1


class _CheckStoppedError(Exception):
    pass


def main() -> None:
    job, stop = json.loads(sys.stdin.buffer.readline()), threading.Event()
    threading.Thread(target=_wait_for_end_of_input, args=(stop,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        _run_in_turn(job, stop)
    except _CheckStoppedError:
        pass  # half a report would pass for a whole one
    except ScovaError as error:
        _tell(error=str(error))


def _run_in_turn(job: dict[str, Any], stop: threading.Event) -> None:
    """Wait for as long as another writer, such as a crawl from cron, holds the index."""
    while not stop.is_set():
        try:
            _run(job, stop)
            return
        except IndexBusyError:
            _tell(is_held_up=True)
            stop.wait(_RETRY_SECONDS)


def _run(job: dict[str, Any], stop: threading.Event) -> None:
    folder, locations = Path(job["folder"]), job["locations"]
    with Index(folder) as index:
        if job["action"] == "crawl":
            index.crawl(*locations, progress=_report, stop=stop, **job["settings"])
        else:
            _check_links(folder, locations[0], stop)


def _check_links(folder: Path, location: str, stop: threading.Event) -> None:
    """With the source's own login and limits. Other hosts are never asked."""
    from scova.linkcheck.run import check

    def report(pages: int, targets: int) -> None:
        if stop.is_set():
            raise _CheckStoppedError
        _tell(done=pages, found=0)

    for source in saved_sources(folder):
        if source.location == location:
            settings = {name: getattr(source, name) for name in SETTINGS}
            found = check(location, progress=report, **settings).to_json()
            store_report(folder, location, LinkReport(datetime.now(), found["broken"], found["unchecked"]))


def _report(sources: Sequence[Progress]) -> None:
    _tell(done=sum(it.done for it in sources), found=sum(it.found for it in sources))


def _tell(**news: object) -> None:
    with suppress(OSError):  # the server is gone, and `stop` is about to be set
        os.write(1, json.dumps(news).encode() + b"\n")


def _wait_for_end_of_input(stop: threading.Event) -> None:
    # Not through sys.stdin, whose lock a daemon thread must not hold when the interpreter ends.
    os.read(0, 1)
    stop.set()


if __name__ == "__main__":
    main()
