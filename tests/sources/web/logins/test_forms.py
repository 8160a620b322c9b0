"""Does Scova sign in at a form, again when its session ends, and only once with a wrong password?"""

import secrets
import threading
from urllib.parse import parse_qsl

import pytest
from support.http import Reply, Server, links
from support.site import run_scova

import scova
from scova.errors import SourceError

PAGES = [f"/{letter}" for letter in "abcdefghijklmnopqrst"]
FORM = """<title>Log in</title>{message}<form action="/search"><input name=q></form>
<form method=post action="/register"><input name=mail><input type=password name=new><button>Sign up</button></form>
<main tabindex="-1"><div style="display: none">
<form method=post action="{action}"><input type=hidden name=token value="{token}"><input name=trap hidden>
<input name=who><input type=password name=word><input type=checkbox name=stay>
<button name=go value=no>Cancel</button><button name=go value=yes>Log in</button></form>"""
SHUT_OUT = {
    "redirect": Reply(302, headers={"Location": "/door?back=1"}),
    "403": Reply(403),
    "404": Reply(404),
    "form": Reply(body=FORM.format(message="", action="/door", token="")),
    "notice": Reply(body='<title>Login required</title><a href="/door">This way to log in</a>'),
}


class Club:
    """A site with a form at /door. A session lasts for `life` requests, and a visitor with none is given a new one."""

    def __init__(self, web, shut_out="redirect", life=10**6, public=(), closed=()):
        self.web, self.shut_out, self.life, self.public, self.closed = web, SHUT_OUT[shut_out], life, public, closed
        self.password, self.tries, self.left, self.lock = "tè 42&+", [], {}, threading.Lock()
        self.login = {"login": f"anna:{self.password}", "login_url": web.url("/door")}
        web.route("/door", self.door)
        for path in ("/", *PAGES):
            web.route(path, self.page)

    def door(self, request):
        visitor, fields = request.headers.get("Cookie", "")[3:], dict(parse_qsl(request.body.decode(), True))
        if request.method == "POST":
            self.tries.append(fields["word"])
            if fields == {"token": visitor, "trap": "", "who": "anna", "word": self.password, "go": "yes"}:
                self.left[session := secrets.token_hex(4)] = self.life
                return Reply(303, headers={"Location": "/", "Set-Cookie": f"id={session}"})
        message, token = "<p class=error>No such member.</p>" * bool(fields), secrets.token_hex(4)
        return Reply(body=FORM.format(message=message, action="", token=token), headers={"Set-Cookie": f"id={token}"})

    def page(self, request):
        with self.lock:
            session = request.headers.get("Cookie", "")[3:]
            self.left[session] = left = self.left.get(session, 0) - 1
        if request.target in self.closed or (left < 0 and request.target not in self.public):
            cookie = {"Set-Cookie": "id=stranger"} if left < 0 else {}
            return Reply(self.shut_out.status, self.shut_out.body, headers={**dict(self.shut_out.headers), **cookie})
        return Reply(body=f"<title>Page {request.target}</title><p>All about {request.target}{links(*PAGES, '/door')}")


@pytest.mark.parametrize("shut_out", SHUT_OUT)
def test_every_page_is_read_although_sessions_end(web, shut_out):
    club = Club(web, shut_out, life=9)
    assert web.crawl(**club.login).private
    assert web.indexed == ["/", *PAGES]
    assert set(club.tries) == {club.password} and 3 <= len(club.tries) <= 8
    assert not any("Authorization" in it.headers for it in web.requests)


def test_sessions_end_behind_a_public_start_page(web):
    club = Club(web, life=12, public=["/"])
    web.crawl(**club.login)
    assert web.indexed == ["/", *PAGES]


@pytest.mark.parametrize("shut_out", ["redirect", "403", "notice"])
def test_pages_that_are_closed_to_the_user_cause_no_further_sign_in(web, shut_out):
    club = Club(web, shut_out, closed=PAGES[5:])
    web.crawl(**club.login)
    assert (web.indexed, len(club.tries)) == (["/", *PAGES[:5]], 1)


@pytest.mark.parametrize("public", [[], ["/"]])
def test_a_wrong_password_is_tried_once_by_all_crawls_sources_and_checks(web, monkeypatch, public):
    club = Club(web, public=public)
    login = club.login | {"login": "anna:${WORD}"}
    monkeypatch.setenv("WORD", "guesswork")
    with pytest.raises(SourceError, match='showed its form again, with the message "No such member"'):
        web.index.crawl(web.url("/"), web.url("/a"), **login)
    with pytest.raises(SourceError, match="--retry-login"):
        web.crawl(force=True, **login)
    checked = run_scova(
        "check", web.url(), "--index", web.index.folder, "--login", "anna:guesswork", "--login-url", web.url("/door")
    )
    assert (checked.returncode, "was refused" in checked.stderr, club.tries) == (1, True, ["guesswork"])
    assert not any(b"guesswork" in path.read_bytes() for path in web.index.folder.rglob("*") if path.is_file())
    monkeypatch.setenv("WORD", club.password)
    assert web.crawl(**login).pages == 21


def test_a_password_that_stops_working_keeps_the_pages_until_the_owner_tries_again(web):
    club = Club(web)
    web.crawl(**club.login)
    right, club.password = club.password, "changed"
    for retry_login in (False, False, True):
        with pytest.raises(scova.CrawlError):
            web.crawl(retry_login=retry_login)
    (source,) = web.index.status().sources
    assert (source.pages, source.has_refused_login, bool(source.failing_since), len(club.tries)) == (21, True, True, 3)
    club.password = right
    assert not web.crawl(retry_login=True).has_refused_login
    assert not web.crawl().error


def test_a_refusal_with_no_form_is_one_too_and_a_server_error_is_none(web):
    club = Club(web)
    for answer, cause, posts in [
        (Reply(503), "HTTP 503", 1),
        (Reply(body="<p>No."), "still asks for a login", 1),
        (Reply(body="<p>No."), "still asks for a login", 0),
    ]:
        web.route("/door", lambda request, answer=answer: answer if request.body else club.door(request))
        with pytest.raises(SourceError, match=cause):
            web.crawl(**club.login)
        assert sum(it.method == "POST" for it in web.requests) == posts


def test_the_password_goes_to_no_other_host_and_into_no_url(web):
    club = Club(web)
    with Server() as other:
        web.page("/door", FORM.format(message="", action=other.url("/take"), token=""))
        with pytest.raises(SourceError, match=f"leads to {other.origin}, where the password is not sent"):
            web.crawl(**club.login)
        web.page("/door", FORM.format(message="", action="/on", token=""))
        web.redirect("/on", other.url("/take"), 307)
        with pytest.raises(SourceError, match="where the password is not sent"):
            web.crawl(**club.login)
        assert other.paths == []
    web.page("/door", "<form><input name=who><input type=password name=word></form>")
    with pytest.raises(SourceError, match="--cookie-file"):
        web.crawl(**club.login)
    assert not any("word" in path for path in web.paths)


def test_single_sign_on_with_two_steps_and_a_ticket_in_another_encoding(web):
    club = Club(web)
    with Server() as provider:
        club.shut_out = Reply(302, headers={"Location": provider.url("/auth?state=7")})
        provider.page("/auth?state=7", "<form method=post action=/user><input type=email name=mail></form>")
        second = "<meta charset=gbk><form method=post action=/word><input type=password name=word></form>"
        provider.route("/user", lambda it: Reply(200 if it.body == b"mail=anna" else 400, second, "text/html"))
        ticket = f"<form method=post action={web.url('/back')}><input type=hidden name=SAMLResponse value=ok></form>"
        provider.route("/word", lambda it: Reply(body=ticket if it.body == b"word=%B2%E8" else second))
        club.left["ticketed"] = 1000
        signed_in = Reply(302, headers={"Location": "/", "Set-Cookie": "id=ticketed"})
        web.route("/back", lambda it: signed_in if it.body == b"SAMLResponse=ok" else Reply(403))
        assert web.crawl(login="anna:茶", login_url=provider.url("/"), exclude="/door").pages == 21


@pytest.mark.parametrize("shut_out", ["redirect", "form", "notice"])
def test_a_locked_site_fails_and_says_what_to_give(web, shut_out):
    Club(web, shut_out)
    for settings, advice in [
        ({}, "--login USER"),
        ({"login": "a:b"}, "form with --login-url"),
        ({"cookie": "id=old"}, "expired"),
    ]:
        with pytest.raises(SourceError, match=f"needs a login.*{advice}"):
            web.crawl(**settings)
    with pytest.raises(SourceError, match="needs a login"):
        scova.check(web.url())
    assert not any(it.method == "POST" for it in web.requests)


@pytest.mark.parametrize(
    "home",
    [
        "<title>Library</title><form><input type=password></form><a href=/hours>Hours</a>",
        "<title>Log in | Help</title><p>Press the button.<a href=/login>Log in</a>",
        "<title>Access denied</title><a href=/login>Log in</a><p>" + "A long article on this error. " * 60,
    ],
)
def test_a_page_that_only_speaks_of_logins_is_no_lock(web, home):
    web.page("/", home)
    assert web.crawl().pages == 1
