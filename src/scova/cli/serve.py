"""What does `scova serve` do?"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scova.cli.common import counted, given, index_option, location_argument, safe, warn
from scova.cli.setting_flags import setting_flags
from scova.sources.settings.table import SETTINGS

if TYPE_CHECKING:
    from scova.server.jobs.queue import QueuedJob
    from scova.server.languages.phrases import Translation


@click.command()
@location_argument("sources", nargs=-1, metavar="[SOURCE]...", help="Crawled while serving.")
@index_option
@click.option("--host", metavar="ADDRESS", help="Where to listen. [default: 127.0.0.1]")
@click.option("--port", type=int, metavar="N", help="0 takes any free port. [default: 8000]")
@setting_flags("serve")
@click.option("--public-url", metavar="URL", help="The address that visitors use.")
@click.option("--allow-host", "allow_hosts", multiple=True, metavar="NAME", help="Another name for this server.")
@click.option(
    "--allow-origin",
    "allow_origins",
    multiple=True,
    metavar="ORIGIN",
    help="A site whose pages may search all public sources.",
)
@click.option(
    "--trusted-proxy",
    "trusted_proxies",
    multiple=True,
    metavar="ADDRESS",
    help="A proxy whose X-Forwarded-For is believed.",
)
@click.option("--rate-limit", type=float, metavar="N", help="Requests a second from one visitor. [default: 30]")
@click.option("--query-seconds", type=float, metavar="N", help="A slower query is stopped. [default: 10]")
@click.option("--workers", type=int, metavar="N", help="Processes for queries. [default: cores + 1]")
@click.option(
    "--translation",
    "translations",
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="A .po file that adds a language or changes phrases.",
)
@click.option("--oidc-issuer", metavar="URL", help="People sign in at this OpenID Connect provider.")
@click.option("--oidc-client-id", metavar="ID", help="The client there. Its secret goes in $SCOVA_OIDC_SECRET.")
@click.option("--oidc-scopes", multiple=True, metavar="A,B", help="[default: profile, email and, if offered, groups]")
@click.option("--oidc-groups-claim", metavar="NAME", help="The claim that lists a person's groups. [default: groups]")
@click.option("--oidc-user-claim", metavar="NAME", help="The claim that names their account. [default: sub]")
@click.option("--user-header", metavar="NAME", help="People sign in at a proxy, which names them in this header.")
@click.option("--groups-header", metavar="NAME", help="The proxy's header that lists their groups.")
@click.option("--groups-separator", metavar="CHARACTER", help="What stands between those. [default: a comma]")
@click.option(
    "--sign-in-proxy",
    "sign_in_proxies",
    multiple=True,
    metavar="ADDRESS",
    help="A proxy whose two headers are believed.",
)
@click.option("--sign-in-url", metavar="URL", help="Where the proxy signs people in.")
@click.option("--sign-out-url", metavar="URL", help="Where people go when they sign out.")
@click.option("--sign-in-hours", type=float, metavar="N", help="How long a session lasts. [default: 12]")
@click.option("--search-groups", multiple=True, metavar="A,B", help="Who may sign in to search. [default: anyone]")
@click.option("--viewer-groups", multiple=True, metavar="A,B", help="Who may also read the console's reports.")
@click.option("--editor-groups", multiple=True, metavar="A,B", help="Who may also change pins, synonyms and boosts.")
@click.option("--admin-groups", multiple=True, metavar="A,B", help="Who may do and find everything.")
def serve(sources: tuple[str, ...], index: Path, config: Path | None, **flags: Any) -> None:
    """Serve the search page, the JSON API, the widget and the console.

    \b
    Examples:
      scova serve https://docs.example.org/
      scova serve ./manual --port 8080
      scova serve --public-url https://www.example.org/search/
    """
    import asyncio
    import logging

    from scova.access.secret import load_secret
    from scova.server.languages.phrases import add_translations
    from scova.server.options import read_options
    from scova.server.records.summaries import source_summaries
    from scova.server.workers.searchers import Searchers
    from scova.sources.settings.config_file import find_config, read_config
    from scova.sources.settings.saving import apply_config

    folder, config = index.expanduser().absolute(), find_config(config)
    settings = given({name: flags.pop(name) for name in SETTINGS if name in flags})
    options = read_options(read_config(config).serve if config else {}, given(flags))
    translations = _translations(
        options.translations, config.parent if config and not flags["translations"] else Path()
    )
    add_translations(translations)
    first_crawl = _first_crawl(folder, list(sources), settings | {"config": config})
    if config:
        apply_config(folder, config)
    secret, secret_place = load_secret(folder)

    def announce(url: str) -> None:
        print(f"Search:  {url}\nConsole: {url}console/ (its secret is in {safe(secret_place)})", flush=True)
        if first_crawl:
            print(f"Crawling {safe(first_crawl.label)}; hits appear as it goes.", file=sys.stderr)
        elif not source_summaries(folder):
            warn(f"there is no index in {folder} yet; add a source in the console, or name another with --index")

    def report(job: "QueuedJob") -> None:
        if job.error:
            warn(job.error)
        elif job.action == "crawl" and not job.was_stopped:
            for source in source_summaries(folder):
                if source.location in job.locations:
                    counts = f"{counted(source.pages, 'page')}, {counted(source.files, 'file')}"
                    print(f"Crawled {safe(source.location)}: {counts}.", file=sys.stderr)

    async def run() -> None:
        warm_up = ("scova.server.pages.warm_up:warm_up", (str(folder), options.query_seconds, translations))
        async with Searchers(options.workers, options.query_seconds, warm_up) as searchers:
            from scova.server import startup

            await startup.serve(folder, options, secret, searchers, first_crawl, announce, report)

    logging.basicConfig(format="%(asctime)s %(message)s")
    asyncio.run(run())


def _translations(files: tuple[Path, ...], folder: Path) -> "list[Translation]":
    """They are read once, so that a file that is being edited cannot stop a worker from starting."""
    if not files:
        return []
    from scova.server.languages.po_files import read_translation

    return [read_translation(folder / file.expanduser()) for file in files]


def _first_crawl(folder: Path, typed: list[str], settings: dict[str, Any]) -> "QueuedJob | None":
    """Of the sources given or, with none, of those in the settings file that the index lacks."""
    from scova.errors import UsageError
    from scova.server.jobs.queue import QueuedJob
    from scova.sources.settings.saving import saved_sources
    from scova.sources.settings.source import resolve_all
    from scova.store.privacy.pending import stored_sources

    if settings["base_url"] and not typed:
        raise UsageError("--base-url needs the folder or listing that is published there")
    known = saved_sources(folder)
    locations = [source.location for source in resolve_all(typed, settings, known)]
    stored = {entry.location for entry in stored_sources(folder)} if known else set()
    new = [location for location in locations if location not in stored]
    if not typed and not new:
        return None
    return QueuedJob("crawl", tuple(locations if typed else new), settings, tuple(typed), adds_source=bool(new))
