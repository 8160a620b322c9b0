"""Which rules guard each file and folder of a source that follows their own permissions?

A row has a URL and its *condition*: the rules, a line each, that must all let a person in. See `privacy/access_rules`.
"""

import secrets
from collections.abc import Iterable, Iterator

from scova.store.catalogs.catalog import Catalog

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS conditions (id INTEGER PRIMARY KEY, rules TEXT NOT NULL UNIQUE)",
    "CREATE TABLE IF NOT EXISTS permissions (url TEXT PRIMARY KEY, condition INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TEMP TABLE IF NOT EXISTS permissions_read (url TEXT PRIMARY KEY) WITHOUT ROWID",
)
_CHANGE = "INSERT INTO permissions VALUES (?1, ?2) ON CONFLICT (url) DO UPDATE SET condition = ?2 WHERE condition != ?2"
_REVISION = "permissions"


class PermissionsWriter:
    """Each row is replaced as it is read, so a crawl that is stopped leaves nothing older than it was."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._db = catalog, catalog.db
        for statement in _SCHEMA:
            self._db.execute(statement)
        self._ids: dict[str, int] = dict(self._db.execute("SELECT rules, id FROM conditions"))

    def add(self, files: Iterable[tuple[str, frozenset[str]]]) -> None:
        rows = [(url, self._id("\n".join(sorted(rules)))) for url, rules in files]
        self._db.executemany("INSERT OR IGNORE INTO permissions_read VALUES (?)", [row[:1] for row in rows])
        self._note(self._db.executemany(_CHANGE, rows).rowcount)

    def finish(self) -> None:
        """Whatever was not added is now shown to nobody."""
        self._note(
            self._db.execute("DELETE FROM permissions WHERE url NOT IN (SELECT url FROM permissions_read)").rowcount
        )
        self._db.execute("DELETE FROM conditions WHERE id NOT IN (SELECT condition FROM permissions)")
        self._db.execute("DELETE FROM permissions_read")

    def _id(self, rules: str) -> int:
        if rules not in self._ids:
            self._ids[rules] = self._db.execute("INSERT INTO conditions (rules) VALUES (?)", (rules,)).lastrowid or 0
        return self._ids[rules]

    def _note(self, changed_rows: int) -> None:
        if changed_rows > 0:
            self._catalog.set(_REVISION, secrets.token_hex(8))


def permissions_revision(catalog: Catalog) -> str | None:
    """It changes with any row. None if there are none."""
    revision: str | None = catalog.get(_REVISION)
    return revision


def stored_permissions(catalog: Catalog) -> Iterator[tuple[str, frozenset[str]]]:
    conditions = {
        key: frozenset(rules.split("\n")) for key, rules in catalog.db.execute("SELECT id, rules FROM conditions")
    }
    return ((url, conditions[key]) for url, key in catalog.db.execute("SELECT url, condition FROM permissions"))


def forget_permissions(catalog: Catalog) -> None:
    """For a source that no longer follows them. They must not be taken for current if it does so again."""
    if permissions_revision(catalog):
        catalog.db.execute("DROP TABLE permissions")
        catalog.db.execute("DROP TABLE conditions")
        catalog.set(_REVISION, None)
