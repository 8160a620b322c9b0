"""`scova complete`: how might a half-typed query go on?"""

from typing import Annotated

import typer

from scova.cli.common import DEFAULT_INDEX, IndexOption, JsonOption, print_json, safe


def complete(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What has been typed so far.")],
    limit: Annotated[int, typer.Option("--limit", min=1, max=100, help="How many completions to print.")] = 8,
    as_json: JsonOption = False,
    index: IndexOption = DEFAULT_INDEX,
) -> None:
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
