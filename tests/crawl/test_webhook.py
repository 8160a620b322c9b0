"""Is a webhook told once when a source starts or stops failing, whoever crawls?"""

import json

import pytest
from support.crawling import WebSite
from support.http import Reply, Server
from support.served import Served
from support.site import run_scova

import scova


@pytest.fixture
def hook():
    with Server() as server:
        server.script("/s3cret", Reply(204))
        yield server


@pytest.fixture
def web(tmp_path):
    with WebSite(tmp_path / "index") as site:
        yield site


def events(hook):
    return [json.loads(request.body)["event"] for request in hook.requests]


def test_the_command_line_python_and_the_server_tell_each_change_once(web, hook):
    web.article("/")
    status = web.crawl(webhook=hook.url("/s3cret"), name="<!channel> @all")
    assert events(hook) == [] and "s3cret" not in repr(status)
    web.fail("/", 404)
    assert run_scova("crawl", "--quiet", "--index", web.index.folder).returncode == 1
    with pytest.raises(scova.CrawlError):
        web.crawl()
    (message,) = [json.loads(request.body) for request in hook.requests]
    assert (message["event"], message["source"], "HTTP 404" in message["error"]) == ("source.failing", web.url(), True)
    assert message["failing_since"] and "<" not in message["text"] and "@all" not in message["text"]
    web.article("/")
    with Served(web.index.folder) as server:
        server.submit("refresh")
        server.wait_for_jobs()
    web.crawl()
    assert events(hook) == ["source.failing", "source.recovered"]


def test_a_new_source_of_the_settings_file_is_told_of_once_and_again_if_the_message_was_lost(
    web, hook, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOOK", hook.url("/s3cret"))
    (config := tmp_path / "scova.toml").write_text(f'webhook = "${{HOOK}}"\n[[source]]\nlocation = "{web.url()}"\n')
    hook.script("/s3cret", Reply(302, headers={"Location": "/elsewhere"}), Reply(200))
    notes = []
    for _ in range(3):
        with pytest.raises(scova.CrawlError) as failure:
            web.index.crawl(config=config)
        notes += failure.value.status.sources[0].notes
    assert len(notes) == 1 and "HTTP 302" in notes[0] and "s3cret" not in notes[0]
    web.article("/")
    web.index.crawl(config=config)
    assert events(hook) == ["source.failing", "source.failing", "source.recovered"]


def test_the_console_offers_to_try_a_refused_login_again(web, hook):
    web.article("/")
    web.crawl(login="anna:right", webhook=hook.url("/s3cret"))
    web.fail("/", 401)
    with pytest.raises(scova.CrawlError, match="login was refused"):
        web.crawl()
    web.route("/", lambda request: Reply(body="<p>Back") if request.headers["Authorization"] else Reply(401))
    with Served(web.index.folder) as server:
        for button in ("refresh", "retry-login"):
            assert "Try the login again" in server.console("sources").text
            server.submit(button, source=web.index.status().sources[0].id)
            server.wait_for_jobs()
        assert "Try the login again" not in server.console("sources").text
    assert events(hook) == ["source.failing", "source.recovered"]
