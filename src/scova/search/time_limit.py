"""How long may one search run before it gives up?"""

_seconds = 10.0


def query_seconds() -> float:
    return _seconds


def set_query_seconds(seconds: float) -> None:
    """For every later search of this process."""
    global _seconds
    _seconds = seconds
