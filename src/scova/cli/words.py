"""`scova words`: which words should Chinese queries be split into?"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from scova.cli.common import DEFAULT_INDEX, IndexOption, counted, safe
from scova.cli.list_files import read_list
from scova.errors import UsageError

_HELP = """Edit the dictionary that splits Chinese queries into words.

\b
Examples:
  scova words add 印度尼西亚 社会 事务
  scova words add --file words.txt
  scova words split 印度尼西亚社会事务部
"""

app = typer.Typer(help=_HELP, no_args_is_help=True)

Words = Annotated[list[str] | None, typer.Argument(metavar="WORD", show_default=False)]
FileOption = Annotated[
    Path | None, typer.Option("--file", help="A list with a word a line, or jieba's columns; - for standard input.")
]


@app.command()
def add(words: Words = None, file: FileOption = None, index: IndexOption = DEFAULT_INDEX) -> None:
    """Add words. They count from the next query on."""
    from scova.store.words import add_words

    given = _given(words, file)
    added = add_words(index, given)
    known = len(set(given)) - added
    print(f"Added {counted(added, 'word')}" + (f"; {known:,} already there" if known else ""))


@app.command()
def remove(words: Words = None, file: FileOption = None, index: IndexOption = DEFAULT_INDEX) -> None:
    """Remove words that were added."""
    from scova.store.words import remove_words

    print(f"Removed {counted(remove_words(index, _given(words, file)), 'word')}")


@app.command("list")
def list_all(index: IndexOption = DEFAULT_INDEX) -> None:
    """Print the added words, one a line."""
    from scova.store.words import list_words

    if words := list_words(index):
        print(safe("\n".join(words), lines=True))


@app.command()
def split(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to split; - for standard input.")],
    index: IndexOption = DEFAULT_INDEX,
) -> None:
    """Print the words of a text, with spaces between."""
    from scova.store.words import UserWords

    words = UserWords(index)
    lines: Iterable[str] = sys.stdin if text == ["-"] else " ".join(text).split("\n")
    for line in lines:
        print(safe(" ".join(words.split(line))))


def _given(words: list[str] | None, file: Path | None) -> list[str]:
    from scova.store.words import words_in

    if not words and file is None:
        raise UsageError("name some words, or a list of them with --file")
    return [word for typed in words or [] for word in typed.split() or [typed]] + (
        read_list(file, words_in, "cn") if file else []
    )
