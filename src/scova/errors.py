"""What can go wrong that the user must fix?

Each message names the thing, the problem and the next step. Only the CLI and the web edge catch these.
"""


class Message(str):
    """An error's English text, for one that a visitor can meet. The server translates it from `phrase` and `values`.

    Write the phrase as a literal with `{name}` placeholders, so that it is found for the catalogues.
    """

    phrase: str
    values: dict[str, object]

    def __new__(cls, phrase: str, /, **values: object) -> "Message":
        shown = {name: f"{value:,}" if isinstance(value, int) else value for name, value in values.items()}
        message = super().__new__(cls, phrase.format_map(shown))
        message.phrase, message.values = phrase, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.phrase,), self.values


def message_of(error: Exception) -> str:
    """Its text, which is still a `Message` if it was given one."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def how_to_install(extra: str) -> str:
    """By its path, since Scova's name on a package index may be someone else's."""
    return f'in a clone of Scova, run: pip install ".[{extra}]"'


class ScovaError(Exception):
    """The base of every error that is not a bug."""


class UsageError(ScovaError):
    """A wrong call, setting or input file."""


class QueryError(UsageError):
    """A malformed query or selector, or one past a limit. `column` counts from 1."""

    def __init__(self, message: str, query: str = "", column: int | None = None) -> None:
        super().__init__(message)
        self.query = query
        self.column = column


class QueryTimeoutError(QueryError):
    """A query ran out of time. On a less busy machine it might not, so a server answers 503."""


class SourceError(ScovaError):
    """A source could not be read at all; what the index held of it is kept."""


class LoginError(SourceError):
    """A source's login cannot be used. With `is_refusal`, the site refused its password, which is not tried again."""

    def __init__(self, message: str, is_refusal: bool = False) -> None:
        super().__init__(message)
        self.is_refusal = is_refusal


class StorageError(ScovaError):
    """The index is missing, damaged, too new or cannot be written."""


class IndexBusyError(StorageError):
    """Another writer holds the index."""


class DamagedFileError(StorageError):
    """A derived file is missing or not as it was written. The catalogs can make it again."""

    def __str__(self) -> str:
        return f"the index file {self.args[0]} is missing or damaged; run `scova reindex` to rebuild it"
