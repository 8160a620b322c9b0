"""How is the index searched from a terminal or a script?"""

import codecs
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scova.cli.common import counted, index_option, json_option, print_json, safe, use_colour, warn
from scova.errors import QueryError, UsageError

if TYPE_CHECKING:
    from scova.search.results import Facets, Hit, Results

_BOLD, _DIM, _MATCH, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[1;33m", "\x1b[0m"
_COPIES_SHOWN = 3
_FACET_VALUES_SHOWN = 10
_OPTIONS = ("index", "limit", "page", "any", "exact", "language", "facets", "json", "batch", "help")


# An unknown option is text, so that `scova search -coffee` and `scova search --no-owner` are queries. It may
# have no short option, which Click would find among the letters of `-chai`.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, help="What to search for.")
@index_option
@click.option("--limit", type=click.IntRange(0), default=10, metavar="N", help="Hits to a page.")
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Which page of hits to show.")
@click.option("--any", "any_word", is_flag=True, help="Find pages with some of the words.")
@click.option("--exact", is_flag=True, help="Only hits with every word as typed; correct nothing.")
@click.option("--language", default="", metavar="TAG", help="Put pages in this language first, such as it or pt-BR.")
@click.option("--facets", is_flag=True, help="Count hits by source, type, year, section and the other facets.")
@json_option
@click.option("--batch", is_flag=True, help="Read a query a line, and print a JSON line for each.")
def search(
    query: tuple[str, ...],
    index: Path,
    limit: int,
    page: int,
    any_word: bool,
    exact: bool,
    language: str,
    facets: bool,
    as_json: bool,
    batch: bool,
) -> None:
    """Search the index.

    \b
    Examples:
      scova search how do I brew green tea
      scova search --exact green tea
      scova search '"green tea" -coffee type:pdf' --json
      scova search --batch < queries.txt
    """
    from scova.api import Index

    if query == ("-h",):
        print(click.get_current_context().get_help())
        return
    if batch and query:
        raise UsageError("--batch reads its queries from standard input; leave out QUERY")
    if not batch and not query:
        raise UsageError("there is nothing to search for; give a QUERY, or --batch to read queries from standard input")
    _warn_of_slips(query)
    with Index(index) as opened:
        opened.snapshot()  # A missing index is reported before any input is waited for.
        run = partial(
            opened.search, limit=limit, page=page, any_word=any_word, exact=exact, language=language, facets=facets
        )
        if not query:
            _answer_lines(run)
        elif as_json:
            print_json(run(" ".join(query)).to_json())
        else:
            print(_readable(run(" ".join(query)), limit * (page - 1), use_colour()))


def _warn_of_slips(words: tuple[str, ...]) -> None:
    """An unknown option is part of the query, so a mistyped one would otherwise pass unseen."""
    for word in words:
        if word.startswith("--"):
            from difflib import get_close_matches

            for meant in get_close_matches(word[2:].partition("=")[0].lower(), _OPTIONS, n=1, cutoff=0.75):
                warn(f"{word} is searched for as text; the option is --{meant}")


def _answer_lines(run: Callable[[str], "Results"]) -> None:
    for line in (line for piece in sys.stdin.buffer for line in piece.splitlines()):
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # Its later lines would pass for UTF-8.
            raise UsageError("the queries are in UTF-16; save them as UTF-8")
        try:
            print_json(run(line.decode("utf-8-sig").strip()).to_json())
        except QueryError as error:
            print_json({"error": str(error), "column": error.column})
        except UnicodeDecodeError:
            print_json({"error": "the line is not UTF-8; save the queries in that encoding", "column": None})


def _readable(results: "Results", skipped: int, colour: bool) -> str:
    paragraphs = []
    if results.corrected:
        paragraphs.append(f"Showing results for: {safe(results.corrected)}\nFor the words as typed, add --exact.")
    if results.relaxed:
        paragraphs.append("These results are the closest to your words.")
    paragraphs += [_hit(hit, number, colour) for number, hit in enumerate(results.hits, skipped + 1)]
    if results.facets and results.total:
        paragraphs.append(_facets(results.facets))
    summary = counted(results.total, "hit") if results.total else "No hits"
    if 0 < len(results.hits) < results.total:
        summary = f"{skipped + 1:,}-{skipped + len(results.hits):,} of {summary}"
    elif skipped and results.total:
        summary += ", all on earlier pages"
    summary += f" ({results.took_ms:.1f} ms)"
    if results.suggestion:
        summary += f"\nDid you mean: {safe(results.suggestion)}"
    return "\n\n".join([*paragraphs, summary])


def _hit(hit: "Hit", number: int, colour: bool) -> str:
    title, address, text = safe(hit.title or hit.url), safe(hit.section_url), safe(hit.snippet)
    if hit.address != hit.url:
        address = safe(hit.address)
    if colour:
        title, address = f"{_BOLD}{title}{_PLAIN}", f"{_DIM}{address}{_PLAIN}"
        for start, end in reversed(hit.highlights):
            text = f"{text[:start]}{_MATCH}{text[start:end]}{_PLAIN}{text[end:]}"
    if hit.kind != "page":
        size = f", {counted(hit.size, 'byte')}" if hit.size is not None and hit.kind != "folder" else ""
        title += f" [{hit.kind}{size}]"
    if hit.dated_by and hit.modified:
        title += f" ({time.strftime('%Y-%m-%d', time.gmtime(hit.modified))})"
    if not hit.exact:
        title += f" {_DIM}(close match){_PLAIN}" if colour else " (close match)"
    label = f"{number}. "
    return label + f"\n{' ' * len(label)}".join(line for line in (title, address, text, _copies(hit)) if line)


def _copies(hit: "Hit") -> str:
    shown, more = ", ".join(map(safe, hit.copies[:_COPIES_SHOWN])), len(hit.copies) - _COPIES_SHOWN
    return shown and f"Also at {shown}" + (f" and {more:,} more" if more > 0 else "")


def _facets(facets: "Facets") -> str:
    lines = []
    for facet, counts in facets.items():
        shown = [f"{safe(value)} ({count:,})" for value, count in list(counts.items())[:_FACET_VALUES_SHOWN]]
        if len(counts) > len(shown):
            shown.append(f"and {len(counts) - len(shown):,} more")
        if shown:
            lines.append(f"{facet}: {', '.join(shown)}")
    return "\n".join(lines)
