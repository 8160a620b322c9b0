"""`scova synonyms`: which terms should find each other's pages?"""

from pathlib import Path
from typing import Annotated

import typer

from scova.cli.common import DEFAULT_INDEX, IndexOption, counted, safe
from scova.cli.list_files import read_list
from scova.errors import UsageError

_HELP = """Edit the terms that find each other's pages.

\b
Examples:
  scova synonyms add car automobile
  scova synonyms add --one-way hr 'human resources'
"""

app = typer.Typer(help=_HELP, no_args_is_help=True)


@app.command()
def add(
    terms: Annotated[list[str] | None, typer.Argument(metavar="TERM", show_default=False)] = None,
    one_way: Annotated[bool, typer.Option("--one-way", help="Only the first term finds the others.")] = False,
    file: Annotated[
        Path | None, typer.Option("--file", help="A list with `a, b` or `a => b` on each line; - for standard input.")
    ] = None,
    index: IndexOption = DEFAULT_INDEX,
) -> None:
    """Add a group of terms that mean the same. It counts from the next query on."""
    from scova.store.synonyms import Synonyms, add_synonyms, synonyms_in

    if not terms and file is None:
        raise UsageError("name two or more terms, or a list of them with --file")
    groups = read_list(file, synonyms_in) if file else []
    if terms:
        groups.append(Synonyms(tuple(term.strip().strip(",") for term in terms), one_way))
    print(f"Added {counted(add_synonyms(index, groups), 'group')}")


@app.command()
def remove(terms: Annotated[list[str], typer.Argument(metavar="TERM")], index: IndexOption = DEFAULT_INDEX) -> None:
    """Remove each group that holds all these terms."""
    from scova.store.synonyms import remove_synonyms

    print(f"Removed {counted(remove_synonyms(index, terms), 'group')}")


@app.command("list")
def list_all(index: IndexOption = DEFAULT_INDEX) -> None:
    """Print the groups, in the form that --file reads."""
    from scova.store.synonyms import list_synonyms

    for group in list_synonyms(index):
        print(safe(str(group)))
