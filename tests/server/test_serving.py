"""How does the server start, keep going and stop?"""

import os
import re
import signal
import socket
import subprocess
import sys
from datetime import datetime, time, timedelta
from unittest.mock import ANY

import psutil
import pytest
from support.http import Server, links
from support.manual import DOCS
from support.nginx import nginx
from support.served import Served, request, wait_until
from support.site import run_scova

from scova.server.jobs.schedules import read_schedules, set_schedule

GUIDE = (DOCS / "serving.md").read_text("utf-8")
posix_only = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


@posix_only
def test_hits_show_during_the_first_crawl_and_stopping_leaves_nothing_running(tmp_path):
    with Server() as site:
        site.page("/", "<title>Home</title><p>early bird " + links("never"))
        site.route("/never", site.hang)
        with Served(tmp_path / "index", site.url("/")) as server:
            wait_until(lambda: server.search("early bird")["total"])
            assert "Indexing is under way" in server.get("/", q="bird", count=0).text
            server.search("last words")
            children = psutil.Process(server.process.pid).children(recursive=True)
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(30) == 0
    assert not psutil.wait_procs(children, timeout=5)[1]
    assert "last words" in run_scova("queries", "--index", tmp_path / "index").stdout


def test_an_overdue_schedule_runs_after_a_restart_while_searches_go_on(site):
    site.page("/a", "<p>old news")
    folder, location = site.crawl().folder, str(site.root)
    set_schedule(folder, location, 24, time(3), datetime.now() - timedelta(days=5))
    site.page("/a", "<p>fresh news today")
    with Served(folder) as server:
        wait_until(lambda: server.search("news")["hits"][0]["snippet"] == "fresh news today")
        server.wait_for_jobs()
        next_at = read_schedules(folder)[location].next_at
        assert next_at.time() == time(3) and timedelta() < next_at - datetime.now() <= timedelta(days=1)

        (folder / "manifest.json").write_text("{")
        for path in ("/health", "/?q=news", "/api/search?q=news"):
            reply = server.get(path)
            assert reply.status == 503 and str(folder) not in reply.text


@posix_only
def test_a_stuck_query_is_stopped_and_its_worker_replaced(world):
    with Served(world.index.folder, "--query-seconds", 3) as server:
        workers = wait_until(lambda: len(found := psutil.Process(server.process.pid).children()) == 2 and found)
        for worker in workers:
            worker.suspend()
        reply = server.get("/api/search", q="kettle", count=0)
        assert reply.status == 503 and "stopped after 3 seconds" in reply.json["error"]
        (survivor,) = wait_until(lambda: len(alive := [it for it in workers if it.is_running()]) == 1 and alive)
        survivor.resume()
        assert server.search("kettle", count=0)["total"]
        wait_until(lambda: len(psutil.Process(server.process.pid).children()) == 2)


@posix_only
def test_stuck_queries_whose_visitors_have_left_make_way(world):
    with Served(world.index.folder, "--query-seconds", 3600) as server:
        workers = wait_until(lambda: len(found := psutil.Process(server.process.pid).children()) == 2 and found)
        for worker in sorted(workers, key=psutil.Process.create_time):  # the first is asked first
            assert server.search("kettle", count=0)["total"]
            worker.suspend()
            with socket.create_connection(("127.0.0.1", server.port)) as visitor:
                visitor.sendall(b"GET /?q=kettle&count=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
                server.get("/theme.css")  # by now that request has been read
        assert server.search("kettle", count=0)["total"]


def test_the_server_starts_without_importing_the_search():
    program = "import sys, scova.server.startup; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_what_cannot_be_served_is_one_message(tmp_path, world):
    def refusal(*arguments, index=tmp_path / "index"):
        done = run_scova("serve", "--index", index, "--workers", 2, *arguments)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stderr.splitlines()[-1]

    assert refusal(tmp_path / "missing") == (1, ANY) and not (tmp_path / "index").exists()
    assert "allow_origins must be" in refusal("--allow-origin", "example.org")[1]
    code, message = refusal("--port", world.shop.port)
    assert code == 2 and "--port" in message
    code, message = refusal("--port", 0, world.shop.url("/gone"))
    assert code == 1 and "404" in message
    (tmp_path / "manifest.json").write_text('{"format": 99}')
    assert "upgrade" in refusal(index=tmp_path)[1]


def test_the_guides_nginx_settings_serve_under_a_sub_path(world, tmp_path, page):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public_url = f"http://127.0.0.1:{port}/search/"
    settings = re.search(r"```toml\n(.*?)```", GUIDE, re.S)[1].replace("https://www.example.org/search/", public_url)
    (tmp_path / "scova.toml").write_text(settings)
    with Served(world.index.folder, cwd=tmp_path) as server:
        location = re.search(r"```nginx\n(.*?)```", GUIDE, re.S)[1].replace("8000", str(server.port))
        sites_own = r"location ~* \.(css|js|png)$ { expires 1y; }"
        with nginx(tmp_path, port, f"{sites_own} {location}"):
            _use_everything(page, public_url, server.secret)
            hit = request(port, "GET", "/search/api/search?q=gaiwan").json["hits"][0]
            assert hit["url"].startswith(public_url + "open/")
            assert public_url in request(port, "GET", "/search/opensearch.xml").text


def _use_everything(page, public_url, secret):
    replies = []
    page.on("response", lambda reply: replies.append((reply.url, reply.status)))
    page.goto(public_url.removesuffix("/"))
    page.keyboard.type("gaiwan")
    page.get_by_role("link", name="Pots, cups").wait_for()
    page.goto(public_url + "console")
    page.get_by_label("Secret").fill(secret)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Queries").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()
    assert [cookie["path"] for cookie in page.context.cookies()] == ["/search/console"]
    assert [(url, status) for url, status in replies[1:] if status >= 400 or not url.startswith(public_url)] == []


@pytest.mark.parametrize(("command", "guide"), [("serve", "serving.md access.md"), ("queries", "console.md")])
def test_every_option_is_in_its_guide(command, guide):
    text = "".join((DOCS / name).read_text("utf-8") for name in guide.split())
    options = set(re.findall(r"^  (--[\w-]+)", run_scova(command, "--help").stdout, re.M))
    assert len(options) > 5 and {option for option in options if f"`{option}" not in text} == set()
