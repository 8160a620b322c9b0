"""`scova complete`: how might a half-typed query go on?"""

from pathlib import Path

import click

from scova.cli.common import index_option, json_option, print_json, safe


@click.command()
@click.argument("text", help="What has been typed so far.")
@click.option("--limit", type=click.IntRange(1, 100), default=8, metavar="N", help="How many completions to print.")
@json_option
@index_option
def complete(text: str, limit: int, as_json: bool, index: Path) -> None:
    """Complete the last word of a query from the index's own words.

    \b
    Example:
      scova complete 'green te'
    """
    from scova.api import Index

    with Index(index) as opened:
        completions = opened.complete(text, limit=limit)
    if as_json:
        print_json({"completions": completions})
    else:
        for completion in completions:
            print(safe(completion))
