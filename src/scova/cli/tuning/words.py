"""`scova words`: which words should Chinese queries be split into?"""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from scova.cli.common import PATH, counted, index_option, safe
from scova.cli.tuning.list_files import read_list
from scova.errors import UsageError

_words_argument = click.argument("typed", nargs=-1, metavar="[WORD]...")
_file_option = click.option(
    "--file", type=PATH, help="A list with a word a line, or jieba's columns; - for standard input."
)


@click.group()
def words() -> None:
    """Edit the dictionary that splits Chinese queries into words.

    \b
    Examples:
      scova words add 印度尼西亚 社会 事务
      scova words add --file words.txt
      scova words split 印度尼西亚社会事务部
    """


@words.command()
@_words_argument
@_file_option
@index_option
def add(typed: tuple[str, ...], file: Path | None, index: Path) -> None:
    """Add words. They count from the next query on."""
    from scova.store.lists.words import add_words

    given = _given(typed, file)
    added = add_words(index, given)
    known = len(set(given)) - added
    print(f"Added {counted(added, 'word')}" + (f"; {known:,} already there" if known else ""))


@words.command()
@_words_argument
@_file_option
@index_option
def remove(typed: tuple[str, ...], file: Path | None, index: Path) -> None:
    """Remove words that were added."""
    from scova.store.lists.words import remove_words

    print(f"Removed {counted(remove_words(index, _given(typed, file)), 'word')}")


@words.command("list")
@index_option
def list_all(index: Path) -> None:
    """Print the added words, one a line."""
    from scova.store.lists.words import list_words

    if words := list_words(index):
        print(safe("\n".join(words), lines=True))


@words.command()
@click.argument("text", nargs=-1, required=True, help="What to split; - for standard input.")
@index_option
def split(text: tuple[str, ...], index: Path) -> None:
    """Print the words of a text, with spaces between."""
    from scova.store.lists.words import UserWords

    words = UserWords(index)
    lines: Iterable[str] = sys.stdin if text == ("-",) else " ".join(text).split("\n")
    for line in lines:
        print(safe(" ".join(words.split(line))))


def _given(words: tuple[str, ...], file: Path | None) -> list[str]:
    from scova.store.lists.words import words_in

    if not words and file is None:
        raise UsageError("name some words, or a list of them with --file")
    return [word for typed in words for word in typed.split() or [typed]] + (
        read_list(file, words_in, "cn") if file else []
    )
