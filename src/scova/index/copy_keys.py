"""What does a segment store of each page, so that its copies can be found without reading it?"""

import re
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from scova.columns.runs import run_starts
from scova.columns.spans import mix
from scova.columns.strings import Strings
from scova.columns.types import Bytes, Floats, Ints, Keys, Mask
from scova.index.parsed.body import Body
from scova.index.postings.roles import KIND, TextRole
from scova.pages.copy_marks import VERSION_WORDS, CopyForm, CopyMarks, copy_marks

_SKETCH_BYTES = 64
_NO_WORD = np.iinfo(np.uint32).max
_TOKENS_AT_ONCE = 1 << 16
_FORM_SHIFT, _AGE_SHIFT = 60, 19
_MAX_AGE = (1 << _FORM_SHIFT - _AGE_SHIFT) - 1
_MAX_NAME_CHARACTERS = 200
_TITLE_BREAK = re.compile(r" [-–—|·•»:]+ | [(\[]")
_NUMBERING = re.compile(rf"\bv?\d[\w.]*|\b(?:{'|'.join(sorted(VERSION_WORDS))})\b|\W")


@dataclass(frozen=True, eq=False, repr=False)
class CopyKeys:
    """One row a page. Keys are hashes; `page`, `in_any_version` and `root` are those of its `CopyMarks`."""

    # Whether any page has a version, or a form other than PAGE.
    has_marks: bool
    page: Keys
    in_any_version: Keys
    # 0 for a page with no version.
    root: Keys
    # Whether a version in its URL is a bare number.
    is_doubtful: Mask
    # Of copies, the least is shown: by form, then version, then the URL's length.
    preference: Ints
    # Its heading or title, as it stands and without numbers.
    name: Keys
    bare_name: Keys
    # Its language with all its text, chrome included; 0 for a page with no named version.
    text: Keys
    # A row of bytes that stands for the words of its content.
    sketch: Bytes

    @property
    def form(self) -> Ints:
        return self.preference >> _FORM_SHIFT


def likeness(ones: Bytes, others: Bytes) -> Floats:
    """For pairs of sketches: about what share of the words in either page both have."""
    used = (ones | others) != 0
    return _count(used & (ones == others)) / np.maximum(_count(used), 1)


def build_copy_keys(body: Body, roles: Bytes) -> CopyKeys:
    urls, kinds = body.facts.url.tolist(), body.facts.labels["kind"].tolist()
    # Of a file that was not read only the name is known, and two releases of an archive are two files.
    marks = [
        copy_marks(url) if kind in ("page", "document") else _unmarked(url)
        for url, kind in zip(urls, kinds, strict=True)
    ]
    roots = [it.versions.root for it in marks]
    names, sketch = _names(body, roles, marks), _sketches(body, roles)
    languages = mix(Strings.of([it.partition("-")[0] for it in body.facts.labels["language"].tolist()]).hashes())
    # Two scans have the same text: none.
    checksums = _text_checksums(body, marks) * (sketch.any(axis=1) | np.array([kind == "page" for kind in kinds]))
    return CopyKeys(
        has_marks=any(roots) or any(it.form for it in marks),
        page=_hashes([it.page for it in marks]),
        in_any_version=_hashes([it.in_any_version for it in marks]),
        root=_hashes(roots) * np.array(list(map(bool, roots))),
        is_doubtful=np.array([it.versions.bare_number is not None for it in marks]),
        preference=np.array(list(map(_preference, urls, marks)), np.int64),
        name=_hashes(names),
        bare_name=_hashes([_NUMBERING.sub("", it) for it in names]),
        text=mix(checksums ^ languages) * (checksums != 0),
        sketch=sketch,
    )


def _unmarked(url: str) -> CopyMarks:
    return CopyMarks(CopyForm.PAGE, url, url, copy_marks("").versions)


def _hashes(texts: list[str]) -> Keys:
    return Strings.of(texts).hashes()


def _count(marked: Mask) -> Ints:
    return np.bitwise_count(np.packbits(marked).view(np.uint64))


def _preference(url: str, marks: CopyMarks) -> int:
    tie_break = min(len(url), 255) << 11 | crc32(url.encode()) >> 21
    return marks.form << _FORM_SHIFT | min(marks.versions.age, _MAX_AGE) << _AGE_SHIFT | tie_break


def _names(body: Body, roles: Bytes, marks: list[CopyMarks]) -> list[str]:
    """A page's first main heading, unless the start of its title says more. The rest of a title names the site."""
    pages, starts = body.pages, body.tokens.block_tokens
    blocks = np.flatnonzero(starts[:-1] < starts[1:])
    blocks = blocks[roles.take(starts.take(blocks)) & KIND == TextRole.HEADING.value]
    owners = pages.page_blocks.searchsorted(blocks, "right") - 1
    firsts = run_starts(owners)
    texts = map(
        pages.text_between, pages.block_start[blocks[firsts]].tolist(), pages.block_end[blocks[firsts]].tolist()
    )
    headings = dict(zip(owners[firsts].tolist(), texts, strict=True))
    names = []
    for page, title in enumerate(body.facts.title.tolist()):
        heading = headings.get(page, "")[:_MAX_NAME_CHARACTERS].strip(" \n¶§#").lower()
        opening = _TITLE_BREAK.split(title[:_MAX_NAME_CHARACTERS], 1)[0].lower()
        # The first page of a version's folder may be about that release, with its number anywhere in the title.
        is_front = marks[page].page == marks[page].versions.root
        names.append(opening if opening.startswith(heading) or (is_front and heading in opening) else heading)
    return names


def _text_checksums(body: Body, marks: list[CopyMarks]) -> Keys:
    text, bounds = body.pages.text.data, pairwise(body.pages.page_text.tolist())
    sums = [
        (end - start) << 32 | crc32(text[start:end]) if it.versions.names else 0
        for it, (start, end) in zip(marks, bounds, strict=True)
    ]
    return np.array(sums, np.uint64)


def _sketches(body: Body, roles: Bytes) -> Bytes:
    """One-permutation MinHash: a word's hash picks a byte of the row, and the least hash there sets it. 0 is unset."""
    page_tokens = body.tokens.page_tokens
    hashes = (mix(body.word_keys.copy()) >> np.uint64(32)).astype(np.uint32).take(body.vocabulary.form_word)
    least = np.full(len(body.facts) * _SKETCH_BYTES, _NO_WORD, np.uint32)
    cuts = run_starts(page_tokens[:-1] // _TOKENS_AT_ONCE).tolist()
    for first, last in pairwise([*cuts, len(body.facts)]):
        tokens = slice(page_tokens[first], page_tokens[last])
        words, own = hashes.take(body.tokens.form[tokens]), roles[tokens]
        words[(own == TextRole.CHROME.value) | (own & KIND == TextRole.TITLE.value)] = _NO_WORD
        cells = np.repeat(np.arange(first, last) * _SKETCH_BYTES, np.diff(page_tokens[first : last + 1]))
        cells += words & _SKETCH_BYTES - 1
        np.minimum.at(least, cells, words)
    return np.where(least == _NO_WORD, 0, least // _SKETCH_BYTES % 255 + 1).astype(np.uint8).reshape(-1, _SKETCH_BYTES)
