"""What do all commands share: the index option, and output in which crawled text stays text?"""

import csv
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import click

from scova.crawl.outdated import upgrading
from scova.errors import StorageError
from scova.store.manifest import is_outdated, read_manifest
from scova.text.inert import spreadsheet_cell

PATH = click.Path(path_type=Path, readable=False)  # Whoever opens it gives the better message.
# For an argument that may be a path or a URL.
location_argument = partial(click.argument, shell_complete=PATH.shell_complete)


def upgrade_index(index: Path) -> None:
    """Upgrade an index of another version, with progress. Whatever else is wrong with it is the command's to say."""
    folder = index.expanduser().absolute()
    try:
        if not is_outdated(folder):
            return
    except StorageError:
        return
    upgrading(folder, lambda: read_manifest(folder), show_progress)


def show_progress(line: str) -> None:
    print(safe(line), file=sys.stderr, flush=True)


def _upgraded(context: click.Context, _: click.Parameter, index: Path) -> Path:
    if not context.resilient_parsing:  # As when a shell asks for completions.
        upgrade_index(index)
    return index


# For a command that can work on an index that is not upgraded.
plain_index_option = partial(
    click.option,
    "--index",
    type=PATH,
    default="scova-index",
    envvar="SCOVA_INDEX",
    metavar="DIR",
    show_default=False,
    help="The folder that holds the index. [default: $SCOVA_INDEX, else scova-index]",
)
index_option = plain_index_option(callback=_upgraded)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")

# Control characters, and those that reorder what is shown around them.
_UNSAFE = "\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_LINE = re.compile(f"[\0-\x1f{_UNSAFE}]")
_UNSAFE_IN_TEXT = re.compile(f"[\0-\x08\x0b-\x1f{_UNSAFE}]")
_UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE}]")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options as settings: a repeatable one is a list, or None if it was not given."""
    return {name: (list(value) or None) if isinstance(value, tuple) else value for name, value in options.items()}


def safe(text: str, *, lines: bool = False) -> str:
    """Text that cannot steer a terminal, of the same length. With `lines`, line feeds and tabs stay."""
    if text.isprintable():
        return text
    pattern = _UNSAFE_IN_TEXT if lines else _UNSAFE_IN_LINE
    return pattern.sub(lambda match: " " if match[0] in "\t\n\r" else "\ufffd", text)


def use_colour(stream: TextIO | None = None) -> bool:
    return (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def safe_json(text: str) -> str:
    """JSON text that cannot steer a terminal."""
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_json(value: object) -> None:
    """One line, flushed."""
    print(safe_json(json.dumps(value, ensure_ascii=False)), flush=True)


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(
        [spreadsheet_cell(safe(it, lines=True)) if isinstance(it, str) else it for it in row] for row in rows
    )


def warn(message: str) -> None:
    print(f"warning: {safe(message)}", file=sys.stderr)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
