"""What does Tesseract read on one scanned page? Any process that has the file can do this work."""

import math
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from scova.errors import SourceError
from scova.pages.documents import kinds
from scova.pages.documents.findings import scan_digest
from scova.pages.documents.sniffing import sniff
from scova.pages.documents.writer import UnreadableDocument

# For a page of a PDF, or for a whole image, which may be a fax of many pages.
MAX_SECONDS = 600

_DOTS_PER_INCH, _POINTS_PER_INCH = 300, 72
_MAX_PIXELS = 36_000_000
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[^\W\d_A-Z])")


def check_tesseract(languages: str) -> None:
    """Raises SourceError if it, or its data for one of these languages, is not installed."""
    if not shutil.which("tesseract"):
        raise SourceError("--ocr needs the program tesseract; on Debian, run: apt-get install tesseract-ocr")
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=False).stdout
    installed = [line for line in listed.splitlines()[1:] if line != "osd"]
    for language in languages.split("+"):
        if language not in installed:
            raise SourceError(
                f"Tesseract has no language {language} for --ocr; it has {', '.join(installed) or 'none'}. "
                "Debian has one package for each, such as tesseract-ocr-deu"
            )


def recognise(file: str, digest: str, page: int, languages: str) -> str | None:
    """None if the file is gone or is no longer the one with this digest. Raises UnreadableDocument."""
    try:
        body = Path(file).read_bytes()
    except OSError:
        return None
    return recognise_in(body, digest, page, languages)


def recognise_in(body: bytes, digest: str, page: int, languages: str) -> str | None:
    if scan_digest(body) != digest:
        return None
    # Tesseract takes what is not an image for a list of files to open, so nothing else may reach it.
    image, options = (body, []) if sniff(body, kinds.UNKNOWN, "") == kinds.IMAGE else _rendered(body, page)
    # Mode 1 also turns a page that was scanned on its side or head.
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--psm", "1", "-c", "preserve_interword_spaces=1"]
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(command + options, input=image, capture_output=True, timeout=MAX_SECONDS, env=one_thread)
    except subprocess.TimeoutExpired:
        raise UnreadableDocument(f"it took more than {MAX_SECONDS} seconds") from None
    if done.returncode:
        raise UnreadableDocument(done.stderr.decode(errors="replace").strip().partition("\n")[0] or "Tesseract failed")
    return _BROKEN_WORD.sub("", done.stdout.decode(errors="replace").replace("\r", "").replace("\f", "\n\n"))


def _rendered(pdf: bytes, number: int) -> tuple[bytes, list[str]]:
    """The page as a viewer draws it, as a grey PGM image, and the options that tell its resolution."""
    import pypdfium2  # type: ignore[import-untyped]

    with closing(pypdfium2.PdfDocument(pdf)) as document, closing(document[number]) as page:
        scale = min(_DOTS_PER_INCH / _POINTS_PER_INCH, math.sqrt(_MAX_PIXELS / math.prod(page.get_size())))
        bitmap = page.render(scale=scale, grayscale=True)
        image = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()
    return image, ["--dpi", str(max(round(scale * _POINTS_PER_INCH), 70))]
