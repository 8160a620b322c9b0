"""Which SFTP servers are trusted, and how does Scova log in to them?"""

import asyncio
import html
import os
import re
import shutil
import subprocess
import threading

import asyncssh
import pytest
from support.served import Served
from support.share_servers import USER, fingerprint, require, share_server
from support.visitor import write_files

import scova
from scova.store.manifest import source_id

on_openssh = pytest.mark.parametrize("office", ["sftp"], indirect=True)
OTHER_KEY = "SHA256:" + "A" * 43


@pytest.fixture
def ssh_folder(home):
    (home / ".ssh").mkdir()
    return home / ".ssh"


@on_openssh
@pytest.mark.parametrize(
    "config", ["", "UserKnownHostsFile none", "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null"]
)
def test_an_unknown_host_is_refused_with_the_way_to_trust_it(office, ssh_folder, config):
    (ssh_folder / "config").write_text(config)
    office.write({"tea.iso": ""})
    with pytest.raises(scova.SourceError, match="no login was sent") as error:
        office.crawl(host_key="", contents=False)
    advised = re.search(r"--host-key (\S+)", str(error.value))[1]
    assert advised == office.server.settings["host_key"]
    assert office.crawl(host_key=f"256 {advised} root@files (ED25519)", contents=False).entries == 1
    with pytest.raises(scova.SourceError, match="not the one given"):
        office.crawl(host_key=OTHER_KEY)


@on_openssh
def test_the_accounts_own_key_and_known_hosts_serve_and_the_source_is_private(office, ssh_folder):
    server = office.server
    office.write({"tea.iso": ""})
    shutil.copy(server.state / "user", ssh_folder / "id_ed25519")
    (ssh_folder / "config").write_text(f"User {USER}")
    (ssh_folder / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {(server.state / 'host.pub').read_text()}")
    assert office.index.crawl(server.location, contents=False).sources[0].private
    with pytest.raises(scova.UsageError, match="cannot be public"):
        office.index.crawl(server.location, private=False)
    (ssh_folder / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {(server.state / 'user.pub').read_text()}")
    with pytest.raises(scova.SourceError, match="has changed"):
        office.index.crawl()


def test_the_fingerprint_of_any_of_a_servers_keys_serves(root, index, tmp_path):
    require("sftp")
    subprocess.run(["ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", tmp_path / "second"], check=True)
    (root / "tea.iso").touch()
    with share_server("sftp", root, [f"HostKey {tmp_path}/second"]) as server:
        settings = server.settings | {"host_key": fingerprint(tmp_path / "second.pub"), "contents": False}
        assert index.crawl(server.location, **settings).entries == 1


@on_openssh
def test_the_console_shows_an_unknown_key_and_its_form_takes_it(office, tmp_path):
    office.write({"tea.txt": "sencha"})
    office.index.crawl(write_files(tmp_path / "site", {"index.html": "<p>home"}))
    form = office.server.settings | {"location": office.server.location}
    with Served(office.index.folder) as server:
        server.submit("sources", **form | {"host_key": ""})
        server.wait_for_jobs()
        assert form["host_key"] in html.unescape(server.console("sources").text)
        server.submit("source", **form, source=source_id(office.server.location), contents="on", private="on")
        server.wait_for_jobs()
        assert server.search("sencha")["total"] == 0
    assert office.find("sencha") == ["tea.txt"]


@on_openssh
def test_a_key_may_have_a_passphrase(office, tmp_path):
    key = shutil.copy(office.server.state / "user", tmp_path / "key")
    subprocess.run(
        ["ssh-keygen", "-q", "-p", "-a", "1", "-N", "open sesame", "-f", key], check=True, capture_output=True
    )
    office.write({"tea.iso": ""})
    with pytest.raises(scova.SourceError, match="passphrase"):
        office.crawl(ssh_key=key, contents=False)
    assert office.crawl(ssh_key=key, login=f"{USER}:open sesame", contents=False).entries == 1


@on_openssh
def test_links_and_pipes_are_named_but_never_opened(office, fetched):
    office.write({"pub/tea.txt": "sencha", "secret.txt": "gyokuro"})
    os.symlink("../secret.txt", office.root / "pub/link.txt")
    os.mkfifo(office.root / "pub/pipe.txt")
    office.crawl("pub")
    assert (fetched, office.find("link OR pipe")) == ([b"tea.txt"], ["pub/link.txt", "pub/pipe.txt"])


@on_openssh
def test_one_name_in_an_old_encoding_garbles_no_other(office):
    office.write({"课程/数学.iso": "", "人事/工资.iso": "", os.fsdecode(b"caff\xe8.iso"): ""})
    office.crawl(contents=False, exclude=["/人事/"])
    assert sorted(hit.title for hit in office.index.search("type:iso").hits) == ["caff\ufffd.iso", "数学.iso"]


def test_a_password_logs_in(root, index):
    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == ("reader", "p@ss:word")

    key, loop = asyncssh.generate_private_key("ssh-ed25519"), asyncio.new_event_loop()

    async def listen():
        return await asyncssh.listen("127.0.0.1", 0, server_factory=Server, server_host_keys=[key], sftp_factory=True)

    listener = loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    (root / "tea.iso").touch()
    location, settings = f"sftp://127.0.0.1:{listener.get_port()}{root}", {"host_key": key.get_fingerprint()}
    try:
        with pytest.raises(scova.SourceError, match="refused the login"):
            index.crawl(location, login="reader:other", contents=False, **settings)
        assert index.crawl(location, login="reader:p@ss:word", contents=False, **settings).entries == 1
    finally:
        loop.call_soon_threadsafe(listener.close)
        loop.call_soon_threadsafe(loop.stop)
