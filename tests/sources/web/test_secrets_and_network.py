"""Where do logins go, and how are proxies, private authorities and private addresses dealt with?"""

import asyncio
import base64
import socket
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest
from aiohttp import ClientConnectorError, TCPConnector
from aiohttp.abc import AbstractResolver
from support.crawling import WebSite
from support.http import Reply, Server, links
from support.site import system_program

from scova.errors import SourceError, UsageError
from scova.sources.settings.source import resolve
from scova.sources.web.http.fetcher import Fetcher
from scova.sources.web.http.network import Guard, Network, PrivateAddress
from scova.sources.web.landing import land

SECRET_HEADERS = ("Authorization", "X-Token", "Cookie")


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


def test_secrets_go_to_their_own_origin_alone_and_are_never_shown(web, monkeypatch):
    monkeypatch.setenv("WIKI_PASSWORD", "hunter:2è")
    with Server() as other:
        web.article("/", "/away", other.url("/linked"), "/logout.php", "/logout-explained.html")
        web.redirect("/away", other.url("/landed"))
        other.page("/linked", links(web.url("/back").replace("://", "://mallory:x@")))
        settings = {"login": "anna:${WIKI_PASSWORD}", "headers": {"X-Token": "t0ken"}, "cookie": "id=c00kie"}
        web.crawl(hosts=f"127.0.0.1:{other.port}", **settings)
        status = web.crawl()

    assert {"/linked", "/landed"} <= set(other.paths)
    assert not any(name in request.headers for request in other.requests for name in SECRET_HEADERS)
    with_password = [request for request in web.requests if "Authorization" in request.headers]
    sent = {tuple(request.headers[name] for name in SECRET_HEADERS) for request in with_password}
    assert sent == {(basic("anna:hunter:2è"), "t0ken", "id=c00kie")}
    assert set(web.fetched) == {"/", "/away", "/back", "/logout-explained.html"} <= {it.target for it in with_password}
    assert status.private
    shown = repr(status) + repr(list(web.index.log())) + (web.index.folder / "manifest.json").read_text()
    assert not any(secret in shown for secret in ("hunter", "t0ken", "c00kie"))
    assert not any(b"hunter" in path.read_bytes() for path in web.index.folder.rglob("*") if path.is_file())

    monkeypatch.delenv("WIKI_PASSWORD")
    with pytest.raises(SourceError, match="WIKI_PASSWORD is not set"):
        web.crawl()


def test_source_made_public_keeps_nothing_that_needed_its_login(web):
    paths = [f"/{number}" for number in range(8)]
    web.star(*paths)
    web.crawl(cookie="id=1")
    with pytest.raises(UsageError, match="cannot be public"):
        web.crawl(private=False)
    for path in paths:
        web.fail(path, 401)
    assert not web.crawl(cookie="", private=False).private
    assert web.indexed == ["/"]


def test_proxy_from_the_setting_or_the_environment(web, monkeypatch):
    web.page("http://intranet.test/", "<p>through the proxy")
    web.index.crawl("http://intranet.test/", proxy=web.origin.replace("://", "://pat:s3cret@"))
    assert web.find("proxy") == ["http://intranet.test/"]
    assert {request.headers["Proxy-Authorization"] for request in web.requests} == {basic("pat:s3cret")}

    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        proxy.page(web.url(), "<p>relayed")
        web.page("/", "<p>direct")
        web.crawl()
        assert web.find("relayed") == ["/"]
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        web.crawl()
        assert web.find("direct") == ["/"]


@pytest.fixture
def secure(tmp_path):
    """A site whose certificate is its own authority, and the file that holds it."""
    key, certificate = tmp_path / "key.pem", tmp_path / "autorità.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test -addext"
    command = [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([system_program("openssl"), *command], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    certificate.write_text("\ufeffLa nostra autorità\n" + certificate.read_text(), "utf-8", newline="\r\n")
    with WebSite(tmp_path / "index", tls=context) as site:
        yield site, certificate


def test_private_authority_directly_and_through_a_tunnel(secure):
    site, certificate = secure
    site.star("/a")
    with pytest.raises(SourceError, match=r"certificate is not trusted.*--ca-file"):
        site.crawl()
    assert site.crawl(ca_file=certificate).pages == 2

    def carry(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def tunnel(request):
        with socket.create_connection(("127.0.0.1", site.port)) as upstream:
            request.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=carry, args=(upstream, request.socket), daemon=True).start()
            carry(request.socket, upstream)
        return Reply(raw=[])

    site.star("/a", "/b")
    with Server() as proxy:
        proxy.route(f"127.0.0.1:{site.port}", tunnel)
        assert site.crawl(proxy=proxy.origin, login="anna:pw").pages == 3
        assert {(it.method, it.headers["Authorization"]) for it in proxy.requests} == {("CONNECT", None)}


def made_up_network(server, addresses, dialled):
    """Names resolve as `addresses` says, and whatever is dialled, the one connection made is to `server`."""

    class Resolver(AbstractResolver):
        async def resolve(self, host, port=0, family=socket.AF_INET):
            return [{"hostname": host, "host": addresses[host], "port": port, "family": 2, "proto": 0, "flags": 0}]

        async def close(self):
            pass

    class Connector(TCPConnector):
        async def _wrap_create_connection(self, factory, *, addr_infos, **options):
            dialled.append(addr_infos[0][4][0])
            if options.get("ssl"):
                raise ClientConnectorError(options["req"].connection_key, ConnectionRefusedError())
            return await asyncio.get_running_loop().create_connection(factory, "127.0.0.1", server.port)

    return Network(Resolver, Connector)


def landing(server, typed, addresses, dialled, **settings):
    async def go():
        source = resolve(typed, {"proxy": "none", **settings})
        async with Fetcher(source, made_up_network(server, addresses, dialled)) as fetcher:
            return (await land(source, fetcher, lambda url, media_type: True))[0].url

    return asyncio.run(go())


@pytest.mark.parametrize("host", ["inside.test", "10.0.0.5", "[::ffff:a00:5]"])
def test_public_site_cannot_redirect_into_a_private_network_unless_the_owner_names_the_host(web, host):
    addresses, dialled = {"public.test": "8.8.8.8", "inside.test": "10.0.0.5"}, []
    web.redirect("/", f"http://{host}/admin")
    web.page("/admin", "<p>inside")
    with pytest.raises(SourceError, match="private address"):
        landing(web, "http://public.test/", addresses, dialled)
    assert set(dialled) == {"8.8.8.8"}
    assert landing(web, "http://public.test/", addresses, dialled, hosts=host) == f"http://{host}/admin"


def test_bare_host_name_falls_back_to_http_but_never_with_a_login(web):
    web.page("/", "<p>plain")
    assert landing(web, "intranet.test", {"intranet.test": "10.0.0.5"}, []) == "http://intranet.test/"
    web.forget_requests()
    with pytest.raises(SourceError, match="refused"):
        landing(web, "intranet.test", {"intranet.test": "10.0.0.5"}, [], login="anna:pw")
    assert web.paths == []


def test_a_login_typed_without_a_scheme_is_not_repeated(web):
    with pytest.raises(SourceError, match="start it with https://") as refusal:
        web.index.crawl("anna:hunter2@files.test/pub")
    assert "hunter2" not in str(refusal.value)


def test_a_login_for_https_is_not_sent_in_the_clear(web):
    async def go():
        source = resolve("https://intranet.test/", {"proxy": "none", "login": "anna:pw"})
        async with Fetcher(source, made_up_network(web, {"intranet.test": "10.0.0.5"}, [])) as fetcher:
            await fetcher.get("http://intranet.test/")

    asyncio.run(go())
    assert "/" in web.paths and not any(request.headers["Authorization"] for request in web.requests)


@pytest.mark.parametrize(
    ("start", "host", "later"), [("8.8.8.8", "start.test", "10.0.0.5"), ("10.0.0.5", "other.test", "169.254.7.7")]
)
def test_guard_refuses_a_start_host_that_moves_inside_and_any_link_local_address(web, start, host, later):
    """Only the made-up resolver is asked; nothing is dialled."""
    addresses = {"start.test": start}

    async def go():
        guard = Guard(made_up_network(web, addresses, []).resolver(), "start.test", lambda name: False)
        await guard.resolve("start.test")
        addresses[host] = later
        with pytest.raises(PrivateAddress):
            await guard.resolve(host)

    asyncio.run(go())


def test_owner_is_told_when_the_start_url_leads_to_where_the_login_may_not_go(web):
    with Server() as other:
        web.redirect("/", other.url())
        other.fail("/", 401)
        with pytest.raises(SourceError, match=f"the login is not sent to {other.origin};"):
            web.crawl(login="anna:secret")
        other.page("/", "<p>For visitors")
        assert f"the login is not sent to {other.origin};" in web.crawl(login="anna:secret").notes[0]
        assert not web.crawl(login="").notes
