"""`scova pins`: what should come first for a query?"""

from pathlib import Path

import click

from scova.cli.common import counted, index_option, safe, warn


@click.group()
def pins() -> None:
    """Edit what comes first for a query.

    \b
    Examples:
      scova pins add 'term dates' https://www.example.edu/calendar.html
      scova pins add webmail https://mail.example.com/ --title 'Staff mail'
      scova pins remove 'term dates'
    """


@pins.command()
@click.argument("query")
@click.argument("url")
@click.option("--title", default="", metavar="TEXT", help="What to show for a URL that is not in the index.")
@click.option("--description", default="", metavar="TEXT", help="A sentence to show under that title.")
@index_option
def add(query: str, url: str, title: str, description: str, index: Path) -> None:
    """Show a page, a file or an outside URL first for a query, after any pinned before it."""
    from dataclasses import astuple

    from scova.index.snapshot import open_snapshot
    from scova.search.retrievers.pin_targets import can_show, pin_for
    from scova.store.lists.pins import add_pin

    snapshot = open_snapshot(index)
    pin = add_pin(index, *astuple(pin_for(snapshot, query, url, title, description)))
    print(safe(f"Pinned {pin.url} for {pin.query}"))
    if title.strip() and not pin.title:
        warn("the index has that URL, so the pin shows its own title")
    if not (pin.title or can_show(snapshot, pin)):
        warn("the index has no page with that URL, so the pin will not show until it does, or has a --title")
    elif not can_show(snapshot.public(), pin):
        warn("visitors will not see the pin, since that URL is private, excluded, withheld or gone")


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
    """Print each query, its URL, and any title and description, with tabs between."""
    from scova.store.lists.pins import list_pins

    for pin in list_pins(index):
        print(*map(safe, filter(None, (pin.query, pin.url, pin.title, pin.description))), sep="\t")
