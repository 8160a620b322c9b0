"""Scheme programs that need no index."""

import pytest

from scova.scheme.failures import SchemeError
from scova.scheme.run import run
from scova.scheme.runtime import Limits


def no_index():
    raise AssertionError("the program was not meant to search")


def outcome(program, **limits):
    return run(no_index, program, limits=Limits(**limits))


def value(program, **limits):
    return outcome(program, **limits).value


def failure(program, **limits):
    with pytest.raises(SchemeError) as raised:
        outcome(program, **limits)
    return raised.value


def cases(table):
    """Each `program ==> value` of a table. A line that starts with a space goes on from the one before."""
    entries = table.strip().replace("\n ", " ").splitlines()
    return [tuple(part.strip() for part in entry.rsplit(" ==> ", 1)) for entry in entries if entry]
