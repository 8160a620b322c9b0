"""How does a crawl show its progress: as bars on a terminal, and as plain lines anywhere else?"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scova.cli.common import safe

if TYPE_CHECKING:
    from scova.crawl.refresh import OnProgress
    from scova.sources.job import Progress

_FIRST_LINE_SECONDS = 2.0
_MAX_LINE_SECONDS = 60.0


@contextmanager
def progress_display(*, quiet: bool = False) -> Iterator[OnProgress | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        with _bars() as show:
            yield show
    else:
        yield _Lines()


class _Lines:
    """A line when a source starts, and then ever more seldom, so that a night's crawl leaves a short log."""

    def __init__(self) -> None:
        self._started: set[str] = set()
        self._pause = _FIRST_LINE_SECONDS
        self._due = time.monotonic() + self._pause

    def __call__(self, sources: Sequence[Progress]) -> None:
        is_due = time.monotonic() >= self._due
        for source in sources:
            if source.phase != "waiting" and source.location not in self._started:
                self._started.add(source.location)
                doing = "Building vectors for" if source.phase == "vectors" else "Crawling"
                print(f"{doing} {safe(source.location)}", file=sys.stderr, flush=True)
            elif is_due and _is_running(source):
                print(f"{safe(source.location)}: {_counts(source)}", file=sys.stderr, flush=True)
        if is_due:
            self._pause = min(2 * self._pause, _MAX_LINE_SECONDS)
            self._due = time.monotonic() + self._pause


@contextmanager
def _bars() -> Iterator[OnProgress]:
    from rich import progress as bars
    from rich.console import Console
    from rich.table import Column

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=36)),
        bars.BarColumn(bar_width=16),
        bars.TextColumn("{task.fields[counts]}", markup=False),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, bars.TaskID] = {}

    def show(sources: Sequence[Progress]) -> None:
        for source in sources:
            if source.location not in tasks and _is_running(source):
                tasks[source.location] = display.add_task(safe(source.location), total=None, counts="")
            if (task := tasks.get(source.location)) is not None:
                # One short of full until the end, since a bar that was ever full stops its clock.
                total = source.found + 1 if source.found else None
                display.update(
                    task, total=total, completed=source.done, counts=_counts(source), visible=_is_running(source)
                )
        display.refresh()

    with display:
        yield show


def _is_running(source: Progress) -> bool:
    return source.phase in ("collecting", "indexing", "scans", "vectors")


def _counts(source: Progress) -> str:
    if source.phase == "indexing":
        return "indexing"
    if source.phase == "scans":
        return f"OCR of {source.done:,} of {source.found:,} scanned pages"
    if source.phase == "vectors":
        return f"vectors for {source.done:,} of {source.found:,} passages"
    kept = f"{source.entries:,} listed" if source.entries else f"{source.pages:,} new or changed"
    return f"{source.done:,} of {source.found:,}, {kept}, {source.skipped:,} skipped"
