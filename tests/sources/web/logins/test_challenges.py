"""Are Basic, Digest and NTLM answered, and a wrong password tried only once?"""

import base64
import hashlib

import pytest
import spnego
from support.ftp_servers import public_folder
from support.http import Reply, links
from support.locked_servers import PASSWORD, USER, apache

import scova
from scova.errors import SourceError

PAGES = [f"/{letter}.html" for letter in "abcdefghijklmnopqrst"]


def guard(web, paths, password="right", realm="staff", refusal=None):
    """Gives the list of wrong tries."""
    wrong, expected = [], "Basic " + base64.b64encode(f"anna:{password}".encode()).decode()

    def page(request):
        if request.headers["Authorization"] == expected:
            return Reply(body=f"<title>{request.target}</title><p>All about {request.target}{links(*PAGES)}")
        wrong.extend(request.headers.get_all("Authorization", []))
        return refusal or Reply(401, headers={"WWW-Authenticate": f'Basic realm="{realm}"'})

    for path in paths:
        web.route(path, page)
    return wrong


@pytest.mark.parametrize("closed", [["/robots.txt", "/", *PAGES], PAGES])
def test_a_wrong_basic_password_is_tried_once_wherever_it_is_first_needed(web, closed):
    web.article("/", *PAGES)
    wrong = guard(web, closed)
    for _ in range(2):
        with pytest.raises(SourceError, match=r"login was refused.*HTTP 401"):
            web.crawl(login="anna:wrong")
    with pytest.raises(SourceError, match="login was refused"):
        scova.check(web.url(), login="anna:wrong", index=web.index.folder)
    assert len(wrong) == 1
    assert web.crawl(login="anna:right").pages == 21


@pytest.mark.parametrize(
    "refusal", [Reply(404), Reply(403), Reply(302, headers={"Location": "/login"}), Reply(body="Hello")]
)
def test_a_site_that_never_asks_is_sent_the_login(web, refusal):
    guard(web, ["/", *PAGES], refusal=refusal)
    assert web.crawl(login="anna:right").pages == 21
    assert web.fetched.count("/a.html") == (2 if refusal.status == 200 else 1)


def test_a_user_with_no_domain_goes_by_basic_where_ntlm_is_offered_too(web):
    offers = [("WWW-Authenticate", it) for it in ("Negotiate", "NTLM", 'Basic realm="staff"')]
    wrong = guard(web, ["/", *PAGES], refusal=Reply(401, headers=offers))
    assert (web.crawl(login="anna:right").pages, wrong) == (21, [])


def test_a_part_with_other_accounts_does_not_stop_the_crawl(web):
    guard(web, ["/", *PAGES])
    guard(web, ["/robots.txt", *PAGES[:3]], password="other", realm="board")
    for _ in range(2):
        assert web.crawl(login="anna:right").pages == 18


def test_a_password_that_is_changed_during_a_crawl_stops_it(web):
    guard(web, ["/", *PAGES])
    web.crawl(login="anna:right", connections=1)
    changes = []
    web.route(PAGES[0], lambda request: changes.append(guard(web, ["/", *PAGES], "new")) or Reply(304))
    with pytest.raises(SourceError, match="login was refused"):
        web.crawl()
    assert len(changes[0]) <= 3 and len(web.indexed) == 21


def test_digest_against_apache(tmp_path):
    with public_folder() as folder:
        (folder / "site").mkdir()
        for path in ["/index.html", *PAGES]:
            (folder / f"site{path}").write_text(f"<p>All about {path}{links(*PAGES, '/a.html?q=t%C3%A8,1')}")
        (folder / "users").write_text(f"{USER}:staff:{hashlib.md5(f'{USER}:staff:{PASSWORD}'.encode()).hexdigest()}\n")
        lines = [
            "<Location />",
            "AuthType Digest",
            "AuthName staff",
            "AuthUserFile users",
            "Require valid-user",
            "</Location>",
        ]
        with apache(folder, lines, ["auth_digest"]) as port:
            index, url = scova.Index(tmp_path), f"http://127.0.0.1:{port}/"
            for _ in range(2):
                with pytest.raises(SourceError, match="sent by Digest"):
                    index.crawl(url, login=f"{USER}:wrong")
            assert index.crawl(url, login=f"{USER}:{PASSWORD}").pages == 21
        errors = (folder / "errors").read_text()
    assert errors.count("password mismatch") == 1 and "wrong authentication scheme" not in errors


@pytest.mark.parametrize("schemes", [["Negotiate", "NTLM"], ["Negotiate"]])
def test_ntlm_signs_in_each_connection_once(web, tmp_path, monkeypatch, schemes):
    (tmp_path / "users").write_text("CAMPUS:anna:right\n")
    monkeypatch.setenv("NTLM_USER_FILE", str(tmp_path / "users"))
    contexts, outcomes = {}, []

    def page(request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        assert scheme in ("", schemes[-1])
        if token:
            context = contexts.setdefault(
                request.connection, spnego.server(protocol="ntlm", options=spnego.NegotiateOptions.use_ntlm)
            )
            try:
                if challenge := context.step(base64.b64decode(token)):
                    return Reply(
                        401,
                        "x" * 100_000,
                        headers={"WWW-Authenticate": f"{scheme} {base64.b64encode(challenge).decode()}"},
                    )
            except spnego.exceptions.SpnegoError:
                del contexts[request.connection]
            outcomes.append(context.complete)
        if request.connection in contexts and contexts[request.connection].complete:
            return (
                Reply(body=f"<p>All about {request.target}{links(*PAGES)}")
                if request.target in ("/", *PAGES)
                else Reply(404)
            )
        return Reply(401, headers=[("WWW-Authenticate", name) for name in schemes])

    web.fallback = page
    with pytest.raises(SourceError, match="login was refused"):
        web.crawl(login="CAMPUS\\anna:wrong")
    assert outcomes == [False]
    assert web.crawl(login="CAMPUS\\anna:right", connections=3).pages == 21
    assert outcomes.count(False) == 1 and len(outcomes) < 10
