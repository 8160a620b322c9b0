"""Who is asking, and in which role?"""

from enum import IntEnum
from typing import Literal, NamedTuple

from scova.errors import UsageError
from scova.store.manifest import SourceEntry
from scova.store.privacy.access_rules import SIGNED_IN

# Each person is also in these two groups. A key has only the groups that it was given.
EVERYONE, OWN_GROUP_PREFIX = SIGNED_IN, "user:"


class Role(IntEnum):
    """Each role may do all that the lower ones may."""

    ANYONE = 0  # searches the public sources
    SEARCH = 1  # and those of their groups
    VIEWER = 2  # reads the reports on what they may search
    EDITOR = 3  # changes pins, synonyms and boosts, and starts a refresh
    ADMIN = 4  # changes sources, so can read whatever the server can, and finds everything

    def __str__(self) -> str:
        return self.name.lower()


GRANTED_ROLES = tuple(role for role in Role if role is not Role.ANYONE)


def role_named(name: str) -> Role:
    for role in GRANTED_ROLES:
        if str(role) == name.strip().lower():
            return role
    raise UsageError(f"there is no role {name!r}; choose search, viewer, editor or admin")


class Asker(NamedTuple):
    """A person or a program. `proof` is what vouches for them."""

    name: str = ""
    groups: frozenset[str] = frozenset()
    role: Role = Role.ANYONE
    proof: Literal["", "secret", "key", "provider", "proxy"] = ""

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    def may_search(self, source: SourceEntry) -> bool:
        return self.is_admin or not source.private or not self.groups.isdisjoint(source.groups)


ANONYMOUS = Asker()
OWNER = Asker("admin", role=Role.ADMIN, proof="secret")
