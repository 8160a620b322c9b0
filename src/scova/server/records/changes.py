"""Who changed what in the console, and when? Nothing in Scova edits or deletes these records."""

import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from scova.access.asker import Asker
from scova.server.records.database import records
from scova.store.databases import table_names

# Made with the first change, so that the file's format need not know of it.
_TABLE = "CREATE TABLE IF NOT EXISTS changes (time REAL, who TEXT, proof TEXT, form TEXT, details TEXT)"


@dataclass(frozen=True)
class ConsoleChange:
    time: datetime
    who: str
    proof: str  # as an Asker's
    form: str  # the last part of the address that it was sent to
    details: str


def store_change(folder: Path, asker: Asker, form: str, details: str) -> None:
    with records(folder) as db:
        db.execute(_TABLE)
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", (time.time(), asker.name, asker.proof, form, details))


def read_changes(folder: Path, wanted: str = "", limit: int = -1) -> tuple[list[ConsoleChange], int]:
    """The newest first, of those that hold the `wanted` text; and how many of those there are."""
    with records(folder) as db:
        if "changes" not in table_names(db):
            return [], 0
        db.create_function("casefold", 1, str.casefold, deterministic=True)
        chosen = "FROM changes WHERE :text = '' OR instr(casefold(who || ' ' || form || ' ' || details), :text)"
        values = {"text": wanted.casefold(), "limit": limit}
        rows = db.execute(f"SELECT * {chosen} ORDER BY rowid DESC LIMIT :limit", values)
        changes = [ConsoleChange(datetime.fromtimestamp(seconds).astimezone(), *rest) for seconds, *rest in rows]
        return changes, db.execute(f"SELECT count(*) {chosen}", values).fetchone()[0]
