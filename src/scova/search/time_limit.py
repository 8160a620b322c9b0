"""How long may one search run before it gives up?"""

from scova.errors import Message, QueryTimeoutError

_seconds = 10.0


def query_seconds() -> float:
    return _seconds


def out_of_time() -> QueryTimeoutError:
    seconds = f"{_seconds:g}"
    return QueryTimeoutError(
        Message("the search took more than {seconds} seconds; use fewer or longer terms", seconds=seconds)
    )


def set_query_seconds(seconds: float) -> None:
    """For every later search of this process."""
    global _seconds
    _seconds = seconds
