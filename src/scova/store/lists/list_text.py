"""Which lines of a saved list of words or synonyms are its entries, and which its title?"""

import re
from collections.abc import Callable
from typing import TypeAlias

from scova.errors import UsageError

Test: TypeAlias = Callable[[str], object]

# A spreadsheet saves an empty row as its separators.
_BLANK = re.compile(r"""[\s,;，；、"]*""")
_DRESSED = re.compile(r"\s*[【《\[=*].*|.*[:：][\s,;]*")


def entry_lines(
    text: str, *, is_remark: Test, is_header: Test, is_title: Test, is_entry: Test
) -> list[tuple[int, str]]:
    """The lines, with their numbers, that are not blank, a remark, a row of column names or a title above that row.

    Any other title could as well be an entry, so a first line that stands out is a UsageError: one that `is_title`, is
    dressed as one, or is the only one with a blank line after it, unless it plainly `is_entry`.
    """
    filled = [it for it in enumerate(text.replace("\ufeff", "").splitlines(), 1) if not _BLANK.fullmatch(it[1])]
    lines = [it for it in filled if not is_remark(it[1])]
    for place, (_, line) in enumerate(lines[:2]):
        if is_header(line):
            return lines[place + 1 :]
    if len(lines) > 1 and lines[0] == filled[0] and not is_entry(lines[0][1]):
        (number, line), second, last = filled[0], filled[1][0], filled[-1][0]
        stands_apart = len(filled) > 2 and second > number + 1 and last - second == len(filled) - 2
        if stands_apart or is_title(line) or _DRESSED.fullmatch(line):
            raise UsageError(
                f"line {number} ({line.strip()[:40]!r}) looks like a title; "
                "put # before it, or if it is an entry, put a line with just # above it"
            )
    return lines
