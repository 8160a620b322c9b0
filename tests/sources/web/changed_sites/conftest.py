"""A clock to set ahead, and a second origin."""

import time

import pytest
from sources.web.changed_sites.changes import DAY
from support.http import Reply, Server, links


@pytest.fixture
def clock(monkeypatch):
    """`clock(days)` sets it so far ahead."""
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


@pytest.fixture
def other():
    with Server() as server:
        server.fallback = lambda request: Reply(body=f"<p>foreign {request.target}" + links("/one", "/two"))
        yield server
