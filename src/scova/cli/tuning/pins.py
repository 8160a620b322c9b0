"""`scova pins`: which pages should come first for a query?"""

from pathlib import Path

import click

from scova.cli.common import counted, index_option, safe, warn


@click.group()
def pins() -> None:
    """Edit the pages that come first for a query.

    \b
    Examples:
      scova pins add 'term dates' https://www.example.edu/calendar.html
      scova pins remove 'term dates'
    """


@pins.command()
@click.argument("query")
@click.argument("url")
@index_option
def add(query: str, url: str, index: Path) -> None:
    """Show a page first for a query, after any pinned before it. It counts from the next query on."""
    from scova.index.snapshot import open_snapshot
    from scova.search.page_table import PageTable
    from scova.store.lists.pins import add_pin

    indexed = PageTable(open_snapshot(index)).by_url
    pin = add_pin(index, query, url)
    print(safe(f"Pinned {pin.url} for {pin.query}"))
    if pin.url not in indexed:
        warn("the index has no page with that URL, so the pin will not show until it does")


@pins.command()
@click.argument("query")
@click.argument("url", required=False)
@index_option
def remove(query: str, url: str | None, index: Path) -> None:
    """Remove one of a query's pins, or all of them."""
    from scova.store.lists.pins import remove_pins

    print(f"Removed {counted(remove_pins(index, query, url), 'pin')}")


@pins.command("list")
@index_option
def list_all(index: Path) -> None:
    """Print each query and its page, with a tab between."""
    from scova.store.lists.pins import list_pins

    for pin in list_pins(index):
        print(safe(pin.query), safe(pin.url), sep="\t")
