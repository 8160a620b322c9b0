"""How likely is each block of a page to be content, given only that page?

A small network runs over the page's outline. Each box tells the blocks inside it what it looks like, the blocks make
a first guess, the boxes learn how much of that guess they hold and compete to be the main one, and the blocks
guess again. `training/` runs the same `forward` on PyTorch tensors, so it uses only what both libraries spell alike.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from scova.columns.types import Floats, Ints, Keys
from scova.pages.content.outline import Outline, outline
from scova.pages.model import Pages

WEIGHTS_FILE = "weights.npz"
# How many of a block's hidden values its neighbours and its boxes get to see.
SHARED = 8
_SLOT_BITS = 15


class HintVocabulary:
    """The words that have a row in the word tables. Row 0 stands for every other word."""

    def __init__(self, words: Keys) -> None:
        self.words = words
        self._rows = np.zeros(1 << _SLOT_BITS, np.intp)
        self._rows[slots(words)] = np.arange(len(words))

    def rows(self, words: Keys) -> Ints:
        rows = self._rows.take(slots(words))
        return rows * (self.words.take(rows) == words)


class Networks:
    """Several networks. The first axis of each array of `weights` says whose they are."""

    def __init__(self, vocabulary: HintVocabulary, weights: Mapping[str, Floats]) -> None:
        self.vocabulary, self.weights = vocabulary, weights
        self._members = [
            {name: stack[member].astype(np.float32) for name, stack in weights.items()}
            for member in range(len(weights["zero"]))
        ]

    def chances(self, page: Pages) -> Floats:
        """One chance for each block of one page. Pages run one by one, so that none changes another's rounding."""
        if len(page.block_start) < 2:
            return np.ones(len(page.block_start), np.float32)
        shape = outline(page)
        words = self.vocabulary.rows(shape.words), self.vocabulary.rows(shape.first_words)
        # On matrices this small, more BLAS threads gain nothing and spin on every core.
        with _blas_pools().limit(limits=1):
            guesses = [forward(np, member, shape, *words)[-1] for member in self._members]
        return np.add.reduce(guesses) / len(guesses)


@cache
def _blas_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController().select(user_api="blas")


@cache
def shipped_model() -> Networks:
    with Path(__file__).with_name(WEIGHTS_FILE).open("rb") as stream, np.load(stream) as stored:
        weights = dict(stored)
    return Networks(HintVocabulary(weights.pop("words")), weights)


def slots(words: Keys) -> Ints:
    """Where each word lies in the model's hash table; training admits one word to a slot."""
    return (words * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


def forward(xp: ModuleType, weights: Mapping[str, Any], shape: Outline, words: Any, first_words: Any) -> Any:
    """Per block: the first guess, the chance of being in the main box, and the last guess. `xp` is NumPy or PyTorch."""
    blocks = len(shape.sizes)

    def layer(name: str, *inputs: Any) -> Any:
        result = xp.concatenate(inputs, 1) @ weights[name]
        result += weights[name + "_bias"]
        return xp.maximum(result, weights["zero"])

    def running(values: Any) -> Any:
        return xp.concatenate([xp.zeros_like(values[:1]), values]).cumsum(0)

    def rows(values: Any, index: Any) -> Any:
        return values.take(index, 0) if xp is np else values.index_select(0, index)

    def from_boxes(told: Any) -> Any:
        return rows(running(told), shape.opened) - rows(running(rows(told, shape.by_last)), shape.closed)

    named = running(rows(weights["word_table"], words))
    names = xp.tanh(rows(named, shape.word_end) - rows(named, shape.word_start))
    nodes = layer("nodes", shape.features, names)
    first = layer(
        "first",
        nodes[:blocks],
        from_boxes(nodes[blocks:] @ weights["first_down"]),
        rows(weights["word_table"], first_words),
    )
    first_guess = _sigmoid(xp, first @ weights["first_out"])

    shared = xp.concatenate([first_guess[:, None], first[:, : SHARED - 1]], 1)
    held = running(shared * shape.sizes[:, None])
    before = rows(held, shape.first)
    inside = rows(held, shape.last) - before
    guessed = rows(inside[:, :1], shape.root) + 1
    nodes = layer(
        "boxes",
        nodes,
        inside / shape.node_sizes[:, None],
        inside[:, :1] / guessed,
        (before[:, :1] - rows(before[:, :1], shape.root)) / guessed,
        xp.log(guessed) / 8,
    )
    # The boxes compete to be the main one.
    claims = xp.exp(5 * xp.tanh(nodes[blocks:] @ weights["claim"] / 5))
    claimed = running(claims)
    claims = claims / (rows(claimed, shape.boxes_end[blocks:] - blocks) - rows(claimed, shape.root[blocks:] - blocks))
    told = from_boxes(xp.concatenate([claims[:, None], nodes[blocks:] @ weights["second_down"]], 1))
    of_kin = running(rows(shared, shape.by_kin))
    kin = xp.asarray(shape.kin_end - shape.kin_start, dtype=xp.float32)
    second = layer(
        "second",
        first,
        nodes[:blocks],
        told,
        (rows(of_kin, shape.kin_end) - rows(of_kin, shape.kin_start)) / kin[:, None],
        rows(shared, shape.previous),
        rows(shared, shape.following),
    )
    return first_guess, told[:, 0], _sigmoid(xp, second @ weights["second_out"])


def _sigmoid(xp: ModuleType, odds: Any) -> Any:
    return xp.tanh(odds / 2) / 2 + 0.5
