"""Does every route, those added later too, go through the gate and show each asker only what they may search?"""

import json
import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from aiohttp import web
from support.phrases import PACKAGE

from scova.access.asker import Role
from scova.server.gate import check_routes
from scova.server.startup import routes
from scova.store.lists.pins import add_pin, remove_pins

ROUTES = {(route.method, route.path): route.handler.role for route in routes()}
GROUPS = {Role.SEARCH: "nobody", Role.VIEWER: "analysts", Role.EDITOR: "web", Role.ADMIN: "it"}


def test_a_route_that_names_no_role_stops_the_server():
    app = web.Application()
    app.add_routes(routes())
    check_routes(app)

    async def forgotten(request):
        return web.Response()

    app.add_routes([web.get("/new", forgotten)])
    with pytest.raises(TypeError, match="/new"):
        check_routes(app)


def test_only_the_gate_reads_who_is_asking_and_only_the_audience_what_they_see():
    def users(pattern):
        files = (PACKAGE / "server").rglob("*.py")
        return {
            it.relative_to(PACKAGE / "server").as_posix() for it in files if re.search(pattern, it.read_text("utf-8"))
        }

    assert users(r"""["']Authorization["']|\[ASKER\] =""") == {"gate.py"}
    assert users(r"\.cookies\.get\(") == {"gate.py", "pages/sign_in.py", "console/sign_in.py"}
    assert users(r"(?<!class )\bVisitorRequest\(") == {"edge.py", "pages/warm_up.py"}
    assert users(r"\.for_groups\(") == {"http/audience.py"}


def test_the_console_asks_for_the_roles_that_the_guide_gives():
    console = {(method, path[9:]): role for (method, path), role in ROUTES.items() if path.startswith("/console/")}
    assert {page for (_, page), role in console.items() if role < Role.VIEWER} == {"login", "logout"}
    assert {page for (method, page), role in console.items() if method == "POST" and role is Role.VIEWER} == {
        "workbench"
    }
    admins = ("sources", "source", "remove", "keys", "changes", "changes.csv", "appearance", "meaning")
    assert {role for (_, page), role in console.items() if page in admins} == {Role.ADMIN}


def test_each_route_refuses_every_lower_role(proxied, key):
    askers = [(Role.ANYONE, {}), *((role, proxied.person("ada", group)) for role, group in GROUPS.items())]
    askers += [(role, key(str(role))) for role in GROUPS]
    for (method, path), needed in ROUTES.items():
        for role, headers in askers:
            if needed and role < needed:
                reply = proxied.request(method, re.sub("{.*}", "x", path), headers)
                assert reply.headers.get("Location", "").startswith("login") or (
                    reply.status in (401, 403) and f"needs the role {needed}" in reply.text
                ), (method, path, role)
            elif method == "GET":
                assert proxied.get(re.sub("{.*}", "x", path), headers).status != 401, (path, role)


@pytest.fixture(scope="module")
def reports(proxied, intranet):
    """Each report has something of hr's in it."""
    add_pin(Path(intranet.index.folder), "holiday", intranet.site.url("/hr/zebra-pay"))
    proxied.search("zebra", proxied.person("grace", "hr"))
    for source in (intranet.public_id, intranet.hr_id):
        proxied.submit("links", source=source)
    proxied.wait_for_jobs()
    yield
    remove_pins(Path(intranet.index.folder), "holiday")


def answers(server, intranet, headers):
    """Each route is asked about hr's source in every way that any route takes, but never with hr's word."""
    url = intranet.site.url("/hr/")
    program = '(sdb:iterate (sdb:search "p") (lambda (hit) (display (sdb:inner-text hit))) 99)'
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "search", "arguments": {"query": "holiday"}},
    }
    questions = [
        {},
        {"q": "holiday", "facets": "1", "url": url, "query": "holiday", "tool": "search", "text": "holiday"},
        {"q": "zebr", "typing": "1", "tool": "select", "text": "p"},
        {"q": "zerba", "tool": "scheme", "text": program},
        {"page": url},
        {"page": url, "query": "holiday"},
        {"page": "keeper"},
        *({"source": it, "sources": it, "q": "holiday"} for it in (intranet.hr_id, intranet.public_id)),
    ]
    bodies = {"/api/select": {"selector": "p"}, "/api/scheme": {"program": program}, "/mcp": call}
    for (method, path), needed in ROUTES.items():
        target = re.sub("{.*}", "x", path.replace("{source}", intranet.hr_id))
        if method == "GET":
            for question in questions if needed is not None else [{}]:
                yield path, needed, server.get(target, headers, **question)
        elif path in bodies:
            kinds = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
            yield path, needed, server.request(method, target, headers | kinds, json.dumps(bodies[path]))
        elif path == "/console/workbench":
            for question in questions[1:4]:
                yield path, needed, server.post_form(f"{target}?{urlencode(question)}", headers)


def test_no_route_shows_an_editor_what_they_may_not_search(proxied, intranet, key, reports):
    def showing(headers):
        return {path for path, _, reply in answers(proxied, intranet, headers) if b"zebra" in reply.body.lower()}

    assert showing(key("editor", "staff")) == set()
    # The same questions do bring it out for a member.
    expected = {"/", "/api/search", "/api/complete", "/api/page", "/api/select", "/api/scheme", "/console/workbench"}
    expected |= {f"/console/{page}" for page in ("log", "log.csv", "links", "links.csv", "inspector", "pins")}
    assert showing(key("editor", "hr")) >= expected
    assert "zebra" in proxied.get("/console/queries.csv", key("admin")).text
    listed = [intranet.site.url("/hr/") in proxied.get("/metrics", key("viewer", it)).text for it in ("staff", "hr")]
    assert listed == [False, True]


def test_no_private_answer_may_be_cached_or_read_by_another_origin(proxied, intranet, key):
    for path, needed, reply in answers(proxied, intranet, key("viewer", "hr") | {"Origin": proxied.url[:-1]}):
        if needed is not None:
            assert reply.headers["Cache-Control"] == "no-store", path
            assert "Access-Control-Allow-Origin" not in reply.headers, path
            assert reply.headers["Cross-Origin-Resource-Policy"] == "same-origin", path


def test_what_may_be_cached_is_the_same_for_all(proxied):
    for (_, path), needed in ROUTES.items():
        if needed is None:
            target = path.replace("{name}", "base.css")
            assert proxied.get(target, proxied.person("ada", "hr", "it")).body == proxied.get(target).body, path
