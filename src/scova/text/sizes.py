"""How many bytes is a size as people write it, such as `50MB` or `1.5 GiB`?"""

import re
from typing import NamedTuple

_SIZE = re.compile(r"(\d{1,19}(?:\.\d{1,19})?|\.\d{1,19})\s*(?:([kmgtp])i?)?b?")


class WrittenSize(NamedTuple):
    """`step_bytes` is what its last digit counts: `1.5mb` stands for all from 1.5 up to 1.6 MB."""

    size_bytes: int
    step_bytes: int


def read_size(text: str) -> WrittenSize | None:
    """None if it is no size. A kilobyte is 1,024 bytes, however it is spelt."""
    if not (match := _SIZE.fullmatch(text.lower())):
        return None
    unit = 1024 ** " kmgtp".index(match[2] or " ")
    whole, _, decimals = match[1].partition(".")
    scale = 10 ** len(decimals)
    return WrittenSize(int(whole + decimals) * unit // scale, max(1, unit // scale))
