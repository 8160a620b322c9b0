"""Which role does a person get from their groups?"""

from collections.abc import Iterable, Mapping
from typing import Literal

from scova.access.asker import EVERYONE, OWN_GROUP_PREFIX, Asker, Role
from scova.errors import ScovaError

MAX_NAME_CHARACTERS = 300

RoleGroups = Mapping[Role, frozenset[str]]


class SignInError(ScovaError):
    """Its message is the cause, for the server's log alone."""


class ProviderDownError(SignInError):
    """It does not answer, or not as a provider does."""


class NotAMemberError(SignInError):
    """The person is who they say, but in no group that may sign in."""


def person(
    name: str, account: str, groups: Iterable[str], proof: Literal["provider", "proxy"], role_groups: RoleGroups
) -> Asker:
    """`name` is for showing. `account` is one that nobody can choose for themselves, since it may open files."""
    # Whoever may make a group must not become another person by its name.
    given = (group for group in groups if group and not group.startswith(OWN_GROUP_PREFIX))
    held = frozenset((*given, EVERYONE, OWN_GROUP_PREFIX + account))
    roles = [role for role, members in role_groups.items() if not members.isdisjoint(held)]
    if not roles and role_groups.get(Role.SEARCH):
        raise NotAMemberError(f"{name!r} is in no group that has a role; their groups are {sorted(held)!r:.2000}")
    return Asker(_showable(name), held, max(roles, default=Role.SEARCH), proof)


def _showable(name: str) -> str:
    """A header's bytes need not be UTF-8."""
    return " ".join(name[:MAX_NAME_CHARACTERS].encode(errors="replace").decode().split())
