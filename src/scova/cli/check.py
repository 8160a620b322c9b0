"""What does `scova check` take, and how does it show what is broken?"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scova.cli.common import CsvOption, JsonOption, counted, print_csv, print_json, safe
from scova.errors import UsageError

if TYPE_CHECKING:
    from scova.crawl.check.report import Report

_SHOWN_REFERRERS = 5
_LINE_SECONDS = 10

Text = str | None
Texts = list[str] | None


def _option(name: str, metavar: str, explanation: str) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation)


def check(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The URL of a site, or a folder.")],
    external: Annotated[bool, typer.Option("--external", help="Also fetch the links to other hosts.")] = False,
    json: JsonOption = False,
    csv: CsvOption = False,
    html: Annotated[Path | None, _option("--html", "FILE", "Also write a report to this file; - prints it.")] = None,
    base_url: Annotated[Text, _option("--base-url", "URL", "Where the folder is published.")] = None,
    include: Annotated[Texts, _option("--include", "PATTERN", "Read only pages that match. Repeatable.")] = None,
    exclude: Annotated[Texts, _option("--exclude", "PATTERN", "Leave URLs that match unchecked. Repeatable.")] = None,
    hosts: Annotated[Texts, _option("--hosts", "HOST", "Also crawl this host, or *.example.org. Repeatable.")] = None,
    depth: Annotated[Text, _option("--depth", "N", "Read pages at most N links from the start page.")] = None,
    max_pages: Annotated[Text, _option("--max-pages", "N", "Stop crawling after N URLs.")] = None,
    rate: Annotated[Text, _option("--rate", "N", "At most N requests a second to a host.")] = None,
    connections: Annotated[Text, _option("--connections", "N", "At most N connections to a host.")] = None,
    timeout_seconds: Annotated[Text, _option("--timeout", "SECONDS", "How long to wait for an answer.")] = None,
    login: Annotated[Text, _option("--login", "USER:PASSWORD", "An HTTP basic login.")] = None,
    headers: Annotated[Texts, _option("--header", "'NAME: VALUE'", "Send this header. Repeatable.")] = None,
    cookie: Annotated[Text, _option("--cookie", "NAME=VALUE", "Send this cookie.")] = None,
    proxy: Annotated[Text, _option("--proxy", "URL", "An HTTP proxy, or none; by default the environment's.")] = None,
    ca_file: Annotated[Text, _option("--ca-file", "FILE", "Also trust the authorities in this PEM file.")] = None,
    user_agent: Annotated[Text, _option("--user-agent", "TEXT", "How to introduce the crawler.")] = None,
    config: Annotated[Path | None, _option("--config", "FILE", "Settings file; by default ./scova.toml.")] = None,
    index: Annotated[Path | None, _option("--index", "DIR", "Accepted as by every command, and not used.")] = None,
) -> None:
    """Find broken links, images, scripts, styles and fragments. Exits with 1 if there are any.

    \b
    Examples:
      scova check https://docs.example.org/
      scova check ./public --base-url https://example.org/ --html report.html
      scova check https://docs.example.org/ --external --exclude 'https://twitter.com/' --csv
    """
    options = dict(locals())
    from scova.crawl.check import run
    from scova.crawl.config import find_config
    from scova.crawl.settings import SETTINGS

    prints_html = html == Path("-")
    if json + csv + prints_html > 1:
        raise UsageError("--json, --csv and --html - each take over the output; give one of them")
    if html and not html.parent.is_dir():
        raise UsageError(f"cannot write {html}: there is no folder {html.parent}")
    settings = {name: options[name] for name in SETTINGS if name in options}
    with _progress() as show:
        report = run.check(source, external=external, progress=show, config=find_config(config), **settings)
    if json:
        print_json(report.to_json())
    elif csv:
        print_csv(["status", "url", "reason", "referrers"], _rows(report))
    elif prints_html:
        print(safe(report.to_html(), lines=True), end="")
    else:
        _print_text(report)
    if html and not prints_html:
        try:
            html.write_text(report.to_html(), "utf-8", "replace")
        except OSError as error:
            raise UsageError(f"cannot write {html}: {error.strerror}") from error
    raise typer.Exit(1 if report.broken else 0)


def _rows(report: Report) -> Iterator[list[str]]:
    for status, findings in (("broken", report.broken), ("unchecked", report.unchecked)):
        yield from ([status, it.url, it.reason, " ".join(it.referrers)] for it in findings)


def _print_text(report: Report) -> None:
    for finding in report.unchecked:
        print(safe(f"unchecked {finding.url}: {finding.reason}"))
    for finding in report.broken:
        print(safe(f"broken {finding.url}: {finding.reason}"))
        for referrer in finding.referrers[:_SHOWN_REFERRERS]:
            print(safe(f"  from {referrer}"))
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
