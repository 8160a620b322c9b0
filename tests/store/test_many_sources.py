"""Do three hundred sources work under the usual limit of 1,024 open files, if it cannot be raised?"""

import json

import pytest
from support.http import Server
from support.served import Served

resource = pytest.importorskip("resource")

FOLDERS, SITES = 260, 40


def limit():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def test_crawl_search_status_and_serve(site):
    def run(*arguments):
        done = site.run(*arguments, "--json", preexec_fn=limit)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    for number in range(FOLDERS):
        site.page(f"/{number}/index", f"<p>green tea of lot{number}")
        site.page(f"/{number}/leaves.zip", "PK")
    with Server() as server:
        for number in range(SITES):
            server.page(f"/{number}/", f"<p>black tea of shop{number}")
        run("crawl", *site.root.iterdir(), *(server.url(f"/{number}/") for number in range(SITES)))
    assert len(list(site.index.folder.rglob("*.columns"))) > 1024
    assert (run("search", "tea")["total"], len(run("status", "--verify")["sources"])) == (300, 300)
    with Served(site.index.folder, preexec_fn=limit) as served:
        assert [served.search(query)["total"] for query in ("tea", "leaves.zip")] == [300, FOLDERS]
