"""What does `scova queries` do?"""

from dataclasses import asdict
from datetime import date
from pathlib import Path

import click

from scova.cli.common import counted, csv_option, index_option, json_option, print_csv, print_json, safe
from scova.errors import UsageError


@click.command()
@index_option
@click.option("--no-hits", is_flag=True, help="Only queries that found nothing.")
@click.option("--inexact", is_flag=True, help="Only queries that were corrected, or found only close matches.")
@click.option("--no-clicks", is_flag=True, help="Only queries whose hits are seldom or never followed.")
@click.option("--low-clicks", is_flag=True, help="Only queries whose clicks go mostly below the third hit.")
@click.option("--days", type=click.IntRange(1, 3650), default=30, metavar="N", help="How far back to look.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, metavar="N", help="The most queries to list.")
@click.option("--keep-days", type=int, metavar="N", help="From now on, keep queries this long; 0 stores none.")
@json_option
@csv_option
def queries(
    index: Path, days: int, limit: int, keep_days: int | None, as_json: bool, as_csv: bool, **lists: bool
) -> None:
    """List what visitors searched for most.

    \b
    Examples:
      scova queries --no-hits --days 7
      scova queries --keep-days 30
    """
    from scova.server.records import statistics
    from scova.server.records.query_lists import LISTS, counted_queries
    from scova.store.manifest import read_manifest

    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    folder = index.expanduser()
    read_manifest(folder)
    if keep_days is not None:
        statistics.set_keep_days(folder, keep_days, date.today())
        print(f"Queries are kept for {counted(keep_days, 'day')}.")
        return
    tests = [LISTS[name] for name, is_wanted in lists.items() if is_wanted]
    every = counted_queries(folder, days, date.today(), with_private=True)
    found = [row for row in every if not tests or any(test(row) for test in tests)][:limit]
    if as_json:
        print_json({"queries": [asdict(row) for row in found]})
    elif as_csv:
        print_csv(("query", "searches", "hits"), ((row.query, row.searches, row.hits) for row in found))
    else:
        print(f"{'searches':>8} {'hits':>9}  query")
        for row in found:
            remarks = f" (corrected to: {safe(row.corrected)})" if row.corrected else ""
            remarks += " (close matches only)" if row.relaxed and row.hits else ""
            print(f"{row.searches:>8,} {row.hits:>9,}  {safe(row.query)}{remarks}")
