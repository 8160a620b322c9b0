"""`scova keys`: which programs may ask the server, and for what?"""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from scova.access.asker import GRANTED_ROLES
from scova.api import Index
from scova.cli.common import json_option, plain_index_option, print_json, safe, warn
from scova.store.manifest import MANIFEST_NAME


@click.group()
def keys() -> None:
    """Make and revoke the keys that programs send as `Authorization: Bearer KEY`.

    \b
    Examples:
      scova keys add helpdesk-bot --groups staff,it
      scova keys add prometheus --role viewer
      scova keys remove helpdesk-bot
    """


@keys.command()
@click.argument("name")
@click.option("--groups", multiple=True, metavar="A,B", help="It finds the private sources of these groups too.")
@click.option(
    "--role",
    type=click.Choice([str(role) for role in GRANTED_ROLES], case_sensitive=False),
    default="search",
    help="What it may do besides searching.",
)
@plain_index_option()
def add(name: str, groups: tuple[str, ...], role: str, index: Path) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    opened = Index(index)
    print(opened.keys.add(name, groups=groups, role=role))
    if not (opened.folder / MANIFEST_NAME).exists():
        warn(f"there is no index in {opened.folder} yet; if the server has another folder, name that with --index")


@keys.command()
@click.argument("name")
@plain_index_option()
def remove(name: str, index: Path) -> None:
    """Revoke a key. A running server refuses it from the next request."""
    Index(index).keys.remove(name)
    print(safe(f"Removed the key {name}"), file=sys.stderr)


@keys.command("list")
@json_option
@plain_index_option()
def list_all(as_json: bool, index: Path) -> None:
    """Print each key's name, role, groups and date, with tabs between."""
    found = Index(index).keys.list()
    if as_json:
        print_json([asdict(key) | {"created": key.created.isoformat()} for key in found])
        return
    for key in found:
        print(safe(key.name), key.role, safe(",".join(key.groups)), key.created.astimezone().date(), sep="\t")
