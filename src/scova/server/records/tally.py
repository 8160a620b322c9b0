"""Which searches and clicks wait in memory to be stored? They are counts, with nothing about who asked or when."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

MAX_ROWS_A_DAY = 100_000
LAST_HIGH_RANK = 3
_MAX_QUERY_CHARACTERS = 200
# The address at which this server opens a local file or lists a folder, whatever host and path it is reached by.
_OWN_PREFIX = re.compile(r"^.*?(?:\bbrowse\?url=([^&]*).*|\b(open/[0-9a-f]+/.*))", re.DOTALL)
_PLACE_IN_PAGE = re.compile(r"#(?![/!]).*|:~:.*")  # `#/guide` is a page of an app


class Asked(NamedTuple):
    """`is_private` if the asker could see more than the public can, so that the words may tell of what is private."""

    query: str
    is_private: bool = False


class Tallied(NamedTuple):
    """How often a query was searched for, and how the latest search was answered."""

    searches: int
    hits: int
    relaxed: bool = False
    corrected: str | None = None


@dataclass
class Counts:
    searches: dict[Asked, Tallied] = field(default_factory=dict)
    # By query and `link_key`: all clicks, and those of them that were below the first few hits.
    clicks: dict[tuple[Asked, int], tuple[int, int]] = field(default_factory=dict)


class QueryTally:
    """Counts in memory, to be written in batches. It holds no more than a day's rows."""

    def __init__(self) -> None:
        self._counts = Counts()

    def add(self, query: str, hits: int, relaxed: bool, corrected: str | None, *, is_private: bool = False) -> None:
        latest = Tallied(1, hits, relaxed, corrected and corrected[:_MAX_QUERY_CHARACTERS])
        self._add_searches(Asked(stored_query(query), is_private), latest)

    def add_click(self, query: str, rank: int, link: str, *, is_private: bool = False) -> None:
        self._add_clicks((Asked(stored_query(query), is_private), link_key(link)), 1, int(rank > LAST_HIGH_RANK))

    def take(self) -> Counts:
        counts, self._counts = self._counts, Counts()
        return counts

    def put_back(self, older: Counts) -> None:
        """What `take` gave, if it could not be stored."""
        newer, self._counts = self._counts, older
        for asked, latest in newer.searches.items():
            self._add_searches(asked, latest)
        for key, clicks in newer.clicks.items():
            self._add_clicks(key, *clicks)

    def _add_searches(self, asked: Asked, latest: Tallied) -> None:
        searches = self._counts.searches
        if earlier := searches.get(asked):
            searches[asked] = Tallied(earlier.searches + latest.searches, *latest[1:])
        elif len(searches) < MAX_ROWS_A_DAY:
            searches[asked] = latest

    def _add_clicks(self, key: tuple[Asked, int], count: int, low_count: int) -> None:
        clicks = self._counts.clicks
        if key in clicks or len(clicks) < MAX_ROWS_A_DAY:
            earlier, earlier_low = clicks.get(key, (0, 0))
            clicks[key] = earlier + count, earlier_low + low_count


def stored_query(typed: str) -> str:
    """Case is dropped only where it cannot change the meaning."""
    return " ".join(word if word == "NOT" else word.lower() for word in typed[:_MAX_QUERY_CHARACTERS].split())


def link_key(link: str) -> int:
    """The same for all links to one hit.

    A report finds the hit by searching again and comparing keys. So a forged click cannot put an address before the
    admin, and the address of a page that is removed does not stay behind.
    """
    address = unquote(_OWN_PREFIX.sub(lambda own: unquote(own[1] or "") or own[2] or "", _PLACE_IN_PAGE.sub("", link)))
    return int.from_bytes(hashlib.blake2b(address.encode(errors="replace"), digest_size=6).digest())
