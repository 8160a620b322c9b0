"""Which of a source's settings does a command take as flags?"""

from collections.abc import Callable
from typing import Any

import click

from scova.cli.common import PATH
from scova.sources.settings.row import Setting
from scova.sources.settings.table import SETTINGS

Command = Callable[..., None]

_config_option = click.option("--config", type=PATH, metavar="FILE", help="Settings file; by default ./scova.toml.")


def setting_flags(command_name: str) -> Callable[[Command], Command]:
    """Adds `--config` and the command's settings, each passed under its name in the table."""

    def add(command: Command) -> Command:
        for name, setting in reversed(SETTINGS.items()):
            if command_name in setting.flag.commands:
                command = click.option(setting.flag.name, name, **_attributes(setting))(command)
        return _config_option(command)

    return add


def _attributes(setting: Setting) -> dict[str, Any]:
    """A flag that is not given leaves the remembered value alone."""
    flag = setting.flag
    if setting.is_switch:
        return {"is_flag": True, "default": False if setting.is_for_one_run else None, "help": flag.help}
    return {
        "metavar": flag.metavar,
        "multiple": setting.is_list,
        "shell_complete": PATH.shell_complete if setting.is_path else None,
        "help": f"{flag.help} Repeatable." if setting.is_list else flag.help,
    }
