"""How are the single-page classifier's weights made?

    python -m training.train FOLDER_OF_LABELLED_SETS

rewrites the shipped weights. `bench/quality/extraction.py` calls `train` once for each fold.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch

from scova.pages.content import network
from scova.pages.content.network import SHARED, HintVocabulary, Networks, forward, slots
from scova.pages.content.outline import Outline, outline
from scova.pages.parse import Markup, parse
from training.labels import Labelled, block_labels, read_sets, units
from training.shrink import markup_of, some_blocks

WIDTH, WORD_WIDTH, DOWN_WIDTH = 32, 8, 12
EPOCHS, BATCH_PAGES, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 12, 8, 0.01, 0.2, 0.05
# Only words that many hosts use are learned, so the weights know nothing of any one site.
MIN_HOSTS = 10
# Class names are hidden at random, and on some pages all are, so that the layout alone is enough.
WORD_DROPOUT, BARE_PAGES = 0.25, 0.15
GUESS_IMPORTANCE = (0.3, 0.5, 1)
_PER_NODE = ("features", "node_sizes", "first", "last", "root", "boxes_end", "word_start", "word_end")


@dataclass(frozen=True)
class Example:
    set_name: str
    host: str
    shape: Outline
    shares: np.ndarray
    # Per block: its units over those of the whole truth.
    weights: np.ndarray


def examples_of(labelled: Labelled) -> list[Example]:
    """The page and a short version of it; nothing for a page that does not hold most of its own truth."""
    page = parse([Markup(labelled.html)])
    if len(page.block_start) < 2:
        return []
    shares, sizes = block_labels(page, labelled.truth)
    true_units = len(units(labelled.truth))
    if shares @ sizes <= true_units / 2:
        return []
    versions = [(page, shares, sizes / true_units)]
    chosen = some_blocks(page, shares, np.random.default_rng(len(labelled.html)))
    short = parse([Markup(markup_of(page, chosen))])
    if len(short.block_start) == np.count_nonzero(chosen) > 1 and (true_units := shares[chosen] @ sizes[chosen]):
        versions.append((short, shares[chosen], sizes[chosen] / true_units))
    return [
        Example(labelled.set_name, labelled.host, outline(page), np.float32(shares), np.float32(weights))
        for page, shares, weights in versions
    ]


def train(pages: Sequence[Sequence[Example]]) -> Networks:
    """Two networks, whose guesses are averaged: one sees whole pages, the other their short versions too."""
    torch.set_num_threads(1)
    whole, both = [one for page in pages for one in page[:1]], [one for page in pages for one in page]
    words = _vocabulary(whole)
    return assemble(words, [fit(whole, words, BATCH_PAGES, seed=0), fit(both, words, 2 * BATCH_PAGES, seed=1)])


def assemble(words: np.ndarray, members: Sequence[dict[str, np.ndarray]]) -> Networks:
    stacked = {name: np.array([member[name] for member in members], np.float16) for name in members[0]}
    return Networks(HintVocabulary(words), stacked)


def fit(examples: Sequence[Example], words: np.ndarray, batch_size: int, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    known = HintVocabulary(words)
    # A small set counts for more than its size, as it may be the only one with its languages.
    sizes = Counter(one.set_name for one in examples)
    examples = [one for one in examples for _ in range(round((max(sizes.values()) / sizes[one.set_name]) ** 0.5))]
    weights = _first_weights(examples[0].shape.features.shape[1], len(known.words))
    trained = [weight.requires_grad_() for weight in weights.values()]
    weights["zero"] = torch.zeros(())
    optimiser = torch.optim.AdamW(trained, weight_decay=WEIGHT_DECAY, fused=True)
    batches = -(-len(examples) // batch_size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * batches, pct_start=0.15)
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(examples)), batches):
            batch = [examples[number] for number in chosen]
            names = np.concatenate([_some_words(known, one.shape.words, random) for one in batch])
            first_words = known.rows(np.concatenate([one.shape.first_words for one in batch]))
            first_words *= random.random(len(first_words)) > WORD_DROPOUT
            shape = _joined([one.shape for one in batch])
            guesses = forward(torch, _thinned(weights), shape, torch.from_numpy(names), torch.from_numpy(first_words))
            optimiser.zero_grad()
            _loss(batch, guesses).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimiser.step()
            schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _thinned(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Dropout, the same for every node: the blocks of a page are too alike for one mask each to hide anything."""
    layers = [name for name in weights if name + "_bias" in weights]
    return weights | {
        name: weights[name] * (torch.rand(len(weights[name]), 1) > DROPOUT) / (1 - DROPOUT) for name in layers
    }


def _vocabulary(examples: Sequence[Example]) -> np.ndarray:
    by_host = defaultdict(set)
    for one in examples:
        by_host[one.host].update(one.shape.words.tolist(), one.shape.first_words.tolist())
    hosts = Counter(word for words in by_host.values() for word in sorted(words))
    words = np.array([0, *(word for word, count in hosts.most_common() if count >= MIN_HOSTS)], np.uint64)
    return words[np.sort(np.unique(slots(words), return_index=True)[1])]


def _some_words(known: HintVocabulary, words: np.ndarray, random: np.random.Generator) -> np.ndarray:
    rows = known.rows(words)
    hidden = random.random(len(known.words)) < (1 if random.random() < BARE_PAGES else WORD_DROPOUT)
    is_tag = known.words >> np.uint64(56) == 1
    hidden[is_tag] = random.random(np.count_nonzero(is_tag)) < WORD_DROPOUT / 3
    return rows * ~hidden[rows]


def _first_weights(features: int, words: int) -> dict[str, torch.Tensor]:
    def dense(inputs: int, *outputs: int) -> torch.Tensor:
        return torch.randn(inputs, *outputs) / inputs**0.5

    layer_inputs = {
        "nodes": features + WORD_WIDTH,
        "first": WIDTH + DOWN_WIDTH + WORD_WIDTH,
        "boxes": WIDTH + SHARED + 3,
        "second": 2 * WIDTH + DOWN_WIDTH + 1 + 3 * SHARED,
    }
    weights = {"word_table": torch.randn(words, WORD_WIDTH) / 100, "claim": dense(WIDTH)}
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
    shifts = dict.fromkeys(["first", "last", "previous", "following", "by_kin", "kin_start", "kin_end"], blocks)
    shifts |= dict.fromkeys(["opened", "closed", "by_last"], boxes) | dict.fromkeys(["word_start", "word_end"], words)
    shifts["root"] = blocks[-1] + boxes[:-1] - np.diff(blocks)
    shifts["boxes_end"] = shifts["root"]
    columns = {}
    for field in fields(Outline):
        parts = [getattr(shape, field.name) for shape in shapes]
        if field.name in shifts:
            parts = [part + shift for part, shift in zip(parts, shifts[field.name], strict=False)]
        if field.name in _PER_NODE:
            halves = [np.split(part, [len(shape.sizes)]) for part, shape in zip(parts, shapes, strict=True)]
            parts = [half[0] for half in halves] + [half[1] for half in halves]
        columns[field.name] = torch.from_numpy(np.concatenate(parts))
    return Outline(**columns)


def _loss(batch: Sequence[Example], guesses: Sequence[torch.Tensor]) -> torch.Tensor:
    """Cross-entropy and one less the expected F1 of each page, for all three guesses."""
    shares = torch.from_numpy(np.concatenate([one.shares for one in batch]))
    weights = torch.from_numpy(np.concatenate([one.weights for one in batch]))
    page = torch.from_numpy(np.repeat(np.arange(len(batch)), [len(one.shares) for one in batch]))

    def per_page(values: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(batch)).index_add(0, page, values)

    balanced = weights / per_page(weights).sqrt()[page]
    loss = torch.zeros(())
    for guess, importance in zip(guesses, GUESS_IMPORTANCE, strict=True):
        entropy = torch.nn.functional.binary_cross_entropy(
            guess.clip(0, 1) * 0.998 + 0.001, shares, balanced, reduction="sum"
        )
        kept = guess * weights
        misses = (1 - 2 * per_page(kept * shares) / (per_page(kept) + 1)).sum()
        loss = loss + importance * (entropy + misses)
    return loss / len(batch)


def save(model: Networks) -> None:
    path = Path(network.__file__).with_name(network.WEIGHTS_FILE)
    np.savez_compressed(path, words=model.vocabulary.words, **model.weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    save(train([examples_of(page) for page in read_sets(parser.parse_args().sets)]))


if __name__ == "__main__":
    main()
