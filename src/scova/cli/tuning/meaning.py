"""`scova meaning`: should the larger model help to rank pages?"""

import sys
from pathlib import Path

import click

from scova.api import Index
from scova.cli.common import counted, index_option, json_option, print_json, safe, warn
from scova.cli.progress import progress_display
from scova.store.status import MeaningStatus


@click.group()
def meaning() -> None:
    """Turn on or off a larger model, which finds more pages from a visitor's own words.

    \b
    Examples:
      scova meaning on
      scova meaning on --model multilingual
      scova meaning off
    """


@meaning.command()
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    shell_complete=click.Path(file_okay=False).shell_complete,
    help="english, multilingual, a name at the model hub, or a folder. [default: by the language of the pages]",
)
@click.option("--cluster", metavar="ADDRESS", help="Read the pages on this Dask scheduler's workers.")
@index_option
@click.option("--quiet", "-q", is_flag=True, help="Print only warnings and errors.")
@json_option
def on(model: str | None, cluster: str | None, index: Path, quiet: bool, as_json: bool) -> None:
    """Fetch the model, and wait while it reads every page. Searches and crawls go on meanwhile."""
    opened = Index(index)
    try:
        with progress_display(quiet=quiet) as show:
            status = opened.meaning_on(model, progress=show, cluster=cluster)
    except KeyboardInterrupt:
        print("Stopped. Run `scova meaning on` again to go on from here.", file=sys.stderr)
        raise click.Abort from None
    if as_json:
        print_json(status.to_json())
    elif not quiet:
        print_state(status.meaning)


@meaning.command()
@index_option
def off(index: Path) -> None:
    """Go back to the default ranking, and delete the model and its vectors from the index."""
    Index(index).meaning_off()
    print_state(None)


def print_state(status: MeaningStatus | None) -> None:
    if not status:
        print("Larger model: off")
        return
    waiting = f"; {status.waiting_pages:,} to go, which `scova meaning on` reads" if status.waiting_pages else ""
    print(safe(f"Larger model: {status.model}, {counted(status.pages, 'page')} read{waiting}"))
    warn_of_failure(status)


def warn_of_failure(status: MeaningStatus | None) -> None:
    if status and status.error:
        warn(f"search goes on without the larger model: {status.error}")
