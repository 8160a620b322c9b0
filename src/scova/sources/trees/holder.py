"""What must a folder or an archive be able to tell, to be refreshed?"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator

from scova.indexing.fetched import Fetched
from scova.sources.outcomes import Skipped
from scova.store.catalogs.ledger import Item


class Holder(ABC):
    """`items` and `load` may block: they are run in a thread. The rest is asked only after `items` has ended."""

    # Why a part could not be listed, and whether that is because the listing stops early.
    trouble = ""
    is_cut = False
    batches_at_once = 1  # that may be in `fetch`
    unsized_bytes = 0  # what a batch allows for an item that is listed with no size

    @abstractmethod
    def items(self) -> Iterator[Item]:
        """All that it holds now. Raises SourceError if nothing can be read."""

    @abstractmethod
    def load(self, items: list[Item]) -> list[Fetched | Skipped]:
        """Items are asked for in the order listed, though a second round may start over."""

    async def fetch(self, items: list[Item]) -> list[Fetched | Skipped]:
        """A holder that can wait for many at once needs no thread."""
        return await asyncio.to_thread(self.load, items)

    @abstractmethod
    def is_excluded(self, item: Item) -> bool:
        """Is this stored item unlisted only because the owner's settings now leave it out?"""

    @abstractmethod
    def is_out_of_sight(self, item: Item) -> bool:
        """Does this stored item lie in a part that could not be listed?"""

    @abstractmethod
    def closure_of(self, item: Item) -> Skipped | None:
        """Why this stored item is unlisted, if it lies in a part that its owner has closed."""

    @abstractmethod
    def is_home(self, item: Item) -> bool:
        """Is this a site's home page?"""

    def emptied_folder(self, item: Item) -> str | None:
        """The highest folder above this unlisted item in which nothing is listed, if that folder is still there."""
        return None

    def detours(self) -> dict[str, str]:
        """By URL, where the items lead that redirect for the time being, to another site or many to one place."""
        return {}

    def stand_in(self, file: Fetched, why: Skipped) -> Fetched | None:
        """A page by which an unread file is found, for a source that has no list of names."""
        return None

    def is_alias(self, item: Item) -> bool:
        """Is this listed item only another name for something, as a symbolic link is?"""
        return False
