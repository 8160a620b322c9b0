"""By what number is a word, a stem or a pair of characters looked up?

A key is a 64-bit hash, the same in every segment, so that a query works it out once.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from scova.columns.spans import offsets_of
from scova.columns.types import Ints, Keys

Key = TypeVar("Key", int, Keys)

_ALL_BITS = (1 << 64) - 1
_ODD = 0x9E3779B97F4A7C15


def word_key(word: str) -> int:
    data = word.encode("utf-8", "replace")
    return crc32(data) << 32 | crc32(data[::-1])


def word_keys(words: Sequence[str]) -> Keys:
    """`word_key` of each word. None may hold a NUL."""
    data = "\0".join(words).encode("utf-8", "replace")
    forward, backward = (np.fromiter(map(crc32, it.split(b"\0")), np.uint64, len(words)) for it in (data, data[::-1]))
    return (forward << 32 | backward[::-1]).view(np.uint64)


def stem_key(key: Key, language: str) -> Key:
    """From the key of a stem as a word: each language has stems of its own."""
    stem: Any = key ^ _salt(language)
    return stem


def marked_stems(language: str) -> str:
    """What stands for the language in `stem_key`, for a passage that is marked with it."""
    return f"marked {language}"


@cache
def _salt(language: str) -> int:
    return word_key(language) * _ODD & _ALL_BITS


def pair_key(first: Key, second: Key) -> Key:
    pair: Any = (first * _ODD + second) * _ODD & _ALL_BITS
    return pair


def buckets_of(keys: Keys) -> Ints:
    """For sorted keys: where those with each value of the top bits begin. There are one or two keys to a bucket."""
    bits = max(len(keys).bit_length() - 1, 1)
    sizes = np.bincount((keys >> (64 - bits)).view(np.int64), minlength=1 << bits)
    return offsets_of(sizes).astype(np.uint32)


def key_finder(keys: Keys, buckets: Ints) -> Callable[[int], int]:
    """A function that gives a key's index among sorted keys, or -1. A query calls it for each word in each segment."""
    known, starts, shift = keys.data, buckets.data, 65 - len(buckets).bit_length()

    def find(key: int) -> int:
        bucket = key >> shift
        at, end = starts[bucket], starts[bucket + 1]
        while at < end:
            if known[at] == key:
                return at
            at += 1
        return -1

    return find
