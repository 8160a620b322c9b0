"""`scova select`: which elements match a CSS selector?"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click
import orjson

from scova.cli.common import csv_option, index_option, json_option, print_csv, safe, safe_json
from scova.errors import UsageError

if TYPE_CHECKING:
    from scova.search.retrievers.structure.select import Match

_LINE_TEXT_CHARACTERS = 200
_BATCH_LINES = 100


@click.command()
@click.argument("selector", help="A CSS selector, in quotes.")
@click.option("--count", is_flag=True, help="Print only the number of matches.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Print at most N matches.")
@json_option
@csv_option
@index_option
def select(selector: str, count: bool, limit: int | None, as_json: bool, as_csv: bool, index: Path) -> None:
    """Find the elements that match a CSS selector, over all pages.

    \b
    Examples:
      scova select 'img:not([alt])'
      scova select --count 'div.warning table'
      scova select --csv 'h2:contains("green tea")'
    """
    from scova.index.snapshot import open_snapshot
    from scova.search.retrievers.structure.select import first_matches, stream

    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    snapshot = open_snapshot(index)
    if count:
        print(stream(snapshot, selector, 0)[0])
    elif as_json:
        _print_as_json(*stream(snapshot, selector, limit))
    elif as_csv:
        print_csv(
            ["url", "element", "tag", "attributes", "text"], map(_row, first_matches(snapshot, selector, limit, None))
        )
    else:
        matches = first_matches(snapshot, selector, limit, _LINE_TEXT_CHARACTERS + 1)
        for lines in _batches(map(_line, matches)):
            print("\n".join(lines))


def _print_as_json(total: int, matches: Iterator["Match"]) -> None:
    """One object, but a match to a line, so that millions need not be held at once."""
    print(f'{{"total":{total},"matches":[')
    for number, lines in enumerate(_batches(_json(match.to_json()) for match in matches)):
        print("," if number else " ", safe_json("\n,".join(lines)), sep="")
    print("]}")


def _batches(lines: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(islice(lines, _BATCH_LINES)):
        yield batch


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _row(match: "Match") -> list[object]:
    return [match.url, match.element, match.tag, _json(match.attributes), match.text]


def _line(match: "Match") -> str:
    pairs = "".join([f" {name}={_json(value)}" for name, value in match.attributes.items()])
    text = match.text if len(match.text) <= _LINE_TEXT_CHARACTERS else match.text[:_LINE_TEXT_CHARACTERS] + "..."
    return f"{safe(match.url)}\t{match.element}\t{safe(f'<{match.tag}{pairs}>')}\t{safe(text)}"
