"""What do `scova status`, `remove`, `reindex` and `backup` print?"""

import contextlib
import shlex
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from scova.api import Index
from scova.cli.common import (
    PATH,
    counted,
    index_option,
    json_option,
    plain_index_option,
    print_json,
    safe,
    show_progress,
    upgrade_index,
    warn,
)
from scova.cli.progress import progress_display
from scova.cli.tuning.meaning import print_state, warn_of_failure
from scova.crawl.outdated import upgrading
from scova.errors import StorageError
from scova.sources.kinds import KINDS
from scova.store.catalogs.catalog import DiskFullError, storage_errors
from scova.store.manifest import read_manifest
from scova.store.status import SourceStatus


@click.command()
@index_option
@json_option
@click.option("--verify", is_flag=True, help="Read every stored byte, to find damage.")
def status(index: Path, as_json: bool, verify: bool) -> None:
    """Show each source, its counts, and how its last crawl went.

    \b
    Examples:
      scova status
      scova status --verify --index /srv/search
    """
    from scova.index.damage import find_damage
    from scova.sources.settings.removing import kept_closed

    opened = Index(index)
    found = opened.status()
    if as_json:
        print_json(found.to_json())
    else:
        for source in found.sources:
            print("\n  ".join(map(safe, _lines(source))))
        for location in kept_closed(opened.folder):
            print(safe(f"{location}\n  removed. {_how_to_reopen(location)}", lines=True))
        totals = f"{counted(found.pages, 'page')}, {counted(found.entries, 'file or folder', 'files and folders')}"
        print(f"{counted(len(found.sources), 'source')}: {totals}")
        if found.meaning:
            print_state(found.meaning)
    if damage := upgrading(opened.folder, lambda: find_damage(opened.folder, thorough=verify), show_progress):
        raise StorageError("\n".join(damage))


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="SOURCE_OR_URL...", help="A source, or a page or file.")
@click.option("--reopen", is_flag=True, help="Let visitors find what this source closed in other sources.")
@plain_index_option()
def remove(targets: tuple[str, ...], reopen: bool, index: Path) -> None:
    """Drop a source, or one page or file. A page comes back if a crawl finds it again; --exclude keeps it out.

    \b
    Examples:
      scova remove https://old.example.org/
      scova remove https://docs.example.org/drafts/plan.html
    """
    from scova.sources.settings.removing import kept_closed

    with contextlib.suppress(DiskFullError):  # Removing a source makes the room that an upgrade needs.
        upgrade_index(index)
    for target in targets:
        opened = Index(index)
        removed = opened.remove(target, reopen=reopen)
        print(f"Removed {safe(removed)}", file=sys.stderr)
        if removed in kept_closed(opened.folder):
            print(safe(_how_to_reopen(removed)), file=sys.stderr)


def _how_to_reopen(location: str) -> str:
    command = shlex.join(["scova", "remove", "--reopen", location])
    return f"What it closed in other sources stays closed to visitors; to open that, run: {command}"


@click.command()
@index_option
def reindex(index: Path) -> None:
    """Rebuild the index from its stored pages, without the network.

    \b
    Example:
      scova reindex --index /srv/search
    """
    from scova.index.damage import page_damage

    opened = Index(index)
    with progress_display() as show:
        opened.reindex(progress=show)
    with storage_errors(opened.folder):
        for entry in read_manifest(opened.folder).sources:
            for message in page_damage(opened.folder, entry):
                warn(f"left out: {message}")
    rebuilt = opened.status()
    warn_of_failure(rebuilt.meaning)
    print(f"Reindexed {counted(rebuilt.pages, 'page')} of {counted(len(rebuilt.sources), 'source')}", file=sys.stderr)


@click.command()
@click.argument("folder", type=PATH, help="A new or empty folder.")
@plain_index_option()
def backup(folder: Path, index: Path) -> None:
    """Copy the index while crawls and searches go on. The copy is an ordinary index.

    \b
    Example:
      scova backup /srv/backups/search-monday --index /srv/search
    """
    size_bytes = Index(index).backup(folder)
    print(safe(f"Copied the index to {folder} ({size_bytes / 1e6:,.1f} MB)"), file=sys.stderr)


def _lines(source: SourceStatus) -> Iterator[str]:
    yield f"{source.location} ({source.kind}{', private' if source.private else ''})"
    if KINDS[source.kind].reads(source.settings.get("contents")):
        yield f"{counted(source.pages, 'page')}, {counted(source.words, 'word')}, {counted(source.links, 'link')}"
    if source.entries:
        yield counted(source.entries, "file or folder", "files and folders")
    for name, value in source.files.items():
        if value and name != "entries":
            yield f"{name.replace('_', ' ')}: {value}"
    if source.skipped:
        yield "skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in source.skipped.items())
    for name, value in source.settings.items():
        yield f"{name}: {', '.join(value) if isinstance(value, list) else value}"
    if source.crawled:
        yield f"last crawled: {_when(source.crawled)}"
    elif not source.error:
        yield "its first crawl has not ended; if none is running, `scova crawl` resumes it"
    if source.error:
        yield f"failing since {_when(source.failing_since)}: {source.error}"
    yield from (f"warning: {note}" for note in source.notes)


def _when(seconds: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(seconds))
