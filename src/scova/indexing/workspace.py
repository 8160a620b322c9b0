"""What does the index writer work with for one source?"""

from scova.indexing.reading import SPOOL_NAME, Selectors
from scova.processes.workers import Workers
from scova.store.catalogs.catalog import Catalog


class Workspace:
    """`folder` is the source's own, inside `index_folder`. Parsed batches wait in `spool`."""

    def __init__(self, catalog: Catalog, workers: Workers, selectors: Selectors) -> None:
        self.catalog, self.workers, self.selectors = catalog, workers, selectors
        self.folder = catalog.path.parent
        self.index_folder = self.folder.parent.parent
        self.spool = self.folder / SPOOL_NAME
