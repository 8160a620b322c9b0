"""Where is the console's secret? It makes its holder an admin, so an index needs no set-up to have one."""

import errno
import os
import secrets
from pathlib import Path

from scova.errors import StorageError, UsageError
from scova.store.access import make_index_folder

SECRET_FILE = "console-secret"
SECRET_VARIABLE = "SCOVA_CONSOLE_SECRET"
_MIN_SECRET_CHARACTERS = 16


def load_secret(folder: Path) -> tuple[str, str]:
    """The secret and where it is kept. At first start one is made, in a file that only its owner can read."""
    if secret := os.environ.get(SECRET_VARIABLE, "").strip():
        place = f"${SECRET_VARIABLE}"
    else:
        path = folder / SECRET_FILE
        try:
            make_index_folder(folder)
            if not path.exists():
                _write_new_secret(path)
            secret, place = path.read_text("utf-8-sig", "replace").strip(), str(path)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # visitors need no console
                return secrets.token_urlsafe(24), f"no file yet, since the disk is full; set ${SECRET_VARIABLE} instead"
            raise StorageError(f"cannot keep the console's secret in {path}: {error.strerror}") from None
    if len(secret) < _MIN_SECRET_CHARACTERS:
        raise UsageError(
            f"the console's secret in {place} has under {_MIN_SECRET_CHARACTERS} characters; "
            "lengthen it, or delete it to have one made"
        )
    return secret, place


def _write_new_secret(path: Path) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "w") as file:
            file.write(secrets.token_urlsafe(24) + "\n")
    except OSError:
        path.unlink()  # an empty file would stop every later start
        raise
