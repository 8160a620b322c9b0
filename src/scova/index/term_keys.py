"""By what number is a word, a stem or a pair of characters looked up?

A key is a 64-bit hash, the same in every segment, so that a query works it out once.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from scova.columns.checked import Checked
from scova.columns.compressed import narrowed
from scova.columns.spans import offsets_of
from scova.columns.types import Keys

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


@dataclass(frozen=True, eq=False, repr=False)
class KeyTable:
    """From keys to their numbers. `buckets` say where the sorted keys with each value of the top bits begin."""

    keys: Checked
    numbers: Checked
    buckets: Checked

    @staticmethod
    def of(keys: Keys) -> "KeyTable":
        """A key's number is its index here."""
        order, bits = keys.argsort(), max(len(keys).bit_length() - 2, 1)  # Two to four keys to a bucket.
        sizes = np.bincount((keys >> (64 - bits)).view(np.int64), minlength=1 << bits)
        return KeyTable(Checked(keys.take(order)), Checked(narrowed(order)), Checked(narrowed(offsets_of(sizes))))

    @cached_property
    def find(self) -> Callable[[int], int]:
        """A function that gives a key's number, or -1. A query calls it for each word in each segment."""
        keys, number, bucket, shift = (
            self.keys,
            self.numbers.item,
            self.buckets.pair,
            65 - len(self.buckets).bit_length(),
        )
        known = keys.view

        def find(key: int) -> int:
            at, end = bucket(key >> shift)
            if keys.in_doubt:
                keys.check(at, end)
            at = bisect_left(known, key, at, end)
            return number(at) if at < end and known[at] == key else -1

        return find
