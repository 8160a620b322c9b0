"""What does this scova.toml say?"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scova.errors import UsageError
from scova.sources.settings.checking import checked, setting_name
from scova.sources.settings.table import SETTINGS

CONFIG_NAME = "scova.toml"


@dataclass(frozen=True)
class Entry:
    location: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Config:
    """`folder` is where relative paths start. `serve` is the [serve] table, which the server checks."""

    folder: Path = Path()
    defaults: dict[str, Any] = field(default_factory=dict)
    sources: tuple[Entry, ...] = ()
    serve: dict[str, Any] = field(default_factory=dict)


def find_config(given: Path | None) -> Path | None:
    """The file that was asked for, or else the current folder's scova.toml if there is one."""
    return given or (Path(CONFIG_NAME) if Path(CONFIG_NAME).is_file() else None)


def read_config(path: Path) -> Config:
    try:
        return _config(tomllib.loads(path.read_text("utf-8-sig")), path.resolve().parent)
    except OSError as error:
        raise UsageError(f"cannot read the settings file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8; save it in that encoding") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _config(document: dict[str, Any], folder: Path) -> Config:
    top = _named(document, ("source", "serve"))
    tables, serve = top.pop("source", []), top.pop("serve", {})
    tables = [tables] if isinstance(tables, dict) else tables
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in [*tables, serve]):
        raise UsageError("write each source as a [[source]] table, and the server's settings as a [serve] table")
    for name in top:
        if SETTINGS[name].is_login or SETTINGS[name].is_for_one_run:
            raise UsageError(f"{name} cannot be a default for all sources; move it under its [[source]]")
    entries = []
    for number, table in enumerate(tables, 1):
        settings = _named(table, ("location",))
        location = settings.pop("location", None)
        if not isinstance(location, str):
            raise UsageError(f'source {number} needs a line such as location = "https://docs.example.org/"')
        entries.append(Entry(location, _checked(settings, folder)))
    return Config(folder, _checked(top, folder), tuple(entries), serve)


def _named(table: dict[str, Any], others: tuple[str, ...]) -> dict[str, Any]:
    named = {}
    for typed, value in table.items():
        name = setting_name(typed, (*SETTINGS, *others))
        if name in named:
            raise UsageError(f"{name} is set twice, in different spellings; keep one")
        named[name] = value
    return named


def _checked(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    for name, value in settings.items():
        if SETTINGS[name].is_path and isinstance(value, str) and value.strip():
            settings[name] = folder / Path(value.strip()).expanduser()
    return checked(settings)
