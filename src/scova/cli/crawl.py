"""What does `scova crawl` take, and what does it say at the end?"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scova.api import Index
from scova.cli.common import DEFAULT_INDEX, IndexOption, JsonOption, counted, print_json, safe, warn
from scova.cli.progress import progress_display
from scova.store.status import SourceStatus, Status


def _option(name: str, metavar: str, explanation: str) -> Any:
    return typer.Option(name, metavar=metavar, help=explanation)


Text = str | None
Texts = list[str] | None


def crawl(
    sources: Annotated[
        Texts,
        typer.Argument(metavar="SOURCE", help="A URL, a folder, a WARC file or a saved FTP listing."),
    ] = None,
    index: IndexOption = DEFAULT_INDEX,
    config: Annotated[Path | None, _option("--config", "FILE", "Settings file; by default ./scova.toml.")] = None,
    only: Annotated[bool, typer.Option("--only", help="Refresh just these pages of sites in the index.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Remove pages even if most of a source vanished.")] = False,
    base_url: Annotated[Text, _option("--base-url", "URL", "Where a folder or listing is published.")] = None,
    include: Annotated[Texts, _option("--include", "PATTERN", "Read only URLs that match. Repeatable.")] = None,
    exclude: Annotated[Texts, _option("--exclude", "PATTERN", "Skip URLs that match. Repeatable.")] = None,
    hosts: Annotated[Texts, _option("--hosts", "HOST", "Also crawl this host, or *.example.org. Repeatable.")] = None,
    sitemaps: Annotated[Texts, _option("--sitemap", "URL", "Also read this sitemap. Repeatable.")] = None,
    ignore_parameters: Annotated[
        Texts, _option("--ignore-parameter", "NAME", "Drop this query parameter from URLs. Repeatable.")
    ] = None,
    depth: Annotated[Text, _option("--depth", "N", "Follow at most N links from the start page.")] = None,
    max_pages: Annotated[Text, _option("--max-pages", "N", "Stop after N pages.")] = None,
    max_variants: Annotated[Text, _option("--max-variants", "N", "Cut a calendar at N URLs (1000).")] = None,
    rate: Annotated[Text, _option("--rate", "N", "At most N requests a second to a host.")] = None,
    connections: Annotated[Text, _option("--connections", "N", "At most N connections to a host.")] = None,
    timeout_seconds: Annotated[Text, _option("--timeout", "SECONDS", "How long to wait for an answer (30).")] = None,
    max_body_bytes: Annotated[Text, _option("--max-body-bytes", "SIZE", "Skip larger pages (64MB).")] = None,
    login: Annotated[Text, _option("--login", "USER:PASSWORD", "An HTTP basic or FTP login.")] = None,
    headers: Annotated[Texts, _option("--header", "'NAME: VALUE'", "Send this header. Repeatable.")] = None,
    cookie: Annotated[Text, _option("--cookie", "NAME=VALUE", "Send this cookie.")] = None,
    private: Annotated[
        bool | None, typer.Option("--private/--public", help="Keep it out of public results, as a login does.")
    ] = None,
    proxy: Annotated[Text, _option("--proxy", "URL", "An HTTP proxy, or none; by default the environment's.")] = None,
    ca_file: Annotated[Text, _option("--ca-file", "FILE", "Also trust the authorities in this PEM file.")] = None,
    user_agent: Annotated[Text, _option("--user-agent", "TEXT", "How to introduce the crawler.")] = None,
    encoding: Annotated[Text, _option("--encoding", "NAME", "Overrule the declared or detected encoding.")] = None,
    keep: Annotated[Texts, _option("--keep", "SELECTOR", "Always count this as content. Repeatable.")] = None,
    drop: Annotated[Texts, _option("--drop", "SELECTOR", "Never count this as content. Repeatable.")] = None,
    cluster: Annotated[Text, _option("--cluster", "ADDRESS", "Collect on this Dask scheduler's workers.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")] = False,
    json: JsonOption = False,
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
    options = dict(locals())
    from scova.crawl.config import find_config
    from scova.crawl.run import CrawlError
    from scova.crawl.settings import SETTINGS

    settings = {name: options[name] for name in (*SETTINGS, "only")}
    settings["config"] = find_config(config)
    try:
        with progress_display(quiet=quiet) as show:
            status = Index(index).crawl(*sources or (), progress=show, cluster=cluster, **settings)
    except KeyboardInterrupt:
        print("Stopped. What was published stays searchable, and the next crawl goes on from here.", file=sys.stderr)
        raise typer.Exit(130) from None
    except CrawlError as error:
        _report(error.status, quiet=quiet, json=json)
        raise
    _report(status, quiet=quiet, json=json)


def _report(status: Status, *, quiet: bool, json: bool) -> None:
    for source in status.sources:
        if not (source.error or quiet or json):
            print(safe(summary(source)), flush=True)
        for note in source.notes:
            warn(f"{source.location}: {note}")
    if json:
        print_json(status.to_json())


def summary(source: SourceStatus) -> str:
    if source.kind in ("ftp", "listing"):
        counts = [counted(source.entries, "file or folder", "files and folders")]
    else:
        pages = f"{counted(source.pages, 'page')} ({source.changed:,} new or changed)"
        counts = [pages, counted(source.words, "word"), counted(source.links, "link")]
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in source.skipped.items())
    counts.append(f"{sum(source.skipped.values()):,} skipped" + (f" ({reasons})" if reasons else ""))
    return f"{source.location}: {', '.join(counts)}, in {source.seconds:.1f} s"
