"""How does a call meet an index of another version? It has it upgraded, and starts again."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scova.columns.layout import OutdatedIndexError

Result = TypeVar("Result")


def upgrading(index: Path, call: Callable[[], Result], report: Callable[[str], object] | None = None) -> Result:
    """`report` is given lines of progress, some from another thread. A current index costs nothing."""
    try:
        return call()
    except OutdatedIndexError as error:
        outdated_file = error.args[0]
    from scova.crawl.upgrade import upgrade

    upgrade(index, outdated_file, report or (lambda line: None))
    return call()
