"""How does a test get a site that JavaScript makes?"""

import psutil
from support.http import Reply
from support.site import system_program

SHELL = """<!DOCTYPE html><title>App</title><noscript>You need to enable JavaScript to run this app.</noscript>
<div id="root"></div><script src="/app.js"></script>"""
# It shows /data/NAME.html for the route NAME, under a menu from /data/menu.html.
_ROUTER = """
const read = (name) => fetch(`/data/${name}.html`).then((answer) => (answer.ok ? answer.text() : null), () => null);
const name = (location.hash.split("#")[1] ?? location.pathname).slice(1) || "home";
Promise.all([read("menu"), read(name)]).then(([menu, text]) => {
  document.title = `About ${name}`;
  root.innerHTML = `<nav>${menu}</nav><main>${text ?? `<h1>Nothing is at ${name}</h1>`}</main>`;
});
"""


def need_browser():
    system_program("chromium")


def prose(topic):
    return f"<p>This page tells all that there is to know about {topic}, in one sentence of ordinary length.</p>"


def serve_app(server, prefix, *names, linked=()):
    """An app with a home page and these others. Its routes start with `prefix`, which is "#/" or "/"."""
    server.page("/", SHELL)
    server.file("/app.js", _ROUTER, "text/javascript")
    server.page("/data/menu.html", " ".join(f'<a href="{prefix}{it}">{it}</a>' for it in ("", *names, *linked)))
    for name in ("home", *names):
        server.page(f"/data/{name}.html", prose(f"{name} things"))
    if prefix == "/":
        shell = server.routes["/"]
        server.fallback = lambda request: Reply(404) if "." in request.target else shell(request)


def serve_scripts(server, **scripts):
    """A static home page, and for each name a shell with this script. `show(html)` adds to its page."""
    server.article("/", *scripts)
    for name, script in scripts.items():
        show = "const show = (html) => root.insertAdjacentHTML('beforeend', html);"
        server.page(f"/{name}", f'<!DOCTYPE html><div id="root"></div><script type="module">{show}{script}</script>')


def browser_processes(parent=None):
    children = psutil.Process(parent).children(recursive=True)
    return [it for it in children if it.is_running() and "chrom" in it.name()]
