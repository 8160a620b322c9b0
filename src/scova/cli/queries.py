"""What does `scova queries` do?"""

from dataclasses import asdict, astuple
from datetime import date
from typing import Annotated

import typer

from scova.cli.common import DEFAULT_INDEX, CsvOption, IndexOption, JsonOption, counted, print_csv, print_json, safe
from scova.errors import UsageError


def queries(
    index: IndexOption = DEFAULT_INDEX,
    no_hits: Annotated[bool, typer.Option("--no-hits", help="Only queries that found nothing.")] = False,
    days: Annotated[int, typer.Option(min=1, max=3650, metavar="N", help="How far back to look.")] = 30,
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="The most queries to list.")] = 20,
    keep_days: Annotated[
        int | None, typer.Option(metavar="N", help="From now on, keep queries this long; 0 stores none.")
    ] = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """List what visitors searched for most.

    \b
    Examples:
      scova queries --no-hits --days 7
      scova queries --keep-days 30
    """
    from scova.store.manifest import read_manifest
    from scova.web import statistics

    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    folder = index.expanduser()
    read_manifest(folder)
    if keep_days is not None:
        statistics.set_keep_days(folder, keep_days, date.today())
        print(f"Queries are kept for {counted(keep_days, 'day')}.")
        return
    found = statistics.top_queries(folder, days, limit, date.today(), without_hits=no_hits)
    if as_json:
        print_json({"queries": [asdict(row) for row in found]})
    elif as_csv:
        print_csv(("query", "searches", "hits"), map(astuple, found))
    else:
        print(f"{'searches':>8} {'hits':>9}  query")
        for row in found:
            print(f"{row.searches:>8,} {row.hits:>9,}  {safe(row.query)}")
