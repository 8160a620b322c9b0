"""Is the browser sandboxed, and does it look up any name? The test has a network and a name server of its own."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.apps import browser_processes, prose
from support.crawling import WebSite
from support.http import Reply
from support.site import system_program

PAGE = """<!DOCTYPE html><meta http-equiv="x-dns-prefetch-control" content="on">
<link rel="dns-prefetch" href="//leak-hint.test"><link rel="preconnect" href="http://leak-connect.test">
<div id="root"></div><script type="module">
root.innerHTML = '<a href="http://leak-link.test/">link</a><img src="http://leak-picture.test/">';
new WebSocket('ws://leak-socket.test/');
const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:leak-stun.test'},
  {urls: 'turn:leak-turn.test?transport=tcp', username: 'a', credential: 'b'}]});
peer.createDataChannel('a');
peer.setLocalDescription();
for (const url of ['http://127.0.0.1:9/inside', '/pause'])
  root.innerHTML += await fetch(url).then((it) => it.text(), () => '');
</script>"""
# The crawl, with a page that has got back what Scova's script takes from it.
CRAWL = """from scova.cli.app import main
from scova.sources.web.rendering.browser import tab
tab.PAGE_SCRIPT = tab.PAGE_SCRIPT.replace("delete window[name]", "")
main()"""
SET_UP = 'ip link set lo up && mount --bind "$0" /etc/resolv.conf && exec "$@"'


@pytest.mark.parametrize("program", ["chromium-headless-shell", "chromium"])
def test_browser_of_an_ordinary_user_is_sandboxed_and_looks_up_no_name(tmp_path, program):
    unshare = [system_program("unshare"), "--map-root-user", "--net", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this system allows no user namespaces")
    (resolver := tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    paths = os.pathsep.join([os.environ["PATH"], os.path.dirname(system_program("ip"))])
    more = {"SCOVA_BROWSER": system_program(program), "PYTHONPATH": os.pathsep.join(sys.path), "PATH": paths}
    command = [*unshare, "sh", "-c", SET_UP, resolver, sys.executable, __file__, tmp_path / "index"]
    subprocess.run(command, env=os.environ | more, check=True, timeout=180)


def crawl_in_the_namespace(folder):
    questions, renderers, leaked = [], [], threading.Event()

    def deny_every_name(listener):
        while True:
            question, asker = listener.recvfrom(512)
            questions.append(question[13 : 13 + question[12]].decode())
            if questions[-1] != "site":
                leaked.set()
            listener.sendto(question[:2] + b"\x81\x83" + question[4:], asker)

    def pause(request):
        renderers.extend(
            Path(f"/proc/{it.pid}/status").read_text()
            for it in browser_processes()
            if "--type=renderer" in " ".join(it.cmdline())
        )
        leaked.wait(1)  # long enough for whatever would get out to try
        return Reply(body=prose("quiet"))

    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.bind(("127.0.0.1", 53))
    threading.Thread(target=deny_every_name, args=[listener], daemon=True).start()
    # Behind a proxy the site counts as public, so the guard against private addresses is on.
    with WebSite(folder) as proxy:
        proxy.page("http://site.test/", PAGE)
        proxy.route("http://site.test/pause", pause)
        crawl = [sys.executable, "-c", CRAWL, "crawl", "--index", folder, "--proxy", proxy.origin, "http://site.test/"]
        subprocess.run(["unshare", "--map-user=1000", "--map-group=1000", *crawl], check=True)
        assert proxy.find("quiet") == ["http://site.test/"]
        assert proxy.fetched == ["http://site.test/", "http://site.test/pause"], proxy.fetched
    # Scova's own client asks where the site is, which shows that the listener hears.
    assert set(questions) == {"site"}, questions
    own_depth = _pid_namespaces(Path("/proc/self/status").read_text())
    assert any("Seccomp:\t2" in it for it in renderers)
    assert all(_pid_namespaces(it) > own_depth for it in renderers)


def _pid_namespaces(status):
    return len(status.partition("NSpid:")[2].partition("\n")[0].split())


if __name__ == "__main__":
    crawl_in_the_namespace(sys.argv[1])
