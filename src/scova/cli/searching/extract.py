"""What counts as content in this page, and why?"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import scova
from scova.cli.common import index_option, json_option, location_argument, print_json, safe
from scova.errors import UsageError

if TYPE_CHECKING:
    from scova.pages.extract import Extraction


@click.command()
@location_argument("page", help="A page or document on disk, - for stdin, or an indexed URL.")
@click.option("--explain", is_flag=True, help="Show every block with its verdict and reason.")
@click.option("--keep", multiple=True, metavar="SELECTOR", help="For a file: count this as content.")
@click.option("--drop", multiple=True, metavar="SELECTOR", help="For a file: leave this out.")
@json_option
@index_option
def extract(page: str, explain: bool, keep: tuple[str, ...], drop: tuple[str, ...], as_json: bool, index: Path) -> None:
    """Print what counts as content in a file or an indexed URL.

    A URL is shown as it is indexed, with its site's template. A file is judged by itself.

    \b
    Examples:
      scova extract article.html
      scova extract --explain https://docs.example.org/install.html
    """
    if "://" not in page:
        extraction = scova.extract(_read(page), keep=keep, drop=drop)
    elif keep or drop:
        raise UsageError("--keep and --drop are for files; give them to `scova crawl` to change an indexed source")
    else:
        extraction = scova.Index(index).extract(page)
    if as_json:
        print_json(extraction.to_json())
    elif explain:
        _explain(extraction)
    elif extraction.text:
        print(safe(extraction.text, lines=True))


def _read(name: str) -> bytes | str:
    from scova.pages.documents.convert import UnreadableDocument, to_html
    from scova.pages.documents.kinds import Kind, kind_of, media_type_of_name

    if name == "-":
        return sys.stdin.buffer.read()
    try:
        body = Path(name).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}; give a file, or an indexed page's full URL") from None
    media_type = media_type_of_name(name)
    if kind_of(media_type) is not Kind.DOCUMENT:
        return body
    try:
        return to_html(body, media_type, Path(name).absolute().as_uri())
    except UnreadableDocument as error:
        raise UsageError(f"cannot read {name}: {error}") from None


def _explain(extraction: "Extraction") -> None:
    """Blocks in order, under a line for each change of verdict."""
    verdict = ""
    for block in extraction.blocks:
        kind = f"content, {block.zone.name.lower().replace('_', ' ')}" if block.kept else "chrome"
        if verdict != (verdict := f"{kind}: {block.reason.explanation}"):
            print(verdict)
        print(f"  {'+' if block.kept else '-'} {safe(block.content if block.kept else block.text)}")
        if block.kept and block.content != block.text:
            print(f"    (cut from: {safe(block.text)})")
