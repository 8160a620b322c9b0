"""What are the judged sets, and how is a ranking scored against them?

$SCOVA_RELEVANCE_DATA names a folder with a subfolder for each set that is not in `bench/own_words` and not made by
`office_help`. That holds `queries.jsonl.xz` (id, text), `qrels.tsv` (a header, then query id, document id and grade)
and, unless the documents are a real site's pages, `corpus.jsonl.xz` (id, title, text).
"""

import html
import json
import lzma
import math
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.inputs import office_help, rewording, sites

OWN_WORDS = Path(__file__).parent.with_name("own_words")

# A manual's own index gives the answers away.
_INDEX_PAGE = re.compile(r"(genindex.*|bookindex|py-modindex|search)\.html")
# HomeBank's help asks not to be indexed. Scova would obey, and the peers would not.
_NOINDEX = re.compile(rb"<meta[^>]*noindex[^>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Judged:
    text: str
    grades: dict[str, int]


@dataclass(frozen=True)
class Corpus:
    """Documents that come with their queries, scored by nDCG@10."""

    name: str
    language: str

    measure = "nDCG@10"

    @cached_property
    def documents(self) -> list[dict[str, str]]:
        """The id, title and text of each."""
        return _rows(self.name, "corpus")

    def write_site(self, folder: Path) -> dict[str, str]:
        """Write the documents as pages, and give the document id of each page's path."""
        ids = {}
        folder.mkdir(parents=True, exist_ok=True)
        for number, row in enumerate(self.documents):
            title, text = html.escape(row["title"]), html.escape(row["text"])
            page = f'<!doctype html><html lang="{self.language}"><meta charset="utf-8"><title>{title}</title><p>{text}'
            # A name of no meaning, since files are found by their names too.
            path = f"zq{number}zq.html"
            (folder / path).write_text(page, "utf-8")
            ids[path] = row["id"]
        return ids

    def score(self, ranking: list[str], query: Judged) -> float:
        grades = [query.grades.get(document, 0) for document in ranking[:10]]
        return _gain(grades) / _gain(sorted(query.grades.values(), reverse=True)[:10])


class Manual(Corpus):
    """The pages of the real site of this name, scored by MRR@10. A page's id is its path."""

    measure = "MRR@10"

    @cached_property
    def documents(self) -> list[dict[str, str]]:
        return [sites.SITES[self.name].document(page) for page in self._pages().values()]

    def write_site(self, folder: Path) -> dict[str, str]:
        pages = self._pages()
        for path, page in pages.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(_NOINDEX.sub(b"", page.read_bytes()))
        return {path: path for path in pages}

    def score(self, ranking: list[str], query: Judged) -> float:
        return next((1 / rank for rank, path in enumerate(ranking[:10], 1) if path in query.grades), 0.0)

    def _pages(self) -> dict[str, Path]:
        site = sites.SITES[self.name]
        folder = site.folder
        pages = {page.relative_to(folder).as_posix(): page for page in site.pages()}
        return {path: page for path, page in pages.items() if not _INDEX_PAGE.fullmatch(path)}


class OfficeHelp(Corpus):
    """LibreOffice's help in this language, made from Debian's package."""

    @cached_property
    def documents(self) -> list[dict[str, str]]:
        return office_help.judged_help(self.language)["documents"]


@dataclass(frozen=True)
class JudgedSet:
    """Queries from $SCOVA_RELEVANCE_DATA. `targets` are for the default install and for the larger model."""

    name: str
    corpus: Corpus
    targets: tuple[float, float] | None = None

    def parts(self, held_out: bool) -> dict[str, list[Judged]]:
        """The queries of each score; a target is for the first. Weights are tuned on queries 1, 3, 5 and so on."""
        queries = self._queries()
        return {"all": queries, "held out": queries[1::2]} if held_out else {"all": queries}

    def _queries(self) -> list[Judged]:
        return _judged(self.name)


class OfficeHelpSet(JudgedSet):
    """Queries from the help's keyword index. The target is a margin above Lucene."""

    MARGIN = 0.03

    def _queries(self) -> list[Judged]:
        queries = office_help.judged_help(self.corpus.language)["queries"]
        return [Judged(text, dict.fromkeys(pages, 1)) for text, pages in queries]


class OwnWordsSet(JudgedSet):
    """Queries from `bench/own_words`."""

    def parts(self, held_out: bool) -> dict[str, list[Judged]]:
        return {half: self._half(half) for half in (("tuning", "held out") if held_out else ("tuning",))}

    def _half(self, half: str) -> list[Judged]:
        lines = (OWN_WORDS / f"{self.corpus.name}.{half.replace(' ', '-')}.tsv").read_text("utf-8").splitlines()
        return [Judged(text, dict.fromkeys(paths, 1)) for text, *paths in (line.split("\t") for line in lines)]


class TuningSet(OwnWordsSet):
    """Queries from `bench/own_words` for a site that has no held-out half."""

    def parts(self, held_out: bool) -> dict[str, list[Judged]]:
        return {"tuning only": self._half("tuning")}


@dataclass(frozen=True)
class RewordedSet:
    """Another set's queries, each changed by `reword`. `target` turns their unchanged score into the one to reach."""

    name: str
    original: JudgedSet
    reword: Callable[[list[str], list[dict[str, str]]], dict[str, str]]
    target: Callable[[float], float]

    @property
    def corpus(self) -> Corpus:
        return self.original.corpus

    def parts(self, held_out: bool) -> dict[str, list[Judged]]:
        return {
            part: [Judged(self._texts[query.text], query.grades) for query in queries if query.text in self._texts]
            for part, queries in self.original.parts(held_out).items()
        }

    def unchanged(self) -> list[Judged]:
        """The original of each query. Those that `reword` could not change are left out."""
        return [query for query in _judged(self.original.name) if query.text in self._texts]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return self.reword([query.text for query in _judged(self.original.name)], self.corpus.documents)


_PYTHON, _POSTGRESQL = Manual("python", "en"), Manual("postgresql", "en")
_KNOWN_ITEM = (
    JudgedSet("known-item-python", _PYTHON, (0.935, 0.935)),
    JudgedSet("known-item-postgresql", _POSTGRESQL, (0.885, 0.885)),
)
_OWN_WORDS_LANGUAGES = {
    "apache-en": "en",
    "django": "en",
    "gnucash": "en",
    "gimp-it": "it",
    "handbook-de": "de",
    "install-zh": "zh",
}
_TUNING_SITES = ("libreoffice-en", "homebank", "lilypond", "hugin", "sqlite", "git", "postfix", "octave")
_HELP_LANGUAGES = ("de", "fr", "ko", "ja", "cs", "pl", "ru", "nl", "sv", "fi", "hu", "tr", "el", "es", "sl", "vi", "km")
SETS = (
    JudgedSet("own-words-python", _PYTHON, (0.65, 0.75)),
    JudgedSet("own-words-postgresql", _POSTGRESQL, (0.55, 0.68)),
    *(OwnWordsSet(f"own-words-{site}", Manual(site, language)) for site, language in _OWN_WORDS_LANGUAGES.items()),
    *(TuningSet(f"own-words-{site}", Manual(site, "en")) for site in _TUNING_SITES),
    *_KNOWN_ITEM,
    *(RewordedSet(f"typo-{it.corpus.name}", it, rewording.typos, lambda clean: 0.95 * clean) for it in _KNOWN_ITEM),
    *(
        RewordedSet(f"question-{it.corpus.name}", it, rewording.questions, lambda clean: clean - 0.02)
        for it in _KNOWN_ITEM
    ),
    *(
        JudgedSet(name, Corpus(name, language), targets)
        for name, language, targets in (
            ("scifact", "en", (0.71, 0.74)),
            ("squad-it", "it", (0.856, 0.856)),
            ("libreoffice-it", "it", (0.684, 0.684)),
            ("libreoffice-zh", "zh", (0.695, 0.695)),
            ("jsquad", "ja", (0.953, 0.953)),
            ("cmrc2018", "zh", (0.994, 0.994)),
            ("drcd", "zh", (0.970, 0.970)),
        )
    ),
    *(OfficeHelpSet(f"help-{it}", OfficeHelp(f"help-{it}", it)) for it in _HELP_LANGUAGES),
)


def _judged(name: str) -> list[Judged]:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in _file(name, "qrels.tsv").read_text("utf-8").splitlines()[1:]:
        query, document, grade = line.split("\t")
        if int(grade):
            grades[query][document] = int(grade)
    return [Judged(row["text"], grades[row["id"]]) for row in _rows(name, "queries")]


def _rows(name: str, kind: str) -> list[dict[str, str]]:
    with lzma.open(_file(name, f"{kind}.jsonl.xz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _file(name: str, file: str) -> Path:
    if "SCOVA_RELEVANCE_DATA" not in os.environ:
        sys.exit("set SCOVA_RELEVANCE_DATA to the folder of judged sets; bench/inputs/judged_sets.py gives its layout")
    return Path(os.environ["SCOVA_RELEVANCE_DATA"], name, file)


def _gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))
