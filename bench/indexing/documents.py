"""How fast is a folder of documents indexed, beside Xapian's omindex and the plain cost of reading them?"""

import random
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import pypdfium2

import scova
from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, ratio, table

_SPEED_TARGET = 2
_TINY_TEXTS, _TINY_PDFS = 10_000, 200
_TINY_WORDS = 60

# One process that only takes the text out, as a script of one's own would.
_PLAIN_READ = """
import pathlib, sys, pypdfium2
for path in pathlib.Path(sys.argv[1]).iterdir():
    if path.suffix != ".pdf":
        path.read_text("utf-8")
        continue
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def run() -> None:
    work.program("pdftotext", "poppler-utils")
    manuals = _pdfs("texlive-latex-recommended-doc")
    inputs: dict[str, Callable[[Path], object]] = {
        "A few PDFs": lambda folder: _copy(manuals[:100:40], folder),
        "A usual number": lambda folder: _copy(manuals[:100:10], folder),
        "Ten times that": lambda folder: _copy(manuals[:100], folder),
        "One huge PDF": lambda folder: _copy([max(_pdfs("r-doc-pdf"), key=lambda it: it.stat().st_size)], folder),
        "Tiny PDFs": _tiny_pdfs,
        "Tiny text files": _tiny_texts,
    }
    table(
        "Index a folder of documents",
        ["Input", "Files", "Size", "Scova", "CPU", "Memory", "Plain read", "Ratio", "Xapian", "CPU", "Ratio"],
        [[name, *_figures(fill)] for name, fill in inputs.items()],
    )


def _figures(fill: Callable[[Path], object]) -> list[str]:
    with work.scratch() as folder, work.scratch() as scratch:
        fill(folder)
        files, index = len(list(folder.iterdir())), scratch / "index"
        plain = measure([sys.executable, "-c", _PLAIN_READ, folder])
        ours = measure([work.SCOVA, "crawl", "--index", index, folder], fresh=[index])
        with scova.Index(index) as built:
            if unread := [entry.url for entry in built.log() if entry.reason != "duplicate"]:
                raise SystemExit(f"Scova did not read {unread[0]}")
        peer = None
        if work.wanted("Xapian"):
            omindex = work.program("omindex", "xapian-omega")
            peer = measure([omindex, "--db", index, "--url", "/", folder], fresh=[index])
        return [
            f"{files:,}",
            mebibytes(work.size_bytes(folder)),
            duration(ours.seconds),
            duration(ours.cpu_seconds),
            mebibytes(ours.peak_bytes),
            duration(plain.seconds),
            ratio(plain.seconds, ours.seconds),
            duration(peer.seconds) if peer else "",
            duration(peer.cpu_seconds) if peer else "",
            ratio(peer.seconds, ours.seconds, _SPEED_TARGET) if peer else "",
        ]


def _pdfs(package: str) -> list[Path]:
    return sorted(path for path in work.debian_package(package).rglob("*.pdf") if not path.is_symlink())


def _copy(paths: list[Path], folder: Path) -> None:
    for number, path in enumerate(paths):
        shutil.copyfile(path, folder / f"{number}-{path.name}")


def _manual(name: str) -> pypdfium2.PdfDocument:
    return pypdfium2.PdfDocument(next(path for path in _pdfs("r-doc-pdf") if path.name == name))


def _tiny_pdfs(folder: Path) -> None:
    """Each is one page of a manual."""
    manual = _manual("fullrefman.pdf")
    for number in range(_TINY_PDFS):
        single = pypdfium2.PdfDocument.new()
        single.import_pages(manual, [100 + number])
        single.save(folder / f"{number}.pdf")


def _tiny_texts(folder: Path) -> None:
    """Each is a run of words from a manual."""
    words = [
        word for page in _manual("R-intro.pdf") for word in re.findall(r"\w+", page.get_textpage().get_text_range())
    ]
    for start in random.Random(1).sample(range(len(words) - _TINY_WORDS), _TINY_TEXTS):
        (folder / f"{start}.txt").write_text(" ".join(words[start : start + _TINY_WORDS]), "utf-8")
