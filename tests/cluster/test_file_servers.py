"""Are file servers read through a cluster's workers as they are from one machine?"""

import pytest
from support.campus import outcome
from support.cluster import Cluster
from support.ftp_servers import ftp_server, public_folder
from support.share_servers import SHARES, require, share_server, upload
from support.visitor import write_files

from scova.cluster.line import Line

FILES = {f"d{number % 8}/e{number % 3}/lot-{number}.txt": f"lot {number} of green tea" for number in range(60)}
QUERIES = ["green", "lot 7", "d3"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def root():
    with public_folder() as folder:
        write_files(folder, FILES)
        yield folder


@pytest.fixture
def asked(cluster, monkeypatch):
    """The workers that were asked for a file. With `kills_at` set, the one that is asked for so many-th is killed."""
    while len(cluster.workers) < 2:
        cluster.add_worker()
    call = Line.call

    async def watched(line, key, method, *arguments, **options):
        if (method, *arguments[:1]) == ("ask", "read") or (method == "transfer" and arguments[0].startswith(b"RETR")):
            watched.addresses.append(line.address)
            if len(watched.addresses) == watched.kills_at:
                cluster.kill(next(worker for worker in cluster.workers if worker.address == line.address))
        return await call(line, key, method, *arguments, **options)

    watched.addresses, watched.kills_at = [], None
    monkeypatch.setattr(Line, "call", watched)
    return watched


@pytest.mark.parametrize("name", SHARES)
def test_a_share_is_split_by_subtree(name, cluster, root, asked, index, embedded):
    require(name)
    asked.kills_at = 40 if name == "smb" else None
    with share_server(name, root) as server:
        upload(server, root)
        embedded.crawl(server.location, **server.settings)
        index.crawl(server.location, cluster=cluster.address, **server.settings)
    assert index.status().pages == len(FILES)
    assert outcome(index, QUERIES) == outcome(embedded, QUERIES)
    assert len(set(asked.addresses)) == 2


def test_an_ftp_servers_connections_are_spread_and_outlast_a_worker(cluster, root, asked, index, embedded):
    asked.kills_at = 30
    with ftp_server("pyftpdlib", root) as server:
        embedded.crawl(server.source, contents=True)
        index.crawl(server.source, contents=True, cluster=cluster.address)
    assert index.status().pages == len(FILES)
    assert outcome(index, QUERIES) == outcome(embedded, QUERIES)
    assert len(set(asked.addresses)) == 2
