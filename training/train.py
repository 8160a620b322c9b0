"""How are the single-page classifier's weights made?

    python -m training.train FOLDER_OF_LABELLED_SETS

rewrites the shipped weights. `bench/extraction.py` calls `train` once for each fold.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch

from scova.pages.content import network
from scova.pages.content.network import SHARED, Model, forward, slots
from scova.pages.content.outline import Outline, outline
from scova.pages.parse import Markup, parse
from training.labels import Labelled, block_labels, read_sets, units

WIDTH, WORD_WIDTH, DOWN_WIDTH = 32, 8, 12
EPOCHS, BATCH_PAGES, LEARNING_RATE, WEIGHT_DECAY = 14, 8, 0.01, 0.1
# Only words that many hosts use are learned, so the weights know nothing of any one site.
MIN_HOSTS = 8
# Class names are hidden at random, and on some pages all are, so that the layout alone is enough.
WORD_DROPOUT, BARE_PAGES = 0.25, 0.15


@dataclass(frozen=True)
class Example:
    host: str
    shape: Outline
    shares: np.ndarray
    # Per block: its units over those of the whole truth.
    weights: np.ndarray


def example(labelled: Labelled) -> Example | None:
    """None for a page that does not hold most of its own truth."""
    page = parse([Markup(labelled.html)])
    if len(page.block_start) < 2:
        return None
    shares, sizes = block_labels(page, labelled.truth)
    true_units = len(units(labelled.truth))
    if shares @ sizes <= true_units / 2:
        return None
    return Example(labelled.host, outline(page), shares.astype(np.float32), (sizes / true_units).astype(np.float32))


def train(examples: Sequence[Example], seed: int = 0) -> Model:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    known = Model({"words": _vocabulary(examples)})
    weights = _first_weights(examples[0].shape.features.shape[1], len(known.weights["words"]))
    trained = [weight.requires_grad_() for weight in weights.values()]
    weights["zero"] = torch.zeros(())
    optimiser = torch.optim.AdamW(trained, weight_decay=WEIGHT_DECAY, fused=True)
    batches = -(-len(examples) // BATCH_PAGES)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * batches, pct_start=0.15)
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(examples)), batches):
            batch = [examples[number] for number in chosen]
            words = np.concatenate([_some_words(known, one.shape.words, random) for one in batch])
            first_words = known.rows(np.concatenate([one.shape.first_words for one in batch]))
            first_words *= random.random(len(first_words)) > WORD_DROPOUT
            shape = _joined([one.shape for one in batch])
            odds = forward(torch, weights, shape, torch.from_numpy(words), torch.from_numpy(first_words))
            optimiser.zero_grad()
            _loss(batch, *odds).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimiser.step()
            schedule.step()
    return Model(known.weights | {name: weight.detach().numpy() for name, weight in weights.items()})


def _vocabulary(examples: Sequence[Example]) -> np.ndarray:
    by_host = defaultdict(set)
    for one in examples:
        by_host[one.host].update(one.shape.words.tolist(), one.shape.first_words.tolist())
    hosts = Counter(word for words in by_host.values() for word in sorted(words))
    words = np.array([0, *(word for word, count in hosts.most_common() if count >= MIN_HOSTS)], np.uint64)
    return words[np.sort(np.unique(slots(words), return_index=True)[1])]


def _some_words(known: Model, words: np.ndarray, random: np.random.Generator) -> np.ndarray:
    rows = known.rows(words)
    hidden = random.random(len(known.weights["words"])) < (1 if random.random() < BARE_PAGES else WORD_DROPOUT)
    is_tag = known.weights["words"] >> np.uint64(56) == 1
    hidden[is_tag] = random.random(np.count_nonzero(is_tag)) < WORD_DROPOUT / 3
    return rows * ~hidden[rows]


def _first_weights(features: int, words: int) -> dict[str, torch.Tensor]:
    def dense(inputs: int, *outputs: int) -> torch.Tensor:
        return torch.randn(inputs, *outputs) / inputs**0.5

    layer_inputs = {
        "nodes": features + WORD_WIDTH,
        "first": WIDTH + DOWN_WIDTH + WORD_WIDTH,
        "boxes": WIDTH + SHARED + 3,
        "second": 2 * WIDTH + DOWN_WIDTH + 2 * SHARED,
    }
    weights = {"word_table": torch.randn(words, WORD_WIDTH) / 100}
    for name, inputs in layer_inputs.items():
        weights |= {name: dense(inputs, WIDTH), name + "_bias": torch.zeros(WIDTH)}
    for name in ("first", "second"):
        weights |= {name + "_down": dense(WIDTH, DOWN_WIDTH) / 8, name + "_out": dense(WIDTH)}
    return weights


def _joined(shapes: Sequence[Outline]) -> Outline:
    """One outline of tensors for several pages: all their blocks, then all their boxes."""
    blocks = np.cumsum([0, *(len(shape.sizes) for shape in shapes)])
    boxes = np.cumsum([0, *(len(shape.by_last) for shape in shapes)])
    words = np.cumsum([0, *(len(shape.words) for shape in shapes)])
    shifts = dict.fromkeys(["first", "last", "previous", "following"], blocks)
    shifts |= dict.fromkeys(["opened", "closed", "by_last"], boxes) | dict.fromkeys(["word_start", "word_end"], words)
    shifts["root"] = blocks[-1] + boxes[:-1] - np.diff(blocks)
    columns = {}
    for field in fields(Outline):
        parts = [getattr(shape, field.name) for shape in shapes]
        if field.name in shifts:
            parts = [part + shift for part, shift in zip(parts, shifts[field.name], strict=False)]
        if field.name in ("features", "node_sizes", "first", "last", "root", "word_start", "word_end"):
            halves = [np.split(part, [len(shape.sizes)]) for part, shape in zip(parts, shapes, strict=True)]
            parts = [half[0] for half in halves] + [half[1] for half in halves]
        columns[field.name] = torch.from_numpy(np.concatenate(parts))
    return Outline(**columns)


def _loss(batch: Sequence[Example], first_odds: torch.Tensor, odds: torch.Tensor) -> torch.Tensor:
    """Cross-entropy for both guesses, and one less the expected F1 of each page."""
    shares = torch.from_numpy(np.concatenate([one.shares for one in batch]))
    weights = torch.from_numpy(np.concatenate([one.weights for one in batch]))
    page = torch.from_numpy(np.repeat(np.arange(len(batch)), [len(one.shares) for one in batch]))

    def per_page(values: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(batch)).index_add(0, page, values)

    balanced = weights / per_page(weights).sqrt()[page]
    entropy = torch.nn.functional.binary_cross_entropy_with_logits
    guesses = (
        entropy(odds, shares, balanced, reduction="sum") + entropy(first_odds, shares, balanced, reduction="sum") / 2
    )
    kept = odds.sigmoid() * weights
    return (guesses / 2 + (1 - 2 * per_page(kept * shares) / (per_page(kept) + 1)).sum()) / len(batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    examples = [one for one in map(example, read_sets(parser.parse_args().sets)) if one]
    np.savez_compressed(Path(network.__file__).with_name(network.WEIGHTS_FILE), **train(examples).weights)


if __name__ == "__main__":
    main()
