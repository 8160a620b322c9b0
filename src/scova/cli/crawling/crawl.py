"""What does `scova crawl` take, and what does it say at the end?"""

import sys
from pathlib import Path
from typing import Any

import click

from scova.api import Index
from scova.cli.common import counted, given, index_option, json_option, location_argument, print_json, safe, warn
from scova.cli.progress import progress_display
from scova.cli.setting_flags import setting_flags
from scova.cli.tuning.meaning import warn_of_failure
from scova.sources.kinds import KINDS
from scova.store.status import SourceStatus, Status


@click.command()
@location_argument(
    "sources",
    nargs=-1,
    metavar="[SOURCE]...",
    help="The URL of a site or file server, a folder, a WARC file or a saved FTP listing.",
)
@index_option
@click.option("--only", is_flag=True, help="Refresh just these pages of sites in the index.")
@setting_flags("crawl")
@click.option("--cluster", metavar="ADDRESS", help="Collect on this Dask scheduler's workers.")
@click.option("--quiet", "-q", is_flag=True, help="Print only warnings and errors.")
@json_option
def crawl(
    sources: tuple[str, ...],
    index: Path,
    config: Path | None,
    cluster: str | None,
    quiet: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add or refresh sources; with none, refresh them all.

    Settings are remembered for the next refresh; an empty value, as in --exclude '', clears one. In a login, header,
    cookie or proxy, ${NAME} is read from the environment at each crawl.

    \b
    Examples:
      scova crawl https://docs.example.org/ --exclude /drafts/
      scova crawl ./manual --base-url https://docs.example.org/manual/
      scova crawl https://wiki.example.org/ --login 'search:${WIKI_PASSWORD}'
      scova crawl --only https://docs.example.org/news.html
      scova crawl
    """
    from scova.crawl.run import CrawlError
    from scova.sources.settings.config_file import find_config

    settings = given(settings) | {"config": find_config(config)}
    try:
        with progress_display(quiet=quiet) as show:
            status = Index(index).crawl(*sources, progress=show, cluster=cluster, **settings)
    except KeyboardInterrupt:
        print("Stopped. What was published stays searchable, and the next crawl goes on from here.", file=sys.stderr)
        raise click.Abort from None
    except CrawlError as error:
        _report(error.status, quiet=quiet, json=as_json)
        raise
    _report(status, quiet=quiet, json=as_json)


def _report(status: Status, *, quiet: bool, json: bool) -> None:
    for source in status.sources:
        if not (source.error or quiet or json):
            print(safe(summary(source)), flush=True)
        for note in source.notes:
            warn(f"{source.location}: {note}")
    warn_of_failure(status.meaning)
    if json:
        print_json(status.to_json())


def summary(source: SourceStatus) -> str:
    kind = KINDS[source.kind]
    counts = [] if kind.has_pages else [counted(source.entries, "file or folder", "files and folders")]
    if kind.reads(source.settings.get("contents")):
        pages = f"{counted(source.pages, 'page' if kind.has_pages else 'document')} ({source.changed:,} new or changed)"
        counts += [pages, counted(source.words, "word"), counted(source.links, "link")]
    elif kind.is_remote:
        counts[0] += " (names only; --contents reads their text)"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in source.skipped.items())
    counts.append(f"{sum(source.skipped.values()):,} skipped" + (f" ({reasons})" if reasons else ""))
    return f"{source.location}: {', '.join(counts)}, in {source.seconds:.1f} s"
