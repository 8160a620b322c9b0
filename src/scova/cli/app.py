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
from typing import Any

import click

from scova.cli.common import safe
from scova.cli.shells import install_completion, show_completion
from scova.errors import QueryError, ScovaError, SourceError, StorageError

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED_STATUS, _BROKEN_PIPE_STATUS = 130, 141
_CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110, "show_default": True}
_ACTION: dict[str, Any] = {"is_flag": True, "is_eager": True, "expose_value": False}

# The module of this package that defines each, which is imported only if it may be needed.
_COMMANDS = {
    "serve": "serve",
    "crawl": "crawling.crawl",
    "search": "searching.search",
    "complete": "searching.complete",
    "select": "searching.select",
    "scheme": "searching.scheme",
    "check": "crawling.check",
    "extract": "searching.extract",
    "read": "searching.read",
    "status": "upkeep",
    "log": "crawling.log",
    "queries": "queries",
    "remove": "upkeep",
    "reindex": "upkeep",
    "backup": "upkeep",
    "keys": "keys",
    "words": "tuning.words",
    "synonyms": "tuning.synonyms",
    "pins": "tuning.pins",
    "meaning": "tuning.meaning",
    "phrases": "phrases",
}

_HELP = """Search an organisation's own web sites and file servers.

\b
Examples:
  scova serve https://docs.example.org/    crawl a site and serve its search page
  scova crawl ./manual ftp://example.org/  add two sources to the index
  scova search '"green tea" -coffee'
  scova check ./manual                     find broken links
"""


def build_app(only: str | None = None) -> click.Group:
    """The whole command, or just one of its subcommands."""

    @click.group("scova", help=_HELP, context_settings=_CONTEXT_SETTINGS)
    @click.version_option(package_name="scova", message="scova %(version)s", help="Print the version.")
    @click.option(
        "--install-completion", callback=install_completion, help="Set up completion in this shell.", **_ACTION
    )
    @click.option(
        "--show-completion", callback=show_completion, help="Print this shell's completion script.", **_ACTION
    )
    def app() -> None:
        click.get_current_context().with_resource(_checked_output())

    for name in [only] if only in _COMMANDS else _COMMANDS:
        app.add_command(getattr(import_module(f"scova.cli.{_COMMANDS[name]}"), name))
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting its threads costs more than any use of them saves.
    gc.set_threshold(100_000)  # The default spends a tenth of start-up looking for cycles.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    _allow_many_open_files()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app = build_app(sys.argv[1] if len(sys.argv) > 1 else None)
        # Given the arguments, Click does not expand the query `tea*` to file names on Windows.
        app.main(sys.argv[1:], prog_name="scova", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(_INTERRUPTED_STATUS)
    except ScovaError as error:
        print(describe(error), file=sys.stderr)
        sys.exit(1 if isinstance(error, SourceError) else 2)
    finally:
        gc.freeze()  # Or Python searches every module for cycles as it exits.


@contextmanager
def _checked_output() -> Iterator[None]:
    """A reader that left, as `head` does, ends the command quietly; a full disk is named."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as cause:
        # Click would turn a broken pipe into status 1, which here means broken links.
        if cause.errno not in (errno.EPIPE, errno.ENOSPC):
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
