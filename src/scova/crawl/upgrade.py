"""How is an index of an earlier format or another layout brought up to date, with no network?

The manifest first marks each source as outdated, and lets go of its derived files: no reader is kept for those, and
their space is then free for the new ones. Each source is then rebuilt and published alone, so an upgrade that is cut
short goes on from there.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from scova.columns.layout import LAYOUT
from scova.crawl.meaning import follow
from scova.errors import IndexBusyError, StorageError
from scova.index.damage import catalog_damage
from scova.sources.kinds import with_traits
from scova.store.access import file_lock
from scova.store.catalogs.catalog import CATALOG_NAME, Catalog, DiskFullError, storage_errors
from scova.store.databases import check_sqlite
from scova.store.manifest import DERIVED_SUFFIX, SourceEntry, as_outdated, is_outdated, read_manifest, source_folder
from scova.store.writer import Writer, exclusive

Report = Callable[[str], object]

_LOCK_NAME = "upgrade.lock"
_REPORT_SECONDS = 5


def upgrade(index: Path, outdated_file: Path, report: Report) -> None:
    """Returns once the index is current, whoever made it so. `outdated_file` is what showed that it was not."""
    check_sqlite()
    _check_writable(index)
    try:
        with storage_errors(index), _turn(index, report):
            if is_outdated(index) or _is_published(index, outdated_file):
                with exclusive(index, "upgrade"):
                    _upgrade(index, _is_published(index, outdated_file), report)
    except IndexBusyError as error:
        raise IndexBusyError(
            f"the index must be upgraded before this version of Scova can use it, but {error}"
        ) from None
    except DiskFullError as error:
        raise DiskFullError(
            f"the disk that holds {index} is too full to upgrade the index, and nothing is lost; free some space, or "
            "drop a source with `scova remove SOURCE`, and the next command goes on with the upgrade"
        ) from error
    if (meaning := follow(index, briefly=True)) and meaning.waiting_pages:
        report("The larger model has pages left to read; the next crawl, or `scova meaning on`, goes on with them.")


def _check_writable(index: Path) -> None:
    """Before anything is changed, so that the version that wrote the index can still use it."""
    folders = [source_folder(index, entry.id) for entry in read_manifest(index, outdated=True).sources]
    for path in [index, *folders, *(folder / CATALOG_NAME for folder in folders)]:
        if os.path.exists(path) and not os.access(path, os.R_OK | os.W_OK):
            raise StorageError(
                f"the index in {index} must be upgraded before this version of Scova can use it, but {path} cannot be "
                "written; run `scova status` once as the index's owner, or copy the index to a disk that can be written"
            )


@contextlib.contextmanager
def _turn(index: Path, report: Report) -> Iterator[None]:
    """Not the writer's lock: a command that only waited must not turn away the crawl that did the upgrade."""
    from filelock import Timeout

    lock = file_lock(index / _LOCK_NAME, index)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report(f"Waiting for another command to upgrade the index in {index}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _is_published(index: Path, derived_file: Path) -> bool:
    return any(derived_file.name in entry.files for entry in read_manifest(index, outdated=True).sources)


def _upgrade(index: Path, everything: bool, report: Report) -> None:
    from scova.crawl.upkeep import update_sources

    writer = Writer(index, read_manifest(index, outdated=True))
    due = [with_traits(as_outdated(it)) for it in writer.entries.values() if everything or it.layout != LAYOUT]
    report(f"Upgrading the index in {index} from its stored pages. This is done once, with no network.")
    writer.publish(due)
    for number, entry in enumerate(due, 1):
        label, current = f"Upgrading {entry.location} ({number} of {len(due)})", replace(entry, layout=LAYOUT)
        try:
            with storage_errors(index), _reporting(label, source_folder(index, entry.id), report):
                update_sources(writer, [_with_landing(index, current)], rebuild=True)
        except StorageError as error:
            writer.discard_unpublished(entry.id)
            # A damaged source must not keep the others shut.
            if isinstance(error, DiskFullError) or not (damage := catalog_damage(index, entry, thorough=True)):
                raise
            report(f"warning: {damage}")
            writer.publish([_failing(current, damage)])
    report("The index is upgraded.")


def _with_landing(index: Path, entry: SourceEntry) -> SourceEntry:
    """Format 1 kept it only in the catalog."""
    with Catalog(source_folder(index, entry.id)) as catalog:
        return replace(entry, landing=entry.landing or catalog.get("web", {}).get("landing") or None)


def _failing(entry: SourceEntry, error: str) -> SourceEntry:
    return replace(entry, status=entry.status | {"error": error, "files": {}})


@contextlib.contextmanager
def _reporting(label: str, folder: Path, report: Report) -> Iterator[None]:
    done = threading.Event()

    def tell_now_and_then() -> None:
        while not done.wait(_REPORT_SECONDS):
            with contextlib.suppress(FileNotFoundError):
                written = sum(path.stat().st_size for path in folder.glob(f"*{DERIVED_SUFFIX}"))
                report(f"{label}: {f'{written / 1e6:,.0f} MB written' if written else 'reading its stored pages'}")

    report(label)
    threading.Thread(target=tell_now_and_then, daemon=True).start()
    try:
        yield
    finally:
        done.set()
