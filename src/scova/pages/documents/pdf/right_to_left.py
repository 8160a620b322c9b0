"""In which order is a line of Arabic or Hebrew read?

A PDF holds glyphs, in whatever order its writer drew them, and PDFium's guess at the reading order is often wrong: a
word or a ligature comes backwards, or a vowel mark parts its word. So such a line is put together again from where its
glyphs stand.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import isclose
from statistics import median

# The shares of a line's height from which a gap may be a space, and is one.
_LEAST_SPACE, _SURE_SPACE = 0.1, 0.25
_LIGATURES = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
_LAM_ALEF = re.compile("^([اآأإ])ل$")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")
# Over each glyph's direction: Latin words with the numbers and signs among them, or a number.
_LEFT_TO_RIGHT = re.compile(r"L(?:[^R]*[LD])?%?|D(?:[.D]*D)?%?")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")


@dataclass
class Glyph:
    """One or more characters that are drawn as one."""

    text: str
    left: float
    right: float
    height: float

    @property
    def width(self) -> float:
        return self.right - self.left


def in_reading_order(characters: Iterable[Glyph], page_is_right_to_left: bool) -> str:
    """A line's text, from the characters that are drawn on it, as PDFium lists them."""
    glyphs = _spaced(_with_marks(_ligatures(list(characters))))
    kinds = "".join(_direction(glyph.text) for glyph in glyphs)
    texts = [glyph.text for glyph in glyphs]
    ends = kinds.strip(" .%D")
    if "L" not in ends[:1] + ends[-1:] or (ends[0] != ends[-1] and page_is_right_to_left):
        texts, kinds, turned = texts[::-1], kinds[::-1], _left_to_right_runs(kinds[::-1])
    else:
        turned = [run.span() for run in _RIGHT_TO_LEFT.finditer(kinds)]
        turned += [
            (start + at, start + end)
            for start, stop in turned
            for at, end in _left_to_right_runs(kinds[start:stop][::-1])
        ]
    for start, end in turned:
        texts[start:end] = texts[start:end][::-1]
    return _paired("".join(texts))


def _left_to_right_runs(kinds: str) -> list[tuple[int, int]]:
    """Of glyphs listed from the right."""
    size = len(kinds)
    return [(size - run.end(), size - run.start()) for run in _LEFT_TO_RIGHT.finditer(kinds[::-1])]


def _ligatures(characters: list[Glyph]) -> list[Glyph]:
    """The characters of one glyph share a box. Where PDFium turned a word round, it turned them too."""
    glyphs = []
    for _, sharing in groupby(characters, lambda it: (it.left, it.right)):
        first, *others = sharing
        glyphs.append(Glyph("".join(it.text for it in (first, *others)), first.left, first.right, first.height))
    was_turned = 2 * sum(one.left > other.left for one, other in pairwise(glyphs)) >= len(glyphs) - 1
    for glyph in glyphs:
        if was_turned and _direction(glyph.text) == "R":
            glyph.text = glyph.text[::-1]
        letters = sorted(_LAM_ALEF.sub(r"ل\1", glyph.text), key=_is_mark) if glyph.text.strip() else " "
        glyph.text = _LIGATURES.sub(_ordinary, "".join(letters).replace(" ", "") or " ")
    return glyphs


def _with_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """From left to right, with each vowel mark after the letter that it stands on."""
    letters = sorted((it for it in glyphs if not _is_mark(it.text[0])), key=lambda it: it.left + it.right)
    bearers, placed = [it for it in letters if it.text != " "], []
    for mark in (it for it in glyphs if bearers and _is_mark(it.text[0])):
        middle = (mark.left + mark.right) / 2
        # Where a writer spells out what a letter with its marks says, PDFium deals out their box in equal shares.
        sharing = [
            it for it in bearers if isclose(it.width, mark.width, rel_tol=1e-3) and 0 < it.right - middle < 4 * it.width
        ]
        bearer = min(sharing or bearers, key=lambda it: max(it.left - middle, middle - it.right))
        placed.append((bearer, mark))
    for bearer, mark in placed:
        bearer.text += mark.text
        bearer.left = min(bearer.left, mark.left)
    return letters


def _spaced(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """With a space in each gap. PDFium's own guesses have no width and no place, but their number is a guide."""
    drawn = [it for it in glyphs if it.text != " " or it.width > 0]
    gaps = [0 if " " in (one.text, other.text) else other.left - one.right for one, other in pairwise(drawn)]
    height, guessed = median([it.height for it in drawn] or [0]), len(glyphs) - len(drawn)
    least = min([*sorted(gaps, reverse=True)[:guessed], _SURE_SPACE * height])
    spaced = list(drawn[:1])
    for gap, glyph in zip(gaps, drawn[1:], strict=True):
        if gap >= least and gap > _LEAST_SPACE * height:
            spaced.append(Glyph(" ", glyph.left - gap, glyph.left, height))
        spaced.append(glyph)
    return spaced


def _paired(line: str) -> str:
    """Some writers give a bracket by its shape, and others by its meaning. An opening one has a space before it."""
    return re.sub(r"(?<!\S)[)\]}](?=\w)|(?<=\w)[(\[{](?![\w)\]}])", lambda it: it[0].translate(_MIRRORED), line)


def _direction(text: str) -> str:
    """R, L, D for a digit, `.` for what may stand inside a number, `%` for what may stand beside one, or a space."""
    kind = unicodedata.bidirectional(min(text, key=_is_mark))
    return {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": ".", "ES": ".", "ET": "%"}.get(kind, " ")


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) == "Mn"


def _ordinary(shaped: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", shaped[0]).lstrip()
