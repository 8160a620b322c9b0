"""What does an office's shared folder hold? Documents of old and new formats, each with text of its own.

LibreOffice saves a few models of each format. A document is a model with each paragraph swapped for another of the
same length, which keeps even a binary file valid. The words are from Python's manual, and the PDFs are pages of R's.
"""

import io
import random
import re
import shutil
import subprocess
import sys
import zipfile
from email.message import EmailMessage
from functools import cache
from pathlib import Path

import pypdfium2

from bench.harness import work

# How many of every 50 documents have each format.
MIX = {"pdf": 10, "docx": 9, "doc": 6, "xlsx": 4, "xls": 4, "pptx": 2, "ppt": 2, "rtf": 2, "odt": 2, "ods": 1}
MIX |= {"epub": 1, "eml": 3, "csv": 1, "txt": 2, "zip": 1}

_PARAGRAPH_CHARS = 200
_LENGTHS = (10, 10, 40, 40, 160)  # in paragraphs
_FILES_PER_FOLDER = 25
_SAVED_FROM = {"fodt": ("doc", "docx", "rtf", "odt", "epub"), "fods": ("xls", "xlsx", "ods"), "fodp": ("ppt", "pptx")}
_PREFIXES = {name: name for name in ("office", "text", "table")} | {"draw": "drawing", "svg": "svg-compatible"}


def mixed_folder(count: int) -> Path:
    """A folder of this many documents, in subfolders. It is made once, and is the same on every run."""
    root = work.folder("mixed") / str(count)
    if not root.exists():
        print(f"making {count:,} documents", file=sys.stderr)
        chance, formats = random.Random(1), [name for name, share in MIX.items() for _ in range(share)]
        with work.scratch() as scratch:
            for number in range(count):
                extension = formats[number * 7 % len(formats)]
                path = scratch / "all" / f"folder{number // _FILES_PER_FOLDER}" / f"document{number}.{extension}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(_document(extension, chance))
            (scratch / "all").rename(root)
    return root


def _document(extension: str, chance: random.Random) -> bytes:
    length = chance.choice(_LENGTHS)
    paragraphs = _paragraphs(chance, length)
    match extension:
        case "pdf":
            return _pdf(chance, length // 10)
        case "txt":
            return "\n\n".join(paragraphs).encode()
        case "csv":
            return "".join(f"{row},{text},{row * 1.25}\r\n" for row, text in enumerate(paragraphs)).encode()
        case "eml":
            return _mail(paragraphs[:5], _document("docx", chance) if length > 10 else b"")
        case "zip":
            return _zipped({f"part.{inner}": _document(inner, chance) for inner in ("docx", "xls", "txt")})
    model, swaps = _model(extension, length), dict(zip(_model_paragraphs(length), paragraphs, strict=True))
    if not model.startswith(b"PK"):
        return _swapped(model, swaps)
    with zipfile.ZipFile(io.BytesIO(model)) as package:
        return _zipped({name: _swapped(package.read(name), swaps) for name in package.namelist()})


@cache
def _prose() -> str:
    sources = sorted(work.debian_package("python3.11-doc").rglob("*.rst.txt"))
    return " ".join(word for path in sources for word in re.findall(r"\b[A-Za-z]{2,20}\b", path.read_text("utf-8")))


def _paragraphs(chance: random.Random, count: int) -> list[str]:
    prose, paragraphs = _prose(), []
    at = chance.randrange(len(prose) - 2 * count * _PARAGRAPH_CHARS)
    for _ in range(count):
        at = prose.index(" ", at) + 1
        text = prose[at : prose.rindex(" ", at, at + _PARAGRAPH_CHARS)]
        paragraphs.append(text.ljust(_PARAGRAPH_CHARS, "."))
        at += len(text)
    return paragraphs


@cache
def _model_paragraphs(length: int) -> list[str]:
    return _paragraphs(random.Random(length), length)


def _swapped(data: bytes, swaps: dict[str, str]) -> bytes:
    for encoding in ("ascii", "utf-16-le"):
        if next(iter(swaps)).encode(encoding) in data:
            for old, new in swaps.items():
                data = data.replace(old.encode(encoding), new.encode(encoding))
    return data


@cache
def _model(extension: str, length: int) -> bytes:
    folder = work.folder("mixed", "models")
    if not (folder / f"{length}.{extension}").exists():
        flat = next(flat for flat, saved in _SAVED_FROM.items() if extension in saved)
        for each in set(_LENGTHS):
            (folder / f"{each}.{flat}").write_text(_flat_document(flat, _model_paragraphs(each)), "utf-8")
        office = work.program("soffice", "libreoffice-writer libreoffice-calc libreoffice-impress")
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", extension, *folder.glob(f"*.{flat}")]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        shutil.rmtree(folder / "profile")
    return (folder / f"{length}.{extension}").read_bytes()


def _flat_document(flat: str, paragraphs: list[str]) -> str:
    blocks = [f"<text:p>{text}</text:p>" for text in paragraphs]
    if flat == "fodt":
        kind, body = "text", "".join(blocks)
    elif flat == "fods":
        number = '<table:table-cell office:value-type="float" office:value="{}"/>'
        rows = "".join(
            f"<table:table-row><table:table-cell>{block}</table:table-cell>"
            f"{''.join(number.format(row * step) for step in (1, 7, 1.25, 365))}</table:table-row>"
            for row, block in enumerate(blocks)
        )
        kind, body = "spreadsheet", f'<table:table table:name="Notes">{rows}</table:table>'
    else:
        slide = '<draw:page><draw:frame svg:width="24cm" svg:height="15cm"><draw:text-box>{}</draw:text-box>'
        slides = (slide.format("".join(blocks[at : at + 5])) for at in range(0, len(blocks), 5))
        kind, body = "presentation", "".join(f"{it}</draw:frame></draw:page>" for it in slides)
    names = " ".join(f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for it, name in _PREFIXES.items())
    return (
        f'<?xml version="1.0"?><office:document {names} office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


@cache
def _manual() -> pypdfium2.PdfDocument:
    return pypdfium2.PdfDocument(next(work.debian_package("r-doc-pdf").rglob("fullrefman.pdf")).resolve())


def _pdf(chance: random.Random, pages: int) -> bytes:
    document, first = pypdfium2.PdfDocument.new(), chance.randrange(50, len(_manual()) - 150)
    document.import_pages(_manual(), list(range(first, first + pages)))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _mail(paragraphs: list[str], attachment: bytes) -> bytes:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "office@example.org", "staff@example.org", paragraphs[0][:40]
    mail.set_content("\n\n".join(paragraphs))
    if attachment:
        subtype = "vnd.openxmlformats-officedocument.wordprocessingml.document"
        mail.add_attachment(attachment, "application", subtype, filename="attached.docx")
    return bytes(mail)


def _zipped(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()
