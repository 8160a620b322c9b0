"""By what number is a word, a stem or a pair of characters looked up?

A key is a 64-bit hash, the same in every segment, so that a query works it out once.
"""

from collections.abc import Sequence
from typing import TypeVar
from zlib import crc32

import numpy as np

from scova.columns.types import Keys

Key = TypeVar("Key", int, Keys)

_ALL_BITS = (1 << 64) - 1
_ODD = 0x9E3779B97F4A7C15


def word_key(word: str) -> int:
    data = word.encode("utf-8", "replace")
    return crc32(data) << 32 | crc32(data[::-1])


def word_keys(words: Sequence[str]) -> Keys:
    return np.fromiter(map(word_key, words), np.uint64, len(words))


def stem_key(key: Key, language: str) -> Key:
    """From the key of a stem as a word: each language has stems of its own."""
    return key ^ (word_key(language) * _ODD & _ALL_BITS)


def pair_key(first: Key, second: Key) -> Key:
    return (first * _ODD + second) * _ODD & _ALL_BITS
