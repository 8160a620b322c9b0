"""Is each asker known for who they are, and does a private answer reach nobody else?"""

import re

import pytest
from support.served import Served, request

import scova


def titles(server, headers=None, **parameters):
    return sorted(hit["title"] for hit in server.search("holiday", headers, **parameters)["hits"])


def test_people_and_keys_find_what_their_groups_may(proxied, key):
    for who in (lambda *groups: proxied.person("ada", *groups), lambda *groups: key("search", *groups)):
        assert titles(proxied, who()) == titles(proxied) == ["Welcome"]
        assert titles(proxied, who("staff")) == ["Canteen", "Welcome"]
        assert titles(proxied, who("other", "hr")) == ["Canteen", "Welcome", "Zebra plans"]
    assert len(titles(proxied, key("admin"))) == len(titles(proxied, proxied.bearer)) == 3
    assert titles(proxied, key("editor")) == ["Welcome"]
    me = {"name": "ada", "role": "editor", "groups": ["*", "user:ada", "web"]}
    assert proxied.get("/api/me", proxied.person("ada", "web")).json == me


def test_a_private_page_opens_only_for_those_who_may_find_it(proxied, intranet, key):
    path = f"/open/{intranet.staff_id}/canteen.html"
    assert "walrus" in proxied.get(path, key("search", "staff")).text
    assert proxied.get(path, proxied.person("ada", "staff")).headers["Cache-Control"] == "no-store"
    assert proxied.get(path, proxied.person("ada", "other")).status == proxied.get(path).status == 404


def test_a_removed_key_is_refused_at_once_and_ends_its_session(proxied, intranet):
    token = intranet.index.keys.add("short-lived", role="viewer", groups="hr")
    bearer = {"Authorization": f"Bearer {token}"}
    cookie = {"Cookie": proxied.post_form("/console/login", secret=token).headers["Set-Cookie"].split(";")[0]}
    assert len(titles(proxied, bearer)) == 3 and proxied.get("/console/", cookie).status == 200
    intranet.index.keys.remove("short-lived")
    assert {proxied.get("/api/search", bearer, q="holiday").status for _ in range(15)} == {401}
    assert proxied.get("/console/", cookie).status == 303
    assert "it was removed, or is of another index" in proxied.stderr and "'short-lived' was removed" in proxied.stderr
    assert token not in proxied.stderr
    assert len(titles(proxied, proxied.bearer)) == 3, "a stale key must not lock out its neighbours"


def test_headers_count_only_from_the_proxy_that_was_named(proxied, server):
    ada = proxied.person("ada", "hr", "it")
    for more in ({}, {"X-Forwarded-For": "127.0.0.1"}):
        assert request(proxied.port, "GET", "/api/search?q=zebra", ada | more, sender="127.0.0.2").json["total"] == 0
    assert "from 127.0.0.2, which is not given as --sign-in-proxy" in proxied.stderr
    assert server.get("/console/", ada).status == 303


def test_a_header_that_comes_twice_is_refused(proxied):
    twice = proxied.person("ada", "staff") | {"remote-groups": "hr"}
    assert proxied.get("/api/search", twice, q="zebra").status == 400


def test_groups_without_a_user_and_a_proxys_own_token_mean_nothing(proxied):
    assert titles(proxied, proxied.person("", "hr")) == titles(proxied, proxied.person("(null)", "hr")) == ["Welcome"]
    assert len(titles(proxied, proxied.person("ada", "hr") | {"Authorization": "Bearer the-proxys"})) == 3


def test_a_name_stays_text_whatever_its_bytes(proxied):
    page = proxied.get("/", {"Remote-User": b"<b>Zo\xc3\xab\xff"})
    assert page.status == 200 and "&lt;b&gt;Zoë?" in page.text


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"Origin": "https://friend.test"},
        {"Origin": "https://friend.test", "Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "empty"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_origins_page_gets_only_the_public_answer(proxied, elsewhere):
    assert titles(proxied, proxied.person("ada", "hr") | elsewhere) == ["Welcome"]


def test_a_link_from_another_site_opens_the_persons_own_results(proxied):
    followed = proxied.person("ada", "hr") | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert "Zebra plans" in proxied.get("/", followed, q="holiday").text


def test_a_keys_answer_is_shared_with_no_origin(proxied, key):
    reply = proxied.get("/api/search", key("search", "hr") | {"Origin": "https://stranger.test"}, q="zebra")
    assert reply.json["total"] and "Access-Control-Allow-Origin" not in reply.headers


def test_the_control_is_only_where_there_is_sign_in(proxied, server):
    assert not re.search("sign.(in|out)", server.get("/", q="tea").text, re.IGNORECASE)
    assert server.get("/sign-in").status == server.get("/signed-in").status == 404
    assert ">Accedi<" in proxied.get("/", ui="it").text
    begun = proxied.get("/sign-in", next="?q=a")
    assert begun.headers["Location"] == f"/start?rd=http%3A%2F%2F127.0.0.1%3A{proxied.port}%2F%3Fq%3Da"
    assert "console/" not in proxied.get("/", proxied.person("ada")).text
    assert "console/" in proxied.get("/", proxied.person("ada", "analysts")).text
    assert proxied.post_form("/sign-out", proxied.person("ada")).headers["Refresh"] == "0; url=/leave"


def test_a_backup_has_the_keys_and_the_record_but_no_session(proxied, intranet, key, tmp_path):
    bearer, (cookie, _) = key("search", "hr"), proxied.sign_in()
    proxied.submit("synonyms", text="backed, up")
    intranet.index.backup(tmp_path / "copy")
    assert scova.Index(tmp_path / "copy").keys.list() == intranet.index.keys.list()
    with Served(tmp_path / "copy") as copy:
        assert len(titles(copy, bearer)) == 3 and "backed, up" in copy.console("changes").text
        assert copy.get("/console/", cookie).status == 303
