"""Who may read a file, or pass through a folder, by its Windows security descriptor ([MS-DTYP] 2.4.6)?"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from scova.store.privacy.access_rules import EVERYONE, Access, passage_of, rule_of

_GENERIC_ALL = 0x10000000
# Each with the generic rights that include it. For a folder, reading is listing.
_READ, _PASS = 0x1 | 0x80000000 | _GENERIC_ALL, 0x20 | 0x20000000 | _GENERIC_ALL
_HAS_LIST, _ONLY_FOR_CHILDREN = 0x4, 0x8
_ALLOWS, _DENIES, _DENIES_IF = 0, 1, 10
# They allow only if a condition holds, or only for some kinds of object, so they are taken to allow nothing.
_MAY_ALLOW = (5, 9, 11)
_OWNER_RIGHTS = "S-1-3-4"


class _Entry(NamedTuple):
    sid: str
    allows: bool
    rights: int


def access_of(descriptor: bytes) -> Access:
    """Raises OSError if it cannot be understood."""
    try:
        entries = list(_entries(descriptor))
    except struct.error:
        raise OSError("its permissions are cut short") from None
    return Access(rule_of(_about(entries, _READ)), passage_of(_about(entries, _PASS)))


def _entries(descriptor: bytes) -> Iterator[_Entry]:
    control, owner_at, list_at = struct.unpack_from("<2xHI8xI", descriptor)
    if not control & _HAS_LIST:
        raise OSError("the server gives no permissions for it")
    if not list_at:  # As against an empty list, which lets nobody in.
        yield _Entry(EVERYONE, True, _GENERIC_ALL)
        return
    (count,), at = struct.unpack_from("<4xH", descriptor, list_at), list_at + 8
    for _ in range(count):
        kind, flags, size, rights = struct.unpack_from("<BBHI", descriptor, at)
        if not flags & _ONLY_FOR_CHILDREN and kind not in _MAY_ALLOW:
            if kind not in (_ALLOWS, _DENIES, _DENIES_IF) or size < 16:
                raise OSError(f"its permissions have an entry of an unknown type ({kind})")
            sid = _sid(descriptor, at + 8)
            yield _Entry(
                _sid(descriptor, owner_at) if sid == _OWNER_RIGHTS and owner_at else sid, kind == _ALLOWS, rights
            )
        at += size


def _sid(descriptor: bytes, at: int) -> str:
    revision, count, authority = struct.unpack_from("<BB6s", descriptor, at)
    numbers = (revision, int.from_bytes(authority, "big"), *struct.unpack_from(f"<{count}I", descriptor, at + 8))
    return "S-" + "-".join(map(str, numbers))


def _about(entries: list[_Entry], right: int) -> list[tuple[str, bool]]:
    """Samba shows a Unix group that has no rights as an entry that allows nothing. Others' rights are not its own."""
    own = [(entry.sid, entry.allows) for entry in entries if entry.rights & right]
    shut_out = [(entry.sid, False) for entry in entries if entry.allows and not entry.rights]
    if shut_out and (EVERYONE, True) in own:
        return [*(it for it in own if it != (EVERYONE, True)), *shut_out, (EVERYONE, True)]
    return own
