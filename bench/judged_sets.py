"""What are the judged sets, and how is a ranking scored against them?

$SCOVA_RELEVANCE_DATA names a folder with a subfolder for each set. That holds `queries.jsonl.xz` (id, text),
`qrels.tsv` (a header, then query id, document id and grade) and, unless the documents are a real site's pages,
`corpus.jsonl.xz` (id, title, text).
"""

import html
import json
import lzma
import math
import os
import re
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench import sites

# A manual's own index gives the answers away.
_INDEX_PAGE = re.compile(r"genindex.*|bookindex|py-modindex|search")


@dataclass(frozen=True)
class Judged:
    text: str
    grades: dict[str, int]


@dataclass(frozen=True)
class JudgedSet:
    """A known-item set is searched as typed and scored by MRR@10; the others with any word, by nDCG@10."""

    name: str
    language: str
    target: float
    site: str | None = None

    @property
    def measure(self) -> str:
        return "MRR@10" if self.site else "nDCG@10"

    def queries(self) -> list[Judged]:
        """Weights are tuned on the first, the third and so on. The others are held out."""
        grades: dict[str, dict[str, int]] = defaultdict(dict)
        for line in self._file("qrels.tsv").read_text("utf-8").splitlines()[1:]:
            query, document, grade = line.split("\t")
            if int(grade):
                grades[query][document] = int(grade)
        return [Judged(row["text"], grades[row["id"]]) for row in self._rows("queries")]

    def documents(self) -> list[dict[str, str]]:
        return self._rows("corpus")

    def write_site(self, folder: Path) -> dict[str, str]:
        """Write the documents as pages, and give the document id of each page's path."""
        ids = {}
        if self.site:
            site = sites.SITES[self.site]
            for page in site.pages():
                if not _INDEX_PAGE.fullmatch(page.stem):
                    path = page.relative_to(site.folder).as_posix()
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(page, folder / path)
                    ids[path] = path
            return ids
        folder.mkdir(parents=True, exist_ok=True)
        for number, row in enumerate(self.documents()):
            title, text = html.escape(row["title"]), html.escape(row["text"])
            page = f'<!doctype html><html lang="{self.language}"><meta charset="utf-8"><title>{title}</title><p>{text}'
            # A name of no meaning, since files are found by their names too.
            path = f"zq{number}zq.html"
            (folder / path).write_text(page, "utf-8")
            ids[path] = row["id"]
        return ids

    def score(self, ranking: list[str], query: Judged) -> float:
        grades = [query.grades.get(document, 0) for document in ranking[:10]]
        if self.site:
            return next((1 / rank for rank, grade in enumerate(grades, 1) if grade), 0.0)
        return _gain(grades) / _gain(sorted(query.grades.values(), reverse=True)[:10])

    def _rows(self, name: str) -> list[dict[str, str]]:
        with lzma.open(self._file(f"{name}.jsonl.xz"), "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def _file(self, name: str) -> Path:
        if "SCOVA_RELEVANCE_DATA" not in os.environ:
            sys.exit("set SCOVA_RELEVANCE_DATA to the folder of judged sets; bench/judged_sets.py gives its layout")
        return Path(os.environ["SCOVA_RELEVANCE_DATA"], self.name, name)


SETS = (
    JudgedSet("known-item-python", "en", 0.90, site="python"),
    JudgedSet("known-item-postgresql", "en", 0.83, site="postgresql"),
    JudgedSet("scifact", "en", 0.70),
    JudgedSet("squad-it", "it", 0.852),
    JudgedSet("libreoffice-it", "it", 0.657),
    JudgedSet("libreoffice-zh", "zh", 0.649),
    JudgedSet("jsquad", "ja", 0.949),
    JudgedSet("cmrc2018", "zh", 0.985),
    JudgedSet("drcd", "zh", 0.960),
)


def _gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))
