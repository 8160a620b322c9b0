"""On which inputs is everything timed? Three sizes and three odd shapes, from sites that nothing was tuned to."""

import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import turbohtml

from bench.harness import work
from bench.inputs.sites import SITES

_TINY_PAGES, _PAGES_TO_A_FOLDER = 50_000, 250
_QUERIES = 15
_WORD = re.compile(r"\b[a-z]{4,}\b|[\u4e00-\u9fff]{2}")


@dataclass(frozen=True)
class Shape:
    """A site with a start page that links to all its pages, and a saved listing of the same files."""

    name: str
    folder: Path
    listing: Path
    pages: list[Path]
    words: list[str]  # From the running text of its pages.
    common_word: str

    @property
    def pairs(self) -> list[str]:
        return [" ".join(pair) for pair in pairwise(self.words)]


def _copy(*names: str) -> Callable[[Path], None]:
    def fill(folder: Path) -> None:
        for name in names:
            shutil.copytree(SITES[name].folder, folder / name, ignore_dangling_symlinks=True, ignore=_documents)

    return fill


def _documents(_: str, names: list[str]) -> list[str]:
    """Those have their own benchmark."""
    return [name for name in names if name.endswith((".txt", ".pdf", ".gz"))]


def _one_huge_page(folder: Path) -> None:
    (folder / "all.html").write_bytes(b"".join(page.read_bytes() for page in SITES["sqlite"].pages()))


def _many_tiny_pages(folder: Path) -> None:
    words, chance = _words(SITES["sqlite"].pages()), random.Random(1)
    for number in range(_TINY_PAGES):
        page = folder / str(number // _PAGES_TO_A_FOLDER) / f"{number}.html"
        page.parent.mkdir(exist_ok=True)
        title, text = (" ".join(chance.choices(words, k=length)) for length in (3, 20))
        page.write_text(f"<title>{title}</title><h2>{title}</h2><p>{text} <a href={number ^ 1}.html>next</a>")


_FILLERS = {
    "Tiny": _copy("maint-guide"),
    "Usual": _copy("sqlite"),
    "Tenfold": _copy("linux", "cppreference"),
    "Chinese": _copy("gimp-zh"),
    "One huge page": _one_huge_page,
    "Many tiny pages": _many_tiny_pages,
}


def shapes() -> list[Shape]:
    return [_shape(name, fill) for name, fill in _FILLERS.items() if work.wanted(name)]


def _shape(name: str, fill: Callable[[Path], None]) -> Shape:
    home = work.folder("shapes", name.lower().replace(" ", "-"))
    folder, listing = home / "site", home / "ls-lR"
    if not listing.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        fill(folder)
        _write_contents(folder)
        listed = subprocess.run(["ls", "-lR"], cwd=folder, env={"LC_ALL": "C"}, capture_output=True, check=True)
        listing.write_bytes(listed.stdout)
    pages = sorted(page for page in folder.rglob("*.html") if page.name != "contents.html")
    words = _words(pages)
    if name == "Chinese":
        words = [word for word in words if not word.isascii()]
    return Shape(
        name, folder, listing, pages, random.Random(1).choices(words, k=_QUERIES), *Counter(words).most_common(1)[0][:1]
    )


def _write_contents(folder: Path) -> None:
    for child in sorted(folder.iterdir()):
        if child.is_dir() and any(child.rglob("*.html")):
            _write_contents(child)
    targets = sorted(
        path.relative_to(folder) for pattern in ("*.html", "*/contents.html") for path in folder.glob(pattern)
    )
    (folder / "contents.html").write_text(
        "".join(f'<a href="./{target}">{target}</a>\n' for target in targets), "utf-8"
    )


def _words(pages: list[Path]) -> list[str]:
    sample = random.Random(1).sample(pages, min(len(pages), 100))
    paragraphs = (
        paragraph for page in sample for paragraph in turbohtml.parse(page.read_text("utf-8", "replace")).select("p")
    )
    return [word for paragraph in paragraphs for run in paragraph.strings for word in _WORD.findall(run)]
