"""Is a crawl's work done by this machine's processes, or by a cluster? Only the second loads Dask."""

import threading
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from scova.errors import UsageError, how_to_install
from scova.processes.tasks import run_to_end
from scova.processes.workers import Workers
from scova.sources.settings.source import Source
from scova.store.catalogs.catalog import CATALOG_NAME, Catalog
from scova.store.databases import table_names
from scova.store.manifest import source_folder, source_id
from scova.store.model_choice import CHOICE_NAME

Work = Callable[[Workers], Coroutine[Any, Any, None]]


def runner(
    local: Workers, stop: threading.Event | None, address: str | None, index: Path, sources: Sequence[Source] = ()
) -> Callable[[Work], None]:
    """What runs a piece of work to its end. On a cluster, it first checks that all workers can serve these sources."""
    if not address:
        return lambda work: run_to_end(lambda: work(local), stop)
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise UsageError(f"--cluster needs Dask; {how_to_install('cluster')}") from None
    from scova.cluster.needs import Needs
    from scova.cluster.workers import on_cluster

    browser = any(_is_rendered(index, source) for source in sources)
    needs = Needs.of(sources, browser=browser, model=(index / CHOICE_NAME).exists())
    return lambda work: run_to_end(lambda: on_cluster(address, needs, local, work), stop)


def _is_rendered(index: Path, source: Source) -> bool:
    """By its setting, or by what its last crawl found."""
    folder = source_folder(index, source_id(source.location))
    if source.render != "auto" or not (folder / CATALOG_NAME).exists():
        return source.render == "always"
    with Catalog(folder, write=True) as catalog:
        has_table = "web_renderings" in table_names(catalog.db)
        return has_table and bool(catalog.db.execute("SELECT 1 FROM web_renderings").fetchone())
