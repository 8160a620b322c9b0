"""Which commands are there, and how do errors become messages and exit codes?"""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from scova.cli.common import safe
from scova.errors import QueryError, ScovaError, SourceError, StorageError

_BROKEN_PIPE_STATUS = 141  # What a shell reports for a program that SIGPIPE ended.

# Each is a function or a Typer in a module of this package, imported only if it may be needed.
_COMMANDS = {
    "serve": "serve:serve",
    "crawl": "crawl:crawl",
    "search": "search:search",
    "complete": "complete:complete",
    "select": "select:select",
    "scheme": "scheme:scheme",
    "check": "check:check",
    "extract": "extract:extract",
    "status": "upkeep:status",
    "log": "log:log",
    "queries": "queries:queries",
    "remove": "upkeep:remove",
    "reindex": "upkeep:reindex",
    "words": "words:app",
    "synonyms": "synonyms:app",
    "pins": "pins:app",
}

_HELP = """Search an organisation's own web sites and file servers.

\b
Examples:
  scova serve https://docs.example.org/    crawl a site and serve its search page
  scova crawl ./manual ftp://example.org/  add two sources to the index
  scova search '"green tea" -coffee'
  scova check ./manual                     find broken links
"""


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"scova {version('scova')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def build_app(only: str | None = None) -> typer.Typer:
    """The whole command, or just one of its subcommands."""
    app = typer.Typer(
        name="scova",
        help=_HELP,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in [only] if only in _COMMANDS else _COMMANDS:
        module_name, _, attribute = _COMMANDS[name].partition(":")
        module = import_module(f"scova.cli.{module_name}")
        command = getattr(module, attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, context_settings=getattr(module, "CONTEXT_SETTINGS", None))(command)
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting its threads costs more than any use of them saves.
    gc.set_threshold(20_000)  # The default spends a tenth of start-up looking for cycles.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    _allow_many_open_files()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _checked_output():
            build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="scova")
    except ScovaError as error:
        print(describe(error), file=sys.stderr)
        sys.exit(1 if isinstance(error, SourceError) else 2)


@contextmanager
def _checked_output() -> Iterator[None]:
    """A reader that left, as `head` does, ends the command quietly; a full disk is named."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except (OSError, SystemExit) as error:
        # Typer turns a broken pipe into status 1, which here would mean broken links.
        cause = error.__context__ if isinstance(error, SystemExit) else error
        if not isinstance(cause, OSError) or cause.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits.
        if cause.errno == errno.EPIPE:
            sys.exit(_BROKEN_PIPE_STATUS)
        raise StorageError(f"cannot write {cause.filename or 'the output'}: {cause.strerror}") from None


def describe(error: ScovaError) -> str:
    lines = [f"error: {safe(str(error), lines=True)}"]
    if isinstance(error, QueryError) and error.column and error.query:
        from rich.cells import cell_len

        start = max(0, error.column - 60)
        shown = safe(error.query[start : error.column + 40])
        lines += [f"  {shown}", f"  {' ' * cell_len(shown[: error.column - 1 - start])}^"]
    return "\n".join(lines)


def _allow_many_open_files() -> None:
    """Each mapped file of a large index holds a descriptor, and macOS starts a process with only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 8192 if hard == resource.RLIM_INFINITY else min(8192, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
