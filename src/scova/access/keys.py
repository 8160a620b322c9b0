"""Which keys let programs in? A key is shown once, when it is made; the index keeps only its hash."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scova.access.asker import GRANTED_ROLES, Asker, role_named
from scova.errors import UsageError
from scova.sources.settings import values
from scova.store.lists.files import Watched, clean_text, editing, read_entries

FILE_NAME = "keys.json"
_PREFIX = "scova_"  # so that a scanner for leaked secrets can tell one
_SHAPE = re.compile(rf"{_PREFIX}[0-9a-f]{{48}}")
_MAX_NAME_CHARACTERS = 80
_MAX_GROUP_CHARACTERS = 500


@dataclass(frozen=True)
class Key:
    name: str
    role: str
    groups: tuple[str, ...]
    created: datetime


class Keys:
    """The keys of an index. A running server sees each change from its next request."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, name: str, *, groups: str | Iterable[str] = (), role: str = "search") -> str:
        """Make a key and give it. It cannot be had again."""
        name, key = clean_text(name, "key's name", _MAX_NAME_CHARACTERS), _PREFIX + secrets.token_hex(24)
        try:
            names = values.groups(groups if isinstance(groups, str) else list(groups))
        except ValueError as wanted:
            raise UsageError(f"a key's groups must be {wanted}") from None
        entry = {
            "name": name,
            "role": str(role_named(role)),
            "groups": [clean_text(group, "group", _MAX_GROUP_CHARACTERS) for group in names],
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "sha256": digest(key),
        }
        with editing(self._folder, FILE_NAME, _is_sound) as entries:
            if any(it["name"] == name for it in entries):
                raise UsageError(f"there is a key named {name!r} already; remove it first, or choose another name")
            entries.append(entry)
        return key

    def remove(self, name: str) -> None:
        name = clean_text(name, "key's name", _MAX_NAME_CHARACTERS)
        if all(key.name != name for key in self.list()):
            raise UsageError(f"there is no key named {name!r} in {self._folder}; `scova keys list` shows them")
        with editing(self._folder, FILE_NAME, _is_sound) as entries:
            entries[:] = [it for it in entries if it["name"] != name]

    def list(self) -> list[Key]:
        return [
            Key(it["name"], it["role"], tuple(it["groups"]), datetime.fromisoformat(it["created"]))
            for it in read_entries(self._folder, FILE_NAME, _is_sound)
        ]


def has_key_shape(token: str) -> bool:
    return bool(_SHAPE.fullmatch(token))


def digest(key: str) -> str:
    """A key is 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode()).hexdigest()


def _is_sound(entry: Any) -> bool:
    texts = [entry["name"], entry["sha256"], *entry["groups"]]
    datetime.fromisoformat(entry["created"])
    is_known_role = entry["role"] in map(str, GRANTED_ROLES)
    return is_known_role and isinstance(entry["groups"], list) and all(isinstance(it, str) for it in texts)


def _holders(folder: Path) -> dict[str, Asker]:
    return {
        it["sha256"]: Asker(it["name"], frozenset(it["groups"]), role_named(it["role"]), "key")
        for it in read_entries(folder, FILE_NAME, _is_sound)
    }


# Who holds each key of an index, by its digest.
key_holders = Watched(FILE_NAME, _holders)
