"""What do visitors search for, and which queries are not answered well?"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from scova.errors import StorageError
from scova.server.records.database import records
from scova.server.records.statistics import day_before, forget_old_queries, keep_days
from scova.server.records.tally import stored_query

# A stray or forged click must not clear a query that many people gave up on.
_SEARCHES_FOR_A_CLICK = 10
_SHOWN = "day > :before AND private <= :with_private"


@dataclass(slots=True)
class QueryCount:
    """`query` is what was typed, even if it was corrected. The three fields after `searches` are the latest's."""

    query: str
    searches: int
    hits: int
    relaxed: bool
    corrected: str | None
    clicks: int = 0
    low_clicks: int = 0  # those below the first few hits

    @property
    def is_seldom_clicked(self) -> bool:
        return self.clicks * _SEARCHES_FOR_A_CLICK < self.searches


LISTS: dict[str, Callable[[QueryCount], bool]] = {
    "no_hits": lambda it: not it.hits,
    "inexact": lambda it: it.hits > 0 and (it.relaxed or it.corrected is not None),
    "no_clicks": lambda it: it.hits > 0 and it.is_seldom_clicked,
    "low_clicks": lambda it: not it.is_seldom_clicked and 2 * it.low_clicks > it.clicks,
}


def counted_queries(folder: Path, days: int, today: date, *, with_private: bool) -> list[QueryCount]:
    """Those of the last `days` days, commonest first. `with_private` is for a reader who may search everything."""
    with suppress(StorageError):  # They can be listed from a full disk too.
        forget_old_queries(folder, today)
    shown = _shown(folder, days, today, with_private)
    with records(folder) as db:
        rows = db.execute(f"SELECT query, sum(clicks), sum(low_clicks) FROM clicks WHERE {_SHOWN} GROUP BY 1", shown)
        clicks = {query: (count, low_count) for query, count, low_count in rows}
        # Beside max(), SQLite takes a bare column from the row that holds the maximum.
        rows = db.execute(
            f"""SELECT query, sum(searches) AS total, hits, relaxed, corrected, max(day || private) FROM queries
                WHERE {_SHOWN} GROUP BY query ORDER BY total DESC, query""",
            shown,
        )
        return [
            QueryCount(query, searches, hits, bool(relaxed), corrected, *clicks.get(query, (0, 0)))
            for query, searches, hits, relaxed, corrected, _ in rows
        ]


def clicks_by_link(folder: Path, query: str, days: int, today: date, *, with_private: bool) -> dict[int, int]:
    """How often each hit of a query was followed, by its `link_key`."""
    wanted = _shown(folder, days, today, with_private) | {"query": stored_query(query)}
    with records(folder) as db:
        statement = f"SELECT link_key, sum(clicks) FROM clicks WHERE {_SHOWN} AND query = :query GROUP BY 1"
        return dict(db.execute(statement, wanted))


def _shown(folder: Path, days: int, today: date, with_private: bool) -> dict[str, object]:
    return {"before": day_before(today, min(days, keep_days(folder))), "with_private": with_private}
