"""How are the things that were used lately kept, up to some total size?"""

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """When the young generation is full, the old one goes. Threads may share it, at the cost of a few items."""

    def __init__(self, generation_size: int) -> None:
        self._generation_size, self._room = generation_size, generation_size
        self._young: dict[Hashable, tuple[Value, int]] = {}
        self._old: dict[Hashable, tuple[Value, int]] = {}

    def get(self, key: Hashable) -> Value | None:
        if (item := self._young.get(key)) is None and (item := self._old.get(key)) is not None:
            self.add(key, *item)
        return item and item[0]

    def add(self, key: Hashable, value: Value, size: int) -> Value:
        if size > self._room:
            self._old, self._young, self._room = self._young, {}, self._generation_size
        self._young[key], self._room = (value, size), self._room - size
        return value


class RecentShare(Recent[Value]):
    """Keeps its things in another's room, where nobody else finds them. Any number of these need no more memory."""

    def __init__(self, room: Recent[Value]) -> None:
        self._shared, self._owner = room, object()

    def get(self, key: Hashable) -> Value | None:
        return self._shared.get((self._owner, key))

    def add(self, key: Hashable, value: Value, size: int) -> Value:
        return self._shared.add((self._owner, key), value, size)
