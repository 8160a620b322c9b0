"""`scova synonyms`: which terms should find each other's pages?"""

from pathlib import Path

import click

from scova.cli.common import PATH, counted, index_option, safe
from scova.cli.tuning.list_files import read_list
from scova.errors import UsageError


@click.group()
def synonyms() -> None:
    """Edit the terms that find each other's pages.

    \b
    Examples:
      scova synonyms add car automobile
      scova synonyms add --one-way hr 'human resources'
    """


@synonyms.command()
@click.argument("terms", nargs=-1, metavar="[TERM]...")
@click.option("--one-way", is_flag=True, help="Only the first term finds the others.")
@click.option("--file", type=PATH, help="A list with `a, b` or `a => b` on each line; - for standard input.")
@index_option
def add(terms: tuple[str, ...], one_way: bool, file: Path | None, index: Path) -> None:
    """Add a group of terms that mean the same. It counts from the next query on."""
    from scova.store.lists.synonyms import Synonyms, add_synonyms, synonyms_in

    if not terms and file is None:
        raise UsageError("name two or more terms, or a list of them with --file")
    groups = read_list(file, synonyms_in) if file else []
    if terms:
        groups.append(Synonyms(tuple(term.strip().strip(",") for term in terms), one_way))
    print(f"Added {counted(add_synonyms(index, groups), 'group')}")


@synonyms.command()
@click.argument("terms", nargs=-1, required=True, metavar="TERM...")
@index_option
def remove(terms: tuple[str, ...], index: Path) -> None:
    """Remove each group that holds all these terms."""
    from scova.store.lists.synonyms import remove_synonyms

    print(f"Removed {counted(remove_synonyms(index, terms), 'group')}")


@synonyms.command("list")
@index_option
def list_all(index: Path) -> None:
    """Print the groups, in the form that --file reads."""
    from scova.store.lists.synonyms import list_synonyms

    for group in list_synonyms(index):
        print(safe(str(group)))
