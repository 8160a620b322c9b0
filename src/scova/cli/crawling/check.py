"""What does `scova check` take, and how does it show what is broken?"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scova.cli.common import (
    PATH,
    counted,
    csv_option,
    given,
    json_option,
    location_argument,
    plain_index_option,
    print_csv,
    print_json,
    safe,
)
from scova.cli.setting_flags import setting_flags
from scova.errors import UsageError

if TYPE_CHECKING:
    from scova.linkcheck.report import Report

_SHOWN_REFERRERS = 5
_LINE_SECONDS = 10


@click.command()
@location_argument("source", help="The URL of a site, or a folder.")
@click.option("--external", is_flag=True, help="Also fetch the links to other hosts.")
@json_option
@csv_option
@click.option("--html", type=PATH, metavar="FILE", help="Also write a report to this file; - prints it.")
@setting_flags("check")
@plain_index_option(help="An index that remembers refused passwords; none is needed.")
def check(
    source: str,
    external: bool,
    as_json: bool,
    as_csv: bool,
    html: Path | None,
    config: Path | None,
    index: Path,
    **settings: Any,
) -> None:
    """Find broken links, images, scripts, styles and fragments. Exits with 1 if there are any.

    \b
    Examples:
      scova check https://docs.example.org/
      scova check ./public --base-url https://example.org/ --html report.html
      scova check https://docs.example.org/ --external --exclude 'https://twitter.com/' --csv
    """
    from scova.linkcheck import run
    from scova.sources.settings.config_file import find_config

    prints_html = html == Path("-")
    if as_json + as_csv + prints_html > 1:
        raise UsageError("--json, --csv and --html - each take over the output; give one of them")
    if html and not html.parent.is_dir():
        raise UsageError(f"cannot write {html}: there is no folder {html.parent}")
    with _progress() as show:
        report = run.check(
            source, external=external, progress=show, index=index, config=find_config(config), **given(settings)
        )
    if as_json:
        print_json(report.to_json())
    elif as_csv:
        print_csv(["status", "url", "reason", "referrers", "lines"], _rows(report))
    elif prints_html:
        print(safe(report.to_html(), lines=True), end="")
    else:
        _print_text(report)
    if html and not prints_html:
        try:
            html.write_text(report.to_html(), "utf-8", "replace")
        except OSError as error:
            raise UsageError(f"cannot write {html}: {error.strerror}") from error
    raise SystemExit(1 if report.broken else 0)


def _rows(report: Report) -> Iterator[list[str]]:
    for status, findings in report.groups.items():
        for it in findings:
            # Not commas, which a spreadsheet would take for part of one number.
            lines = ("+".join(map(str, it.lines.get(page, ()))) or "?" for page in it.referrers)
            yield [status, it.url, it.reason, " ".join(it.referrers), " ".join(lines)]


def _print_text(report: Report) -> None:
    for finding in report.unchecked:
        print(safe(f"unchecked {finding.url}: {finding.reason}"))
    for status, finding in [*(("moved", it) for it in report.moved), *(("broken", it) for it in report.broken)]:
        print(safe(f"{status} {finding.url}: {finding.reason}"))
        for referrer in finding.referrers[:_SHOWN_REFERRERS]:
            print(safe(f"  from {referrer}{finding.lines_in(referrer)}"))
        if (more := len(finding.referrers) - _SHOWN_REFERRERS) > 0:
            print(f"  and {counted(more, 'more page')}; --json lists them all")
    print(report.summary())


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """One line that is rewritten on a terminal; elsewhere a new one now and then."""
    on_terminal, width, due = sys.stderr.isatty(), 0, time.monotonic() + _LINE_SECONDS

    def show(pages: int, targets: int) -> None:
        nonlocal width, due
        line = f"Checking: {counted(pages, 'page')}, {counted(targets, 'target')}"
        if on_terminal:
            width = len(line)
            print(line, end="\r", file=sys.stderr, flush=True)
        elif time.monotonic() > due:
            due = time.monotonic() + _LINE_SECONDS
            print(line, file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)
