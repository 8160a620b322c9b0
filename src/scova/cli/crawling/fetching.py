"""Which options, shared by `crawl` and `check`, say what to fetch and how?"""

from collections.abc import Callable

import click

from scova.cli.common import PATH

_OPTIONS = (
    click.option("--config", type=PATH, metavar="FILE", help="Settings file; by default ./scova.toml."),
    click.option("--base-url", metavar="URL", help="Where a folder or listing is published."),
    click.option("--include", multiple=True, metavar="PATTERN", help="Read only URLs that match. Repeatable."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip URLs that match. Repeatable."),
    click.option("--hosts", multiple=True, metavar="HOST", help="Also crawl this host, or *.example.org. Repeatable."),
    click.option("--depth", metavar="N", help="Follow at most N links from the start page."),
    click.option("--max-pages", metavar="N", help="Stop after N pages."),
    click.option("--rate", metavar="N", help="At most N requests a second to a host."),
    click.option("--connections", metavar="N", help="At most N connections to a host."),
    click.option("--timeout", "timeout_seconds", metavar="SECONDS", help="How long to wait for an answer (30)."),
    click.option("--login", metavar="USER:PASSWORD", help="An HTTP basic or FTP login."),
    click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Send this header. Repeatable."),
    click.option("--cookie", metavar="NAME=VALUE", help="Send this cookie."),
    click.option("--proxy", metavar="URL", help="An HTTP proxy, or none; by default the environment's."),
    click.option(
        "--ca-file",
        metavar="FILE",
        shell_complete=PATH.shell_complete,
        help="Also trust the authorities in this PEM file.",
    ),
    click.option("--user-agent", metavar="TEXT", help="How to introduce the crawler."),
)


def fetching_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
