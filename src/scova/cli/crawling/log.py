"""What does `scova log` print?"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

import click

from scova.api import Index
from scova.cli.common import csv_option, index_option, json_option, print_csv, print_json, safe
from scova.errors import UsageError
from scova.store.status import SourceStatus

_COLUMNS = ("url", "reason", "detail", "referrer", "source", "time")

Row = tuple[str, str, str, str | None, str, str]


@click.command()
@click.argument("text", default="", help="Only URLs that hold this text.")
@index_option
@click.option(
    "--reason", "reasons", multiple=True, metavar="REASON", help="Only this reason, or this HTTP status. Repeatable."
)
@click.option("--source", metavar="SOURCE", help="Only this source.")
@click.option("--referrer", default="", metavar="TEXT", help="Only referrers that hold this.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="At most N lines.")
@click.option("--count", is_flag=True, help="Print only the number of URLs for each reason.")
@json_option
@csv_option
def log(
    text: str,
    index: Path,
    reasons: tuple[str, ...],
    source: str | None,
    referrer: str,
    limit: int | None,
    count: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List the URLs that the last crawl skipped or failed on.

    Each comes with the reason, and a page that links there.

    \b
    Examples:
      scova log --count
      scova log --reason not-found --csv > missing.csv
      scova log /manual/ --source https://docs.example.org/
    """
    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    opened = Index(index)
    sources = _chosen(opened.status().sources, source)
    rows = _rows(opened, sources, _checked(reasons, sources), text, referrer)
    if count:
        _print_counts(Counter(row[1] for row in rows), json=as_json, csv=as_csv)
    elif as_json:
        print_json([dict(zip(_COLUMNS, row, strict=True)) for row in islice(rows, limit)])
    elif as_csv:
        print_csv(_COLUMNS, islice(rows, limit))
    else:
        for url, reason, detail, linked_from, _, _ in islice(rows, limit):
            ending = (f"  ({detail})" if detail else "") + (f"  from {linked_from}" if linked_from else "")
            print(safe(f"{reason:<12} {url}{ending}"))


def _chosen(sources: Iterable[SourceStatus], typed: str | None) -> list[SourceStatus]:
    if typed is None:
        return list(sources)
    from scova.sources.settings.source import Source, location_of

    location = location_of(typed, [Source(source.location, source.kind) for source in sources])
    if not (found := [source for source in sources if source.location.rstrip("/") == location.rstrip("/")]):
        raise UsageError(f"{location} is not a source of this index; `scova status` lists them")
    return found


def _checked(typed: Iterable[str], sources: list[SourceStatus]) -> set[str]:
    from scova.sources.outcomes import Reason

    reasons = {part.strip().lower().replace("_", "-") for text in typed for part in text.split(",")}
    known = {*Reason, *(reason for source in sources for reason in source.skipped)}
    if unknown := sorted(reason for reason in reasons - known if not reason.isdecimal()):
        raise UsageError(f"there is no reason {unknown[0]!r}; the reasons are {', '.join(sorted(known))}")
    return reasons


def _rows(index: Index, sources: list[SourceStatus], reasons: set[str], text: str, referrer: str) -> Iterator[Row]:
    for source in sources:
        for entry in index.log(sources=[source.id]):
            is_wanted = not reasons or entry.reason in reasons or entry.detail.removeprefix("HTTP ") in reasons
            if is_wanted and _holds(entry.url, text) and _holds(entry.referrer or "", referrer):
                moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(entry.time))
                yield entry.url, entry.reason, entry.detail, entry.referrer, source.location, moment


def _holds(url: str, text: str) -> bool:
    return not text or unquote(text).lower() in unquote(url).lower()


def _print_counts(counts: Counter[str], *, json: bool, csv: bool) -> None:
    if json:
        print_json(dict(counts.most_common()))
    elif csv:
        print_csv(("reason", "count"), counts.most_common())
    else:
        for reason, number in counts.most_common():
            print(f"{number:>9,}  {safe(reason)}")
