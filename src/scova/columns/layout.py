"""Which layout do the derived files have? An index with any other is rebuilt from its catalogs when it is next met."""

from scova.errors import StorageError

# Add one whenever a derived column, its meaning, or a segment's entry in the manifest changes.
LAYOUT = 13


class OutdatedIndexError(StorageError):
    """The manifest or a derived file is sound, but of another layout. `crawl.outdated` turns this into an upgrade."""

    def __str__(self) -> str:
        return f"{self.args[0]} was written by another version of Scova; run `scova status` to upgrade the index"
