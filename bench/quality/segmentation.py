"""How well is Chinese split into words, by the treebank UD Chinese-GSDSimp?

The treebank parts a number from its unit (`2004 年`), and Scova keeps them together on purpose, so the score is given
both as it is and with the two parted again.
$SCOVA_RELEVANCE_DATA/ud-zh-gsdsimp/gold.txt.xz has a sentence a line, spaces between words.
"""

import lzma
import os
import re
import sys
import time
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

import rjieba

from bench.harness.report import duration, table
from scova.text.dictionary import split

_NUMBER_AND_UNIT = re.compile(r"([\d.,]*\d)([\u4e00-\u9fff]+)")


def run() -> None:
    folder = os.environ.get("SCOVA_RELEVANCE_DATA") or sys.exit("set SCOVA_RELEVANCE_DATA to the folder of judged sets")
    with lzma.open(Path(folder, "ud-zh-gsdsimp", "gold.txt.xz"), "rt", encoding="utf-8") as file:
        gold = [line.split() for line in file if line.strip()]
    splitters: dict[str, Callable[[str], list[str]]] = {
        "Scova": split,
        "Scova, numbers parted from units": _split_parting_units,
        "rjieba alone, HMM off": lambda text: rjieba.cut(text, False),
        "rjieba alone, HMM on": lambda text: rjieba.cut(text, True),
    }
    rows = [[name, *_scores(splitter, gold)] for name, splitter in splitters.items()]
    table(f"Word segmentation, {len(gold)} sentences", ["splitter", "precision", "recall", "F1", "a sentence"], rows)


def _split_parting_units(text: str) -> list[str]:
    matches = [(word, _NUMBER_AND_UNIT.fullmatch(word)) for word in split(text)]
    return [part for word, match in matches for part in (match.groups() if match else [word])]


def _scores(splitter: Callable[[str], list[str]], gold: list[list[str]]) -> list[str]:
    splitter("预热一下")
    started = time.process_time()
    found = [splitter("".join(words)) for words in gold]
    seconds = (time.process_time() - started) / len(gold)
    right = sum(len(_spans(ours) & _spans(theirs)) for ours, theirs in zip(found, gold, strict=True))
    precision, recall = right / sum(map(len, found)), right / sum(map(len, gold))
    return [
        f"{precision:.3f}",
        f"{recall:.3f}",
        f"{2 * precision * recall / (precision + recall):.3f}",
        duration(seconds),
    ]


def _spans(words: list[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))
