"""Fixtures for file servers and their listings."""

import pytest
from support.ftp_index import BASE_URL, require
from support.ftp_servers import SERVERS, public_folder

import scova


@pytest.fixture
def index(tmp_path):
    with scova.Index(tmp_path / "index") as index:
        yield index


@pytest.fixture
def imported(index, tmp_path):
    """Imports a listing, given as text or bytes, and gives the index."""

    def save_and_crawl(listing, **settings):
        path = tmp_path / "élenco dei file.txt"
        path.write_bytes(listing.encode() if isinstance(listing, str) else listing)
        index.crawl(path, **{"base_url": BASE_URL} | settings)
        return index

    return save_and_crawl


@pytest.fixture
def root():
    with public_folder() as folder:
        yield folder


@pytest.fixture(params=SERVERS)
def server_name(request):
    require(request.param)
    return request.param
