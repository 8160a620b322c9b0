"""What does `scova serve` do?"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scova.cli.common import DEFAULT_INDEX, IndexOption, counted, safe, warn

if TYPE_CHECKING:
    from scova.web.jobs import Job


def _option(name: str, value: str, meaning: str) -> Any:
    return typer.Option(name, metavar=value, help=meaning, show_default=False)


def serve(
    sources: Annotated[list[str] | None, typer.Argument(metavar="SOURCE", help="Crawled while serving.")] = None,
    index: IndexOption = DEFAULT_INDEX,
    host: Annotated[str | None, _option("--host", "ADDRESS", "Where to listen. [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, _option("--port", "N", "0 takes any free port. [default: 8000]")] = None,
    base_url: Annotated[str | None, _option("--base-url", "URL", "Where a given folder is published.")] = None,
    config: Annotated[Path | None, _option("--config", "FILE", "Settings. [default: ./scova.toml, if any]")] = None,
    public_url: Annotated[str | None, _option("--public-url", "URL", "The address that visitors use.")] = None,
    allow_hosts: Annotated[list[str] | None, _option("--allow-host", "NAME", "Another name for this server.")] = None,
    allow_origins: Annotated[
        list[str] | None, _option("--allow-origin", "ORIGIN", "A site whose pages may search all public sources.")
    ] = None,
    trusted_proxies: Annotated[
        list[str] | None, _option("--trusted-proxy", "ADDRESS", "A proxy whose X-Forwarded-For is believed.")
    ] = None,
    rate_limit: Annotated[
        float | None, _option("--rate-limit", "N", "Requests a second from one visitor. [default: 30]")
    ] = None,
    query_seconds: Annotated[
        float | None, _option("--query-seconds", "N", "A slower query is stopped. [default: 10]")
    ] = None,
    workers: Annotated[int | None, _option("--workers", "N", "Processes for queries. [default: cores + 1]")] = None,
) -> None:
    """Serve the search page, the JSON API, the widget and the console.

    \b
    Examples:
      scova serve https://docs.example.org/
      scova serve ./manual --port 8080
      scova serve --public-url https://www.example.org/search/
    """
    import asyncio
    import logging

    from scova.crawl.config import find_config, read_config
    from scova.web import server
    from scova.web.admins import load_secret
    from scova.web.options import read_options
    from scova.web.summaries import source_summaries

    folder, config = index.expanduser().absolute(), find_config(config)
    flags = {
        "host": host,
        "port": port,
        "public_url": public_url,
        "allow_hosts": allow_hosts or None,
        "allow_origins": allow_origins or None,
        "trusted_proxies": trusted_proxies or None,
        "rate_limit": rate_limit,
        "query_seconds": query_seconds,
        "workers": workers,
    }
    options = read_options(read_config(config).serve if config else {}, flags)
    first_crawl = _first_crawl(folder, sources or [], {"base_url": base_url, "config": config})
    secret, secret_place = load_secret(folder)

    def announce(url: str) -> None:
        print(f"Search:  {url}\nConsole: {url}console/ (its secret is in {safe(secret_place)})", flush=True)
        if first_crawl:
            print(f"Crawling {safe(first_crawl.label)}; hits appear as it goes.", file=sys.stderr)
        elif not source_summaries(folder):
            warn(f"there is no index in {folder} yet; add a source in the console, or name another with --index")

    def report(job: "Job") -> None:
        if job.error:
            warn(job.error)
        elif job.action == "crawl" and not job.was_stopped:
            for source in source_summaries(folder):
                if source.location in job.locations:
                    counts = f"{counted(source.pages, 'page')}, {counted(source.files, 'file')}"
                    print(f"Crawled {safe(source.location)}: {counts}.", file=sys.stderr)

    logging.basicConfig(format="%(asctime)s %(message)s")
    asyncio.run(server.serve(folder, options, secret, first_crawl, announce, report))


def _first_crawl(folder: Path, typed: list[str], settings: dict[str, Any]) -> "Job | None":
    """Of the sources given or, with none, of those in the settings file that the index lacks."""
    from scova.crawl.sources import resolve_all
    from scova.errors import UsageError
    from scova.store.catalog import storage_errors
    from scova.web.jobs import Job
    from scova.web.summaries import remembered_sources

    if settings["base_url"] and not typed:
        raise UsageError("--base-url needs the folder or listing that is published there")
    with storage_errors(folder):
        known = remembered_sources(folder)
    locations = [source.location for source in resolve_all(typed, settings, known)]
    new = [location for location in locations if all(location != source.location for source in known)]
    if not typed and not new:
        return None
    return Job("crawl", tuple(locations if typed else new), settings, tuple(typed), adds_source=bool(new))
