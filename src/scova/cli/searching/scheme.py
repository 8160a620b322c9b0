"""`scova scheme`: what does a search program print?"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scova.cli.common import PATH, index_option, safe
from scova.errors import ScovaError, UsageError

if TYPE_CHECKING:
    from scova.scheme.failures import SchemeError
    from scova.scheme.interpreter import Interpreter

_HISTORY_LINES = 1_000
_SHORT_ENTRY_LINES = 50
# How much of a long line is shown on each side of an error.
_CONTEXT_CHARACTERS = 60


@click.command()
@click.argument("file", type=PATH, required=False, help="A program in UTF-8, or - for standard input.")
@click.option("-e", "--eval", "expression", metavar="EXPR", help="Run this, and print its value.")
@click.option(
    "--seconds", type=click.FloatRange(0), metavar="N", help="Change the time limit, and the step limit with it."
)
@click.option("--memory", type=click.IntRange(1), metavar="MB", help="Change the memory limit.")
@index_option
def scheme(file: Path | None, expression: str | None, seconds: float | None, memory: int | None, index: Path) -> None:
    """Run a Scheme search program, or start a REPL if none is given.

    \b
    Examples:
      scova scheme -e '(sdb:count (sdb:search "h2" "tea"))'
      scova scheme audit.scm
    """
    from dataclasses import replace

    from scova.index.snapshot import open_snapshot
    from scova.scheme.run import DEFAULT_LIMITS, new_interpreter

    limits = DEFAULT_LIMITS
    if seconds is not None:
        limits = replace(limits, seconds=seconds, steps=int(limits.steps * min(max(1, seconds / limits.seconds), 1e6)))
    if memory is not None:
        limits = replace(limits, memory_bytes=memory * 1_000_000)
    console = _Console()
    interpreter = new_interpreter(lambda: open_snapshot(index), console.write, limits)
    if file is None and expression is None:
        finished = _repl(interpreter, console, index / "scheme-history")
    else:
        # A file and then -e, so that a file of definitions can serve as a library.
        finished = file is None or console.run(interpreter, _read(file), f"{file}: ", show_value=False)
        finished = finished and (expression is None or console.run(interpreter, expression))
    if sys.stdout.isatty():
        console.end_line()
    if not finished:
        raise SystemExit(2)


class _Console:
    def __init__(self) -> None:
        self._in_line = False

    def write(self, text: str) -> None:
        if text:
            sys.stdout.write(safe(text, lines=True))
            self._in_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._in_line:
            self.write("\n")

    def run(self, interpreter: "Interpreter", program: str, origin: str = "", *, show_value: bool = True) -> bool:
        """Whether the program ran to its end."""
        from scova.scheme.failures import SchemeError

        try:
            value = interpreter.evaluate(program, with_value=show_value)
        except SchemeError as error:
            self.complain(f"{origin}{error}", *_pointer(error))
            return False
        if value is not None:
            self.end_line()
            self.write(value + "\n")
        return True

    def complain(self, message: str, *details: str) -> None:
        if sys.stdout.isatty():
            self.end_line()
        sys.stdout.flush()
        print(*map(safe, (f"error: {message}", *details)), sep="\n", file=sys.stderr)


def _pointer(error: "SchemeError") -> list[str]:
    """The line of an error and a caret under its column."""
    from rich.cells import cell_len

    if not (error.position and error.position[0] and error.line and error.column):
        return []
    line, column = error.position[0].split("\n")[error.line - 1], error.column - 1
    start = max(column - _CONTEXT_CHARACTERS, 0)
    return [f"  {line[start : column + _CONTEXT_CHARACTERS]}", f"  {' ' * cell_len(safe(line[start:column]))}^"]


def _read(file: Path) -> str:
    try:
        return (sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}; to run an expression, use -e") from None
    except UnicodeDecodeError as error:
        raise UsageError(f"{file} is not UTF-8 (see byte {error.start + 1}); save it as UTF-8") from None


def _repl(interpreter: "Interpreter", console: _Console, history: Path) -> bool:
    """False if input that was not typed had an error."""
    typed = sys.stdin.isatty()
    faultless, lines_before = True, 0
    with _history(history) if typed else contextlib.nullcontext():
        if typed:
            print('Scova Scheme. Try (sdb:count (sdb:search "h1")). Ctrl-C stops a program, and Ctrl-D leaves.')
        while True:
            try:
                entry = _read_entry(interpreter, typed, lines_before)
                if entry is None:
                    break
                lines_before = 0 if typed else entry.count("\n")
                faultless &= console.run(interpreter, entry)
            except KeyboardInterrupt:
                if not typed:
                    raise
                print("\ninterrupted", file=sys.stderr)
            except ScovaError as error:
                faultless = False
                console.complain(str(error))
            if typed:
                console.end_line()
            sys.stdout.flush()
    if typed:
        print()
    return typed or faultless


def _read_entry(interpreter: "Interpreter", typed: bool, lines_before: int) -> str | None:
    """Lines up to the end of an expression, after blank ones that keep their numbers; None at the end of input."""
    lines: list[str] = []
    open_brackets = 0
    while True:
        try:
            lines.append(input(("  ...> " if lines else "scova> ") if typed else "") + "\n")
        except EOFError:
            return "\n" * lines_before + "".join(lines) if lines else None
        except UnicodeDecodeError:
            raise UsageError("the input is not UTF-8") from None
        # Reading a long entry again at every line would take quadratic time, so a rough count says when to.
        open_brackets += lines[-1].count("(") - lines[-1].count(")")
        may_end = len(lines) < _SHORT_ENTRY_LINES or open_brackets <= 0 or lines[-1].isspace()
        if may_end and interpreter.is_complete("".join(lines)):
            return "\n" * lines_before + "".join(lines)


@contextlib.contextmanager
def _history(path: Path) -> Iterator[None]:
    """Line editing, with the lines kept beside the index if it can be written. A Windows console has its own."""
    if sys.platform == "win32":
        yield
        return
    import readline

    readline.set_history_length(_HISTORY_LINES)
    with contextlib.suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            readline.write_history_file(path)
