"""Do cookie files and client certificates work as they are exported, and go only to their own site?"""

import json
import subprocess

import pytest
from support.ftp_servers import public_folder
from support.http import Server
from support.locked_servers import apache
from support.site import system_program

import scova
from scova.errors import SourceError, UsageError

TABLE = """# Netscape HTTP Cookie File

#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\ta=b/c
127.0.0.1\tFALSE\t/\tFALSE\t1000\told\t1
127.0.0.1\tFALSE\t/\tTRUE\t0\ttls\t1
127.0.0.1\tFALSE\t/shop\tFALSE\t0\tcart\t
.bank.test\tTRUE\t/\tFALSE\t0\tbank\t1
"""
ROWS = [
    {"domain": "127.0.0.1", "name": "id", "value": "a=b/c", "expires": -1},
    {"domain": "127.0.0.1", "name": "old", "value": "1", "expirationDate": 1000.5},
    {"domain": ".bank.test", "name": "bank", "value": "1"},
]


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.replace("\t", "    ").encode("utf-8-sig"),
        json.dumps(ROWS, indent=1).encode(),
        json.dumps({"cookies": ROWS, "origins": []}).encode(),
    ],
    ids=["plain", "notepad", "spaces", "extension", "playwright"],
)
def test_only_the_sites_live_cookies_are_sent_and_only_to_it(web, tmp_path, saved):
    (tmp_path / "cookies").write_bytes(saved)
    with Server() as other:
        web.article("/", other.url("/"))
        assert web.crawl(cookie_file=tmp_path / "cookies", hosts=f"127.0.0.1:{other.port}").private
    assert {it.headers["Cookie"] for it in web.requests} == {"id=a=b/c"}
    assert {it.headers["Cookie"] for it in other.requests} == {None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id=1", "holds no cookies"),
        ("[1]", "holds no cookies"),
        (json.dumps(ROWS[2:]), "no cookie for 127"),
        (json.dumps(ROWS[1:]), "have expired"),
    ],
)
def test_a_cookie_file_that_cannot_work_is_named(web, tmp_path, text, cause):
    (tmp_path / "cookies").write_text(text)
    with pytest.raises(SourceError, match=cause):
        web.crawl(cookie_file=tmp_path / "cookies")
    with pytest.raises(UsageError, match="--cookie-file"):
        web.crawl(cookie=str(tmp_path / "cookies"))
    assert web.paths == []


@pytest.fixture(scope="module")
def keys():
    with public_folder() as folder:
        new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        for command in [
            f"{new} -subj /CN=ca -addext subjectAltName=IP:127.0.0.1 -keyout ca.key -out ca.crt",
            f"{new} -subj /CN=search -CA ca.crt -CAkey ca.key -keyout search.key -out search.crt",
            f"{new} -subj /CN=stranger -keyout stranger.key -out stranger.crt",
            "pkcs12 -export -in search.crt -inkey search.key -passout pass:open -out search.p12",
            "pkey -in search.key -aes256 -passout pass:open -out locked.key",
            "x509 -in search.crt -outform der -out search.cer",
        ]:
            subprocess.run([system_program("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
        both = "".join((folder / name).read_text() for name in ("ca.crt", "search.key", "search.crt"))
        (folder / "both.pem").write_text(both, "utf-8-sig", newline="\r\n")
        (folder / "site").mkdir()
        (folder / "site/index.html").write_text("<p>For those with a certificate")
        yield folder


@pytest.mark.parametrize(
    "asking",
    [
        ["SSLVerifyClient require"],
        ["SSLVerifyClient require", "SSLProtocol TLSv1.2"],
        ["<Location />", "SSLVerifyClient require", "</Location>"],
    ],
    ids=["TLS 1.3", "TLS 1.2", "after the handshake"],
)
def test_client_certificates_against_apache(keys, monkeypatch, asking):
    monkeypatch.chdir(keys)
    lines = ["SSLEngine on", "SSLCertificateFile ca.crt", "SSLCertificateKeyFile ca.key", "SSLCACertificateFile ca.crt"]
    with apache(keys, [*lines, *asking], ["ssl"]) as port:

        def check(**settings):
            return scova.check(f"https://127.0.0.1:{port}/", ca_file="ca.crt", **settings)

        with pytest.raises(SourceError, match="--client-cert"):
            check()
        with pytest.raises(SourceError, match="client certificate"):
            check(client_cert="stranger.crt", client_key="stranger.key")
        assert check(client_cert="search.p12", client_key_password="open").pages == 1
        if len(asking) == 1:
            assert check(client_cert="both.pem").pages == 1
            assert check(client_cert="search.cer", client_key="locked.key", client_key_password="open").pages == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"client_cert": "search.p12"}, "needs a password"),
        ({"client_cert": "search.p12", "client_key_password": "shut"}, "password is wrong"),
        ({"client_cert": "search.crt"}, "no private key"),
        ({"client_cert": "search.key"}, "no certificate"),
        ({"client_cert": "search.crt", "client_key": "stranger.key"}, "does not belong"),
    ],
)
def test_a_certificate_that_cannot_work_is_named(web, keys, monkeypatch, settings, cause):
    monkeypatch.chdir(keys)
    with pytest.raises(SourceError, match=cause):
        web.crawl(**settings)
