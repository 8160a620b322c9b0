"""The scripted site that the crawler's tests share."""

import pytest
from support.crawling import WebSite

from scova.sources.web.http import client


@pytest.fixture
def web(tmp_path, monkeypatch):
    """Retries come without their usual wait."""
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", (0.001,) * len(client.BACK_OFF_SECONDS))
    with WebSite(tmp_path / "index") as site:
        yield site
