"""Who gets a WebDAV or S3 source's login, and what becomes of odd answers?"""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from support.share_servers import require, share_server
from support.visitor import names, visitors_view, write_files

import scova

BUCKET = "s3://office/"


@contextmanager
def answering(answer):
    """`answer(method, path, headers)` gives a status, a body and perhaps headers. Gives the host and its requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.path, self.headers))
            status, body, *headers = answer(self.command, self.path, self.headers)
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        do_PROPFIND = do_PUT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def multistatus(*hrefs):
    def response(href):
        kind = "<collection/>" * href.endswith("/")
        properties = f"<resourcetype>{kind}</resourcetype><getetag>1</getetag><displayname>a & b</displayname>"
        return f"<response><href>{href}</href><propstat><prop>{properties}</prop></propstat></response>"

    return 207, f'<multistatus xmlns="DAV:">{"".join(map(response, hrefs))}</multistatus>'


def keys_page(*keys, then=""):
    listed = "".join(f"<Contents><Key>{key}</Key><Size>1</Size><ETag>1</ETag></Contents>" for key in keys)
    more = then and f"<IsTruncated>true</IsTruncated><NextContinuationToken>{then}</NextContinuationToken>"
    return 200, f"<ListBucketResult>{listed}{more}</ListBucketResult>"


def test_a_redirect_to_another_server_gets_no_login(index):
    def own(method, path, headers):
        if path == "/":
            return multistatus("/", "/away/", "/tea.txt", "/moved.txt")
        if path == "/new.txt":
            return 200, "hojicha" if headers["Authorization"] else ""
        return 307, "", ("Location", "/new.txt" if path == "/moved.txt" else f"http://{other}{path}")

    with answering(lambda *_: (200, "sencha")) as (other, elsewhere), answering(own) as (host, _):
        secrets = {"login": "reader:word", "cookie": "a=word", "headers": ["X-Token: word"]}
        assert index.crawl(f"dav://{host}/", **secrets).sources[0].skipped == {"outside": 1}
    assert names(index.snapshot(), "sencha OR hojicha") == ["moved.txt", "tea.txt"]
    ((path, headers),) = elsewhere
    assert (path, headers["Authorization"], headers["Cookie"], headers["X-Token"]) == ("/tea.txt", None, None, None)


def test_a_digest_login_never_sends_the_password(root, index):
    require("dav")
    write_files(root, {"a/tea.txt": "sencha"})
    lines = ["AuthType Digest", "AuthName office", "AuthUserFile digests", "Require valid-user"]
    with share_server("dav", root, lines) as server:
        with pytest.raises(scova.SourceError, match="refused the login"):
            index.crawl(server.location, login="reader:wrong", contents=False)
        index.crawl(server.location, **server.settings)
        assert "Basic" not in (server.state / "errors").read_text()
    assert names(index.snapshot(), "sencha") == ["tea.txt"]


def test_what_only_a_login_could_read_goes_when_the_source_turns_public(index):
    def answer(method, path, headers):
        if method == "PROPFIND":
            return multistatus("/", "/pay.txt", "/menu.txt")
        return (200, f"sencha {path}") if headers["Authorization"] or path == "/menu.txt" else (500, "")

    with answering(answer) as (host, _):
        index.crawl(f"dav://{host}/", login="reader:word")
        index.crawl(f"dav://{host}/", login="", private=False)
    assert names(visitors_view(index), "sencha") == ["menu.txt"]


def test_a_public_source_that_starts_to_ask_for_a_login_is_closed(index):
    answers = [multistatus("/", "/tea.iso")]
    with answering(lambda *_: answers[-1]) as (host, _):
        index.crawl(f"dav://{host}/", contents=False)
        answers.append((401, ""))
        with pytest.raises(scova.SourceError, match="now closed"):
            index.crawl()
    assert names(visitors_view(index), "tea") == []


def test_a_busy_server_behind_a_proxy_is_listed_whole(index):
    busy = {"/dav/a/"}

    def answer(method, path, headers):
        if path in busy:
            busy.remove(path)
            return 503, ""
        inside = {"/dav/": ["a/", "a%2Fb.iso", ".."], "/dav/a/": ["tea.iso"]}[path]
        return multistatus(*(f"http://inner:81/files{path}{name}" for name in ["", *inside]))

    with answering(answer) as (host, _):
        assert index.crawl(f"dav://{host}/dav", contents=False).sources[0].skipped["unreadable"] == 1
    assert names(index.snapshot(), "iso") == ["tea.iso"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((405, ""), "not a WebDAV folder"),
        ((207, "<html>Welcome"), "not a listing"),
        ((301, "", ("Location", "https://files.test/dav/")), "redirects to davs://files.test/dav/"),
        ((401, "", ("WWW-Authenticate", "NTLM")), "takes only ntlm logins"),
    ],
)
def test_a_server_that_is_no_plain_webdav_is_named(index, answer, cause):
    with answering(lambda *_: answer) as (host, _), pytest.raises(scova.SourceError, match=cause):
        index.crawl(f"dav://{host}/", login="reader:word", contents=False)


def test_with_no_keys_a_bucket_is_public_and_no_role_is_asked_for(index, monkeypatch):
    from botocore.utils import ContainerMetadataFetcher, IMDSFetcher

    for fetcher in (IMDSFetcher, ContainerMetadataFetcher):
        monkeypatch.setattr(fetcher, "__init__", lambda *_, **__: pytest.fail("a metadata client was made"))
    with answering(lambda *_: keys_page("tea.iso")) as (host, requests):
        assert not index.crawl(BUCKET, endpoint=f"http://{host}", contents=False).sources[0].private
        assert index.crawl(BUCKET, private=True).entries == 1
    assert {headers["Authorization"] for _, headers in requests} == {None}


@pytest.mark.parametrize("place", ["variables", "file"])
def test_standard_keys_make_a_source_private_and_a_public_one_does_without(index, home, monkeypatch, place):
    if place == "file":
        write_files(home, {".aws/credentials": "[default]\naws_access_key_id = KEY\naws_secret_access_key = word"})
    else:
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "KEY")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "word")

    def answer(method, path, headers):
        is_signed = "Credential=KEY/" in headers.get("Authorization", "")
        return keys_page("tea-menu.iso", *["tea-pay.iso"] * is_signed)

    with answering(answer) as (host, _):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{host}")
        assert index.crawl(BUCKET, contents=False).entries == 2
        assert names(visitors_view(index), "tea") == []
        index.crawl(BUCKET, private=False)
    assert names(visitors_view(index), "tea") == ["tea-menu.iso"]


def test_a_buckets_region_is_learnt_and_its_listing_followed_to_the_end(index):
    def answer(method, path, headers):
        if "/eu-south-1/" not in headers["Authorization"]:
            return 400, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-south-1</Region></Error>"
        is_second = parse_qs(urlsplit(path).query).get("continuation-token") == ["a+/="]
        return keys_page("b.iso") if is_second else keys_page("a.iso", then="a+/=")

    with answering(answer) as (host, _):
        index.crawl(BUCKET, endpoint=f"http://{host}", login="KEY:word", contents=False)
    assert names(index.snapshot(), "iso") == ["a.iso", "b.iso"]


def test_refused_keys_are_named_and_nothing_is_lost(index):
    answers = [keys_page("tea.iso")]
    with answering(lambda *_: answers[-1]) as (host, _):
        index.crawl(BUCKET, endpoint=f"http://{host}", login="KEY:word", contents=False)
        answers.append((403, "<Error><Code>SignatureDoesNotMatch</Code></Error>"))
        with pytest.raises(scova.SourceError, match="refused the keys"):
            index.crawl()
    assert names(index.snapshot(), "tea") == ["tea.iso"]
