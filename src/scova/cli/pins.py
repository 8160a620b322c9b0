"""`scova pins`: which pages should come first for a query?"""

from typing import Annotated

import typer

from scova.cli.common import DEFAULT_INDEX, IndexOption, counted, safe, warn

_HELP = """Edit the pages that come first for a query.

\b
Examples:
  scova pins add 'term dates' https://www.example.edu/calendar.html
  scova pins remove 'term dates'
"""

app = typer.Typer(help=_HELP, no_args_is_help=True)


@app.command()
def add(query: str, url: str, index: IndexOption = DEFAULT_INDEX) -> None:
    """Show a page first for a query, after any pinned before it. It counts from the next query on."""
    from scova.indexes.snapshot import open_snapshot
    from scova.search.page_table import PageTable
    from scova.store.pins import add_pin

    indexed = PageTable(open_snapshot(index)).by_url
    pin = add_pin(index, query, url)
    print(safe(f"Pinned {pin.url} for {pin.query}"))
    if pin.url not in indexed:
        warn("the index has no page with that URL, so the pin will not show until it does")


@app.command()
def remove(query: str, url: Annotated[str | None, typer.Argument()] = None, index: IndexOption = DEFAULT_INDEX) -> None:
    """Remove one of a query's pins, or all of them."""
    from scova.store.pins import remove_pins

    print(f"Removed {counted(remove_pins(index, query, url), 'pin')}")


@app.command("list")
def list_all(index: IndexOption = DEFAULT_INDEX) -> None:
    """Print each query and its page, with a tab between."""
    from scova.store.pins import list_pins

    for pin in list_pins(index):
        print(safe(pin.query), safe(pin.url), sep="\t")
