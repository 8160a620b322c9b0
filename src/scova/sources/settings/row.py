"""What does a row of the table of settings say?"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Flag:
    """A switch has no `metavar`, and may name its opposite: `--private/--public`."""

    name: str
    metavar: str | None
    help: str
    commands: tuple[str, ...] = ("crawl",)


@dataclass(frozen=True)
class FormField:
    """Where the console's form shows a setting. `label` and `hint` are phrases of its catalogues."""

    section: Literal["top", "reading", "results", "files", "access", "limits", "network"]
    label: str
    hint: str = ""
    choices: tuple[str, ...] = ()  # all that it can be, with the default first


@dataclass(frozen=True)
class Setting:
    """The default gives its shape: False makes a switch, () a list, and anything else one value."""

    default: object
    read: Callable[[Any], object]  # gives the value as a Source holds it, or raises ValueError with what it must be
    flag: Flag
    form: FormField | None  # None only if it is for one run
    example: str = ""  # a value other than the default, as it is typed; a switch needs none
    is_secret: bool = False  # never shown, and may hold `${NAME}`
    is_login: bool = False  # makes the source private, and cannot be a default for all sources
    is_audience: bool = False  # says who may find the source, and so makes it private
    is_path: bool = False  # in a settings file, relative to that file
    is_for_one_run: bool = False  # not remembered, and cannot be a default for all sources

    @property
    def is_switch(self) -> bool:
        return self.default is False

    @property
    def is_list(self) -> bool:
        return self.default == ()


def setting(
    default: Value, read: Callable[[Any], Value], flag: Flag, form: FormField | None, example: str = "", **traits: bool
) -> Value:
    """A field of a dataclass that carries its Setting. `traits` are the `is_` fields of that."""
    row = Setting(default, read, flag, form, example, **traits)
    return field(default=default, repr=not row.is_secret, metadata={"setting": row})
