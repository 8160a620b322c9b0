"""What can a rendered page reach, and what can it cost?"""

import os
import select
import signal
import socket
import subprocess

import psutil
import pytest
from support.apps import browser_processes, need_browser, prose, serve_app, serve_scripts
from support.http import Reply, Server
from support.site import scova_command, system_program

from scova.sources.web.rendering.browser import chromium, tab

# Every way out that is known. URL is a server's own address, and PORT one where a test listens by TCP and UDP.
ESCAPES = """
const attempts = [
  () => navigator.sendBeacon('URL/beacon', 'a'),
  () => fetch('URL/post', {method: 'POST'}),
  () => fetch('URL/delete', {method: 'DELETE'}),
  () => fetch('URL/opaque', {mode: 'no-cors'}),
  () => fetch('URL/keepalive', {keepalive: true}),
  () => { new Image().src = 'URL/pixel' },
  () => new EventSource('URL/events'),
  () => new WebSocket('ws://127.0.0.1:PORT/'),
  () => new WebTransport('https://127.0.0.1:PORT/'),
  () => window.open('URL/popup'),
  () => navigator.serviceWorker.register('/service.js'),
  () => new SharedWorker(`data:text/javascript,fetch('http://127.0.0.1:PORT/', {mode: 'no-cors'})`),
  () => new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://127.0.0.1:PORT/')`]))),
  () => {
    const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const urls = ['stun:127.0.0.1:PORT', 'turn:127.0.0.1:PORT?transport=tcp'];
    const servers = [{urls, username: 'a', credential: 'b'}];
    const peer = new (window.RTCPeerConnection ?? frame.RTCPeerConnection)({iceServers: servers});
    peer.createDataChannel('a');
    return peer.setLocalDescription();
  },
  () => {
    const rules = Object.assign(document.createElement('script'), {type: 'speculationrules'});
    rules.text = JSON.stringify({prefetch: [{urls: ['URL/prefetch']}], prerender: [{urls: ['/prerender']}]});
    document.head.append(rules);
  },
  () => show(`<link rel=preconnect href="http://127.0.0.1:PORT"><link rel=prefetch href="URL/hint">
    <iframe src="http://127.0.0.1:PORT/"></iframe><video autoplay src="URL/film.mp4"></video>
    <form action="/get"><input name=q></form><form method=post action="/posted"></form>`),
  () => document.forms[0].submit(),
  () => document.forms[1].submit(),
];
for (const attempt of attempts) (async () => attempt())().catch(() => {});
addEventListener('pagehide', () => fetch('URL/left'));
await fetch('/pause');
"""


@pytest.fixture(autouse=True)
def browser():
    need_browser()


@pytest.mark.parametrize("program", ["chromium-headless-shell", "chromium"])
def test_nothing_gets_out_but_by_the_client(web, monkeypatch, program):
    monkeypatch.setenv("SCOVA_BROWSER", system_program(program))
    # The browser must hold even against a page that gets back what Scova's script takes from it.
    monkeypatch.setattr(tab, "PAGE_SCRIPT", tab.PAGE_SCRIPT.replace("delete ", "// ").replace(") // ", "); // "))
    with Server() as other, socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        script = ESCAPES.replace("URL/", other.url("/")).replace("PORT", str(tcp.getsockname()[1]))
        serve_scripts(web, page=f"{script} show('{prose('quiet')}')")
        # Long enough for whatever would get out to try.
        web.route("/pause", lambda request: select.select([tcp, udp], [], [], 0.5) and Reply())
        web.crawl()
        assert web.find("quiet") == ["/page"]
        assert (web.fetched, other.paths) == (["/", "/page", "/pause"], [])
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_loads_obey_robots_and_a_login_goes_only_to_its_origin(web):
    with Server() as other:
        other.file("/robots.txt", "User-agent: *\nDisallow: /banned")
        other.file("/shared", prose("sharing"), headers={"Access-Control-Allow-Origin": "*"})
        other.file("/unshared", prose("hoarding"))
        web.redirect("/away", other.url("/shared"), 302)
        urls = ["/away", "/logout", "/admin/purge", "/own", other.url("/banned"), other.url("/unshared")]
        headers = "{headers: {'X-Token': 'hunter2'}}"
        serve_scripts(
            web,
            page=f"for (const url of {urls}) show(await fetch(url, {headers}).then((it) => it.text(), () => ''))",
            empty=f"await import('{other.url('/banned.js')}')",
        )
        web.route("/own", lambda it: Reply(body=prose("members") if it.headers["Cookie"] == "key=secret" else ""))
        web.crawl(cookie="key=secret", exclude="/admin/*")
        assert web.fetched == ["/", "/away", "/empty", "/own", "/page"]
        assert sorted(other.paths) == ["/robots.txt", "/shared", "/unshared"]
        assert not any("secret" in str(it.headers) for it in other.requests)
    assert (web.find('"members" "sharing"'), web.find('"hoarding"')) == (["/page"], [])
    assert [it.detail for it in web.index.log() if it.url == web.url("/empty")] == [
        f"it needs {other.url('/banned.js')}: banned by robots.txt"
    ]


def test_bad_page_costs_only_itself(web, monkeypatch):
    monkeypatch.setattr(chromium, "MAX_PROCESS_BYTES", 450 << 20)
    monkeypatch.setattr(tab, "MAX_REQUESTS", 50)
    serve_scripts(
        web,
        greedy="const kept = []; for (;;) kept.push(new Uint8Array(1 << 20).fill(1).map((it, at) => at))",
        dialogs="alert(1); confirm(2); prompt(3); print(); onbeforeunload = () => 'stay'; show('<p>Dialogs fine')",
        ticking="show('<p>Ticking fine'); setInterval(() => show('<p>tick'), 200); onscroll = () => {}",
        polling="show('<p>Polling fine'); for (let at = 0; ; at++) await fetch(`/news?${at}`)",
        reloading="show('<p>Reloading fine'); setTimeout(() => location.reload(), 100)",
        huge="show('many words '.repeat(100000))",
        good="show('<p>Good fine')",
    )
    web.file("/news", "")
    web.crawl(max_body_bytes=1 << 20)
    assert web.find("fine") == ["/dialogs", "/good", "/polling", "/reloading", "/ticking"]
    assert {it.url.removeprefix(web.origin): it.detail for it in web.index.log()} == {
        "/greedy": "the page crashed the browser, or took too much memory",
        "/huge": "the page grew to over 1,048,576 bytes",
    }
    assert len(web.paths) < 70
    assert not browser_processes()


def test_endless_script_is_stopped(web, monkeypatch):
    monkeypatch.setattr(tab, "LAST_LOOK_SECONDS", 0.1)
    serve_scripts(web, busy="for (;;);")
    web.crawl(timeout_seconds=3)
    assert [it.detail for it in web.index.log()] == ["the page was still running a script after 3 seconds"]
    assert not browser_processes()


def test_crawl_goes_on_when_the_browser_dies(web):
    serve_app(web, "#/", "coffee", "tea", "water")
    data = web.routes["/data/tea.html"]

    def kill(request):
        for process in browser_processes():
            process.kill()
        return data(request)

    web.route("/data/tea.html", kill)
    web.crawl()
    assert web.indexed == ["/", "/#/coffee", "/#/tea", "/#/water"]


def test_no_browser_outlives_a_killed_crawl_which_then_goes_on(web, tmp_path):
    serve_app(web, "#/", "coffee", "tea")
    data, asked = web.routes["/data/tea.html"], web.hang_at("/data/tea.html")
    (temporary := tmp_path / "t").mkdir()
    command = scova_command("crawl", "--index", web.index.folder, web.url())
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}) as crawl:
        assert asked.wait(120)
        started = psutil.Process(crawl.pid).children(recursive=True)
        assert browser_processes(crawl.pid)
        crawl.send_signal(signal.SIGKILL)
    # Where nothing reaps orphans, they stay as zombies.
    while psutil.wait_procs([it for it in started if _is_alive(it)], 0.1)[1]:
        pass
    assert list(temporary.iterdir()) == []

    web.route("/data/tea.html", data)
    web.crawl()
    assert web.indexed == ["/", "/#/coffee", "/#/tea"]


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
