"""What does an indexed page say, as Markdown?"""

from pathlib import Path

import click

import scova
from scova.cli.common import index_option, json_option, location_argument, print_json, safe, warn
from scova.errors import UsageError


@click.command()
@location_argument("url", help="An indexed page or document. With #SECTION, only that section.")
@json_option
@index_option
def read(url: str, as_json: bool, index: Path) -> None:
    """Print an indexed page's content as Markdown.

    It is what programs and assistants get: the page without its menus, and without what is marked nosnippet.

    \b
    Examples:
      scova read https://docs.example.org/install.html
      scova read 'https://docs.example.org/install.html#upgrading'
    """
    if not (content := scova.Index(index).read(url)):
        raise UsageError(f"{url} is not a page of this index; `scova log` tells which URLs were left out, and why")
    if as_json:
        print_json(content.to_json())
        return
    if content.sections:
        print(safe(content.markdown, lines=True))
    if content.nosnippet:
        warn("the page forbids quoting some or all of its text, so that is left out")
