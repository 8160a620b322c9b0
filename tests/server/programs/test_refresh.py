"""Can a program refresh what exists and what it may search, and learn how that went?"""

import json
import os
import subprocess
import threading

import pytest
from support.http import Reply, Server
from support.manual import code_blocks
from support.served import Served, wait_until
from support.site import system_program

import scova


def outcomes(reply):
    return [(it["outcome"], it["reason"]) for it in reply.json["urls"]]


def test_urls_are_added_updated_and_removed_and_nothing_else_is_fetched(campus):
    site = campus.site
    site.page("/www/news/new", "<title>New</title><p>A quince harvest <a href=unnamed>More</a>")
    site.page("/www/news/0", "<title>News 0</title><p>Green tea story s0, now with kumquats")
    site.remove("/www/news/1")
    site.fail("/www/news/2", 400)
    site.forget_requests()
    names = ["news/new?utm_source=cms#top", "news/0", "news/1", "news/2", "drafts/plan"]
    reply = campus.refresh(urls=[site.url(f"/www/{name}") for name in names], wait=90)
    assert (reply.status, reply.json["state"]) == (200, "failed")
    assert outcomes(reply) == [
        ("indexed", None),
        ("indexed", None),
        ("not-indexed", "not-found"),
        ("failed", "http-error"),
        ("not-indexed", "excluded"),
    ]
    totals = [campus.server.search(word, exact="true")["total"] for word in ("quince", "kumquats", "s1", "s2")]
    assert totals == [1, 1, 0, 1]
    assert not [path for path in site.paths if path.endswith(("unnamed", "plan", "news/3"))]


def test_the_deploy_job_of_the_manual_passes_and_fails_with_its_crawl(campus, tmp_path):
    system_program("curl")
    script = next(it for it in code_blocks("programs.md", "sh") if "refresh.json" in it)
    script = script.replace("https://search.example.org/", campus.server.url)
    environment = os.environ | {"SCOVA_KEY": campus.keys["editor"]}

    def deploy():
        return subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)

    campus.built.rename(tmp_path / "away")
    failed = deploy()
    (tmp_path / "away").rename(campus.built)
    assert (failed.returncode, json.loads(failed.stdout)["state"]) == (1, "failed")
    assert str(campus.built) not in failed.stdout
    (campus.built / "second.html").write_text("<title>Second</title><p>Persimmons")
    assert deploy().returncode == 0
    assert campus.server.search("persimmons")["total"] == 1


def test_a_burst_becomes_one_job_and_each_caller_learns_its_own_outcome(campus):
    site, asked, released = campus.site, threading.Event(), threading.Event()
    site.route("/www/slow", lambda request: (asked.set(), released.wait(), Reply(body="<title>Slow</title>ok"))[-1])
    first = campus.refresh(url=site.url("/www/slow"))
    assert asked.wait(90)
    site.forget_requests()
    burst = [campus.refresh(urls=[site.url(f"/www/news/{4 + at % 3}")]) for at in range(20)]
    active = campus.server.get("/metrics", campus.server.bearer).text
    running = campus.server.get(f"/api/refresh/{first.json['id']}", campus.headers("editor"))
    released.set()
    assert {(it.status, it.json["state"]) for it in burst} == {(202, "waiting")}
    assert (running.json["state"], "scova_jobs_active 2" in active) == ("running", True)
    status_path = burst[-1].json["status_url"].removeprefix(campus.server.url[:-1])
    last = campus.server.get(status_path, campus.headers("editor"), wait=90).json
    assert (last["state"], [it["url"] for it in last["urls"]]) == ("done", [site.url("/www/news/5")])
    assert sorted(path for path in site.paths if "news" in path) == [f"/www/news/{at}" for at in (4, 5, 6)]
    assert campus.server.get(status_path, campus.headers("staff-editor")).status == 404


def test_it_needs_an_editors_key_and_a_source_that_the_key_may_search(campus, tmp_path):
    assert [campus.refresh(key, source="Campus").status for key in (None, "staff")] == [401, 403]
    known, staff = [it.location for it in campus.index.status().sources], campus.site.url("/www/staff/")
    with Server() as other:
        outside = [other.url(), campus.site.url("/other"), campus.site.url("/www/../other"), campus.local.as_uri()]
        outside += [f"{campus.site.origin}@127.0.0.1:{other.port}/www/", "www/news", "ftp://127.0.0.1/www/"]
        campus.site.forget_requests()
        for url in outside:
            assert campus.refresh(urls=[campus.site.url("/www/"), url]).status == 404, url
        refusals = [campus.refresh(source=it).text.replace(it, "") for it in (staff, other.url(), str(tmp_path))]
        assert len(set(refusals)) == 1
        assert "is no source" in refusals[0]
        campus.site.redirect("/www/away", other.url("/there"))
        assert outcomes(campus.refresh(url=campus.site.url("/www/away"), wait=90)) == [("not-indexed", "redirect")]
        assert other.paths == []
    assert [it.location for it in campus.index.status().sources] == known


def test_the_outcome_tells_nothing_of_a_page_that_the_key_may_not_find(campus):
    urls = [campus.site.url(f"/www/staff/{name}") for name in ("pay", "nothing")]
    assert outcomes(campus.refresh(urls=urls, wait=90)) == [("not-indexed", None)] * 2
    told = outcomes(campus.refresh("staff-editor", urls=urls, wait=90))
    assert told == [("indexed", None), ("not-indexed", "not-found")]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("urls=x", "is not JSON"),
        ("[]", "send a JSON object"),
        ("\ufeff{}", "nothing to refresh"),
        ('{"urls": [1]}', "urls must be a list of texts"),
        ('{"source": "Campus", "force": true}', "not 'force'"),
        ('{"source": "Campus", "wait": true}', "wait must be a number of seconds"),
        pytest.param(json.dumps({"urls": list(map(str, range(1001)))}), "may name 1,000", id="many"),
    ],
)
def test_a_bad_request_is_told_its_fault(campus, body, cause):
    reply = campus.server.request("POST", "/api/refresh", campus.headers("editor"), body.encode())
    assert (reply.status, cause in reply.json["error"]) == (400, True)


def test_waiting_urls_outlast_a_restart_and_do_not_pass_for_a_whole_crawl(tmp_path):
    with Server() as site, Server() as chat:
        site.page("/", "<title>Home</title><p>Welcome")
        chat.script("/hook", Reply(204))
        index = scova.Index(tmp_path / "index")
        crawled = index.crawl(site.url(), webhook=chat.url("/hook")).sources[0].crawled
        site.fail("/", 400)
        with pytest.raises(scova.CrawlError):
            index.crawl()
        asked = site.hang_at("/a")
        with Served(index.folder) as server:
            for path in ("/a", "/b"):
                server.request("POST", "/api/refresh", server.bearer, json.dumps({"url": site.url(path)}))
                assert asked.wait(90)
        for path in ("/a", "/b"):
            site.page(path, f"<title>{path}</title><p>Medlars in {path}")
        with Served(index.folder) as server:
            wait_until(lambda: server.search("medlars")["total"] == 2)
            server.wait_for_jobs()
        (source,) = index.status().sources
        assert (source.crawled, "HTTP 400" in source.error) == (crawled, True)
        assert [json.loads(it.body)["event"] for it in chat.requests] == ["source.failing"]
