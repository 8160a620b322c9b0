"""Which searches reach the statistics, and as what?"""

import json

from support.served import EXAMPLE_SITE, Served
from support.site import run_scova

import scova


def test_corrected_and_loosely_answered_queries_have_a_list_of_their_own(tmp_path):
    scova.Index(tmp_path).crawl(EXAMPLE_SITE)
    with Served(tmp_path) as server:
        for query in ("oolong", "porcelian", "how do I steep oolong in a spaceship", "qqqzzz"):
            server.get("/", q=query)
        server.get("/", q="porcelian", exact="true")  # the link to the words as typed
        server.get("/", q="oolo", typing="true")
        server.search("oolo", typing="true")
        server.search("gaiwan", typing="true", count="true")  # the visitor paused here
        report = server.console("queries").text
    assert "→ <bdi>porcelain" in report.partition("Queries with no exact hit")[2]

    def listed(*options):
        queries = json.loads(run_scova("queries", "--index", tmp_path, "--json", *options).stdout)["queries"]
        assert {it["searches"] for it in queries} == {1}
        return {it["query"] for it in queries}

    assert listed("--no-hits") == {"qqqzzz"}
    assert listed("--inexact") == {"porcelian", "how do i steep oolong in a spaceship"}
    assert listed() - listed("--no-hits", "--inexact") == {"oolong", "gaiwan"}


def test_a_click_is_counted_from_any_site_and_a_malformed_one_is_refused(tmp_path):
    scova.Index(tmp_path).crawl(EXAMPLE_SITE)
    with Served(tmp_path) as server:
        for query, rank in [("oolong", 1), ("tea", 5), ("gaiwan", None)]:
            url = server.search(query)["hits"][0]["url"]
            reply = server.post_form("/api/click", {"Origin": "https://a.test"}, q=query, rank=rank, url=url)
            assert reply.status == (204 if rank else 400)
        assert server.post_form("/api/click", q="tea", rank=1, url="x" * 40_000).status == 413
    for option, expected in [("--no-clicks", "gaiwan"), ("--low-clicks", "tea")]:
        listed = json.loads(run_scova("queries", "--index", tmp_path, "--json", option).stdout)["queries"]
        assert [it["query"] for it in listed] == [expected]
