"""How is the list that `--file` names read?"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scova.errors import UsageError

Entry = TypeVar("Entry")


def read_list(file: Path, entries_in: Callable[[str], list[Entry]], country: str | None = None) -> list[Entry]:
    """The entries of a file, or of standard input for `-`. `country` hints at the encoding."""
    from turbohtml.detect import Detection, detect

    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        entries = entries_in(data.decode(detect(data, Detection(tld=country)).codec or "utf-8"))
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{file} is not plain text; save it as UTF-8") from None
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None
    if not entries:
        raise UsageError(f"{file} holds no entry that can be used; check it, and save it as UTF-8")
    return entries
