"""Is a file or subfolder closed to some who may read the top folder?"""

import os
import stat
import struct
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

_READ, _ENTER = 4, 1
# Linux keeps an access control list as a version and then entries of a tag, three bits of rights and an id.
_LIST_ENTRY = struct.Struct("<HHI")
_NAMED_USER, _OWNING_GROUP, _NAMED_GROUP = 0x02, 0x04, 0x08

_Who = tuple[str, int]
_OTHERS, _ROOT = ("others", 0), ("user", 0)


class FilePermissions(NamedTuple):
    mode: int
    user: int
    group: int
    access_list: bytes = b""

    @staticmethod
    def of(path: str, status: os.stat_result) -> "FilePermissions":
        return FilePermissions(status.st_mode, status.st_uid, status.st_gid, _access_list(path))

    def rights(self) -> dict[_Who, int]:
        """With an access control list, the mode's bits for the group are the most that any named reader gets."""
        group_bits = self.mode >> 3 & 7
        rights = {("group", self.group): group_bits, _OTHERS: self.mode & 7}
        for tag, bits, number in _LIST_ENTRY.iter_unpack(self.access_list[4:]):
            if tag in (_NAMED_USER, _OWNING_GROUP, _NAMED_GROUP):
                who = "user" if tag == _NAMED_USER else "group", self.group if tag == _OWNING_GROUP else number
                rights[who] = bits & group_bits
        return rights | {("user", self.user): self.mode >> 6 & 7}


@lru_cache(maxsize=1024)
def why_closed(entry: FilePermissions, top: FilePermissions) -> str:
    """Empty if it is open. Whoever may enter the top must read a file, and enter and list a subfolder as they do it."""
    at_top, here = top.rights(), entry.rights()
    for who in at_top.keys() | here.keys():
        given = at_top.get(who, at_top[_OTHERS])
        needed = given & (_READ | _ENTER) if stat.S_ISDIR(entry.mode) else _READ
        if given & _ENTER and needed & ~_rights_of(who, here, top.group):
            owners = f", user {entry.user} and group {entry.group}" if entry[1:3] != top[1:3] else ""
            listed = ", with an access control list" if entry.access_list else ""
            return f"mode {stat.S_IMODE(entry.mode):04o}{owners}{listed}: closed to some who may read the top folder"
    return ""


def _rights_of(who: _Who, rights: Mapping[_Who, int], top_group: int) -> int:
    """A user whom the top folder names is taken to be in its group, and in no other."""
    if who in rights:
        return rights[who]
    if who == _ROOT:
        return _READ | _ENTER
    return rights.get(("group", top_group), rights[_OTHERS]) if who[0] == "user" else rights[_OTHERS]


def _access_list(path: str) -> bytes:
    if sys.platform != "linux":
        return b""
    try:
        return os.getxattr(path, "system.posix_acl_access")
    except OSError:
        return b""  # It has none, or its file system knows none.
