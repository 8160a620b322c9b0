"""Which local accounts may read an index? Its owner, and its folder's group if that was let in on purpose.

An index may lie in a folder that holds other things, so only Scova's own files are ever changed, and never that folder.
"""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_READ_AND_WRITE = 0o666


def make_index_folder(index: Path) -> None:
    index.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)


def make_folder(path: Path, index: Path) -> None:
    """Make a folder in the index, unless it is there."""
    with contextlib.suppress(FileExistsError):
        path.mkdir(stat.S_IRWXU)
        adopt([path], index)


def make_file(path: Path, index: Path) -> None:
    """Make an empty file in the index, unless it is there. No other account can open it meanwhile."""
    with contextlib.suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        adopt([path], index)


def file_lock(path: Path, index: Path, timeout: float = -1) -> BaseFileLock:
    """A lock that every account that shares the index can take."""
    from filelock import FileLock

    make_file(path, index)
    return FileLock(path, timeout=timeout)


def adopt(paths: Iterable[Path], index: Path) -> None:
    """Give new files and folders the index's permissions, whatever the umask, and its owner, even under `sudo`."""
    if os.name != "posix":
        return
    top = index.stat()
    mode = _allowed_mode(index, top)
    owner = top.st_uid if os.geteuid() == 0 else -1
    for path in paths:
        # Some disks have no permissions, and a file of another account stays as that account left it.
        with contextlib.suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
            try:
                is_folder = stat.S_ISDIR(os.fstat(descriptor).st_mode)
                os.fchmod(descriptor, mode if is_folder else mode & _READ_AND_WRITE)
                os.fchown(descriptor, owner, top.st_gid)
            except PermissionError:  # It is not in that group, and its own must not get in.
                os.fchmod(descriptor, os.fstat(descriptor).st_mode & stat.S_IRWXU)
            finally:
                os.close(descriptor)


def close_to_others(paths: Iterable[Path], index: Path) -> None:
    """Take away what the index's permissions do not allow, as after a copy. Nothing is ever opened wider."""
    if os.name != "posix":
        return
    allowed = _allowed_mode(index, index.stat())
    for path in paths:
        with contextlib.suppress(OSError):
            mode = path.lstat().st_mode
            if mode & 0o777 & ~allowed and not stat.S_ISLNK(mode):
                path.chmod(mode & allowed)


def _allowed_mode(index: Path, top: os.stat_result) -> int:
    """That of a folder in the index."""
    return stat.S_IRWXU | (top.st_mode & stat.S_IRWXG | stat.S_ISGID if _is_shared(index, top) else 0)


def _is_shared(index: Path, top: os.stat_result) -> bool:
    """The usual mode 0755 lets the owner's own group read, without anyone having chosen that."""
    import pwd

    group_rights, other_rights = top.st_mode >> 3 & 0o7, top.st_mode & 0o7
    if not group_rights:
        return False
    if group_rights & ~other_rights or top.st_mode & stat.S_ISGID:
        return True
    with contextlib.suppress(OSError):
        if hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(index):
            return True
    try:
        return top.st_gid != pwd.getpwuid(top.st_uid).pw_gid
    except KeyError:
        return False
