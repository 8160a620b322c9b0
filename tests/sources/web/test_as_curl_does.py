"""Are authorities trusted, and proxies passed by, where curl would do so?"""

import ssl
import subprocess

import pytest
from support.crawling import WebSite
from support.ftp_servers import ftp_server, public_folder
from support.site import system_program
from yarl import URL

import scova
from scova.errors import SourceError
from scova.sources.web.http.network import proxy_for


@pytest.fixture(scope="module")
def authorities(tmp_path_factory):
    """A plain root, an intermediate authority under it, a stranger, and `server.pem` with its chain and key."""
    folder = tmp_path_factory.mktemp("authorities")

    def make(name, *options):
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        command = [system_program("openssl"), *request.split(), *files, *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    make("root")
    make("stranger")
    make("middle", "-CA", "root.crt", "-CAkey", "root.key")
    make("leaf", "-CA", "middle.crt", "-CAkey", "middle.key", "-addext", "subjectAltName=IP:127.0.0.1")
    chain = [(folder / name).read_text() for name in ("leaf.key", "leaf.crt", "middle.crt")]
    (folder / "server.pem").write_text("".join(chain))
    return folder


def test_https_under_a_plain_or_an_intermediate_authority(authorities, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(authorities / "server.pem")
    with WebSite(tmp_path / "index", tls=context) as web:
        web.star("/a")
        with pytest.raises(SourceError, match="not trusted"):
            web.crawl(ca_file=authorities / "stranger.crt")
        assert web.crawl(ca_file=authorities / "root.crt").pages == 2
        assert web.crawl(ca_file=authorities / "middle.crt").pages == 2


@pytest.mark.parametrize("trusted", ["root.crt", "middle.crt"])
def test_ftps_likewise(authorities, tmp_path, trusted):
    with public_folder() as root, ftp_server("pyftpdlib", root, certificate=authorities / "server.pem") as server:
        (root / "oolong.zip").touch()
        index = scova.Index(tmp_path / "index")
        index.crawl(f"ftps://127.0.0.1:{server.port}/", ca_file=authorities / trusted)
    assert len(index.search("oolong").hits) == 1


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("10.0.0.0/8", "10.1.2.3:8080", True),
        ("a.test, 10.9.9.9/8 ,b.test", "10.1.2.3", True),
        ("10.0.0.0/8", "11.1.2.3", False),
        ("10.0.0.0/8", "wiki.test", False),
        ("10.0.0.0/33,fd00::/8", "10.1.2.3", False),
        ("fd00::/8", "[fd00::1]", True),
        ("fd00:0::1", "[fd00::1]:81", True),
        ("10.0.0.0/8,.campus.test", "wiki.campus.test", True),
    ],
)
def test_no_proxy_takes_ranges_of_addresses(monkeypatch, no_proxy, host, is_direct):
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert proxy_for(URL(f"http://{host}/"), None) == (None if is_direct else URL("http://proxy.test:3128"))
