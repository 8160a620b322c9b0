"""How does a shell learn to complete Scova's commands and options?"""

import os
import shlex
from pathlib import Path

import click

from scova.errors import UsageError

_SHELLS = ("bash", "zsh", "fish", "powershell")
# Under the home folder: the script, and the start-up file that must load it. fish finds its own.
_PLACES = {
    "bash": (".local/share/scova/completion.bash", ".bashrc"),
    "zsh": (".local/share/scova/completion.zsh", ".zshrc"),
    "fish": (".config/fish/completions/scova.fish", None),
}
_ZSH_PRELUDE = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }\n"


def show_completion(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        print(_script(context.command, _running_shell()))
        context.exit()


def install_completion(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if not asked or context.resilient_parsing:
        return
    shell = _running_shell()
    if shell not in _PLACES:
        raise UsageError("in PowerShell, run `scova --show-completion >> $PROFILE`")
    script_name, start_up_name = _PLACES[shell]
    script = Path.home() / script_name
    try:
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(_script(context.command, shell), "utf-8")
        if start_up_name:
            _add_line(Path.home() / start_up_name, os.fsencode(f"source {shlex.quote(str(script))}"))
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from None
    print(f"Installed {shell} completion in {script}. It works from the next new shell on.")
    context.exit()


def _running_shell() -> str:
    from shellingham import ShellDetectionFailure, detect_shell  # type: ignore[import-untyped]

    try:
        shell = detect_shell()[0].replace("pwsh", "powershell")
    except ShellDetectionFailure:
        shell = None
    if shell not in _SHELLS:
        raise UsageError(f"run this from one of these shells: {', '.join(_SHELLS)}")
    return shell


def _script(command: click.Command, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completion = get_completion_class(shell)
    assert completion
    return (_ZSH_PRELUDE if shell == "zsh" else "") + completion(command, {}, "scova", "_SCOVA_COMPLETE").source()


def _add_line(file: Path, line: bytes) -> None:
    with file.open("ab+") as opened:
        opened.seek(0)
        if line not in opened.read().splitlines():
            opened.write(b"\n" + line + b"\n")
