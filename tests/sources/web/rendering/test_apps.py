"""What is indexed of sites that JavaScript makes, and what does a refresh do?"""

import pytest
from support.apps import SHELL, browser_processes, need_browser, prose, serve_app, serve_scripts
from support.crawling import WebSite
from support.http import Reply

import scova


@pytest.fixture(autouse=True)
def browser():
    need_browser()


@pytest.mark.parametrize("prefix", ["#/", "/"])
def test_routes_are_pages_and_a_refresh_renders_only_what_changed(web, prefix, monkeypatch):
    def at(*names):
        return [f"/{prefix.lstrip('/')}{name}" for name in names]

    serve_app(web, prefix, "cocoa", "coffee", "juice", "tea", "water", linked=["lost"])
    web.page("/data/tea.html", f'<h2 id="green">Green</h2>{prose("sencha")}<a href="{prefix}tea#green">link</a>')
    web.crawl()
    assert web.indexed == ["/", *at("cocoa", "coffee", "juice", "tea", "water")]
    assert web.log == {at("lost")[0]: "not-found"}
    assert web.paths.count("/app.js") == web.paths.count("/data/menu.html") == 1
    hit = web.index.search("sencha").hits[0]
    assert (hit.title, hit.section_url) == ("About tea", web.url(at("tea")[0] + "#green"))
    assert web.find("enable") == []
    assert not browser_processes()

    with monkeypatch.context() as without:
        without.setenv("SCOVA_BROWSER", "/nowhere")
        status = web.crawl()
    assert (status.changed, status.notes) == (0, [])
    assert ("/data/tea.html", 304) in web.statuses

    web.page("/data/tea.html", prose("oolong"))
    web.fail("/data/coffee.html", 503)
    web.fail("/data/cocoa.html", 403)
    web.remove("/data/juice.html")
    assert web.crawl().changed == 1
    assert (web.find("oolong"), web.find("sencha")) == (at("tea"), [])
    assert web.indexed == ["/", *at("coffee", "tea", "water")]
    assert [web.log[path] for path in at("coffee", "cocoa", "juice")] == ["http-error", "forbidden", "not-found"]


def test_new_script_renders_every_page_and_one_route_can_be_refreshed(web):
    names = "cocoa", "coffee", "tea", "water"
    serve_app(web, "#/", *names)
    web.page("/", SHELL + '<script src="/more.js"></script>')
    web.file("/more.js", "", "text/javascript")
    web.crawl()
    web.file("/more.js", "document.body.append('Reprinted')", "text/javascript")
    assert web.crawl().changed == 5

    for name in names:
        web.page(f"/data/{name}.html", prose("prices"))
    web.index.crawl(web.url("/#/tea"), only=True)
    assert web.find("prices") == ["/#/tea"]
    assert "prices" in web.index.extract(web.url("/#/tea#top")).text


def test_site_crawled_without_rendering_is_rendered_later(web):
    serve_app(web, "/", "tea")
    web.crawl(render="never")
    assert web.indexed == ["/"]
    web.crawl(render="auto")
    assert web.indexed == ["/", "/tea"]


def test_always_renders_pages_that_have_text_of_their_own(web):
    web.article("/", text=prose("tea") * 5 + "<script>document.write('Oolong')</script>")
    web.crawl(render="always", field="drink=p")
    assert web.find("oolong") == ["/"]


def test_route_that_unfolds_a_part_of_the_home_page_is_that_part(web):
    names = ["borrow", "renew", "reserve", "search", "return"]
    script = f"""root.innerHTML = `{prose("campus")}` + {names}.map((name) =>
        `<div><a href="#/${{name}}">GET ${{name}}</a>
        ${{location.hash == `#/${{name}}` ? `<div><p>Parameter ${{name}}code</p></div>` : ""}}</div>`).join("")"""
    web.page("/", SHELL)
    web.file("/app.js", script, "text/javascript")
    web.crawl()
    assert web.find('"campus"') == ["/"]
    assert [(it.url, it.title) for it in web.index.search('"renewcode"').hits] == [(web.url("/#/renew"), "GET renew")]


def test_site_that_stays_empty_is_failing(web):
    serve_app(web, "#/")
    web.file("/robots.txt", "User-agent: *\nDisallow: /app.js")
    with pytest.raises(scova.CrawlError, match=r"cannot render .*: it needs .*/app\.js: banned by robots\.txt"):
        web.crawl()


@pytest.mark.parametrize(
    "shut_out",
    [
        "location.hash = '#/login?back=1'; root.innerHTML = '<button>Go on with your campus account</button>'",
        "location.href = '/sso/authorize'",
        "root.innerHTML = '<h1>Sign in</h1><input name=user><input type=password>'",
    ],
    ids=["route", "other-document", "in-place"],
)
def test_app_that_asks_for_a_login_is_failing_and_keeps_its_pages(web, shut_out):
    serve_app(web, "#/", "cocoa", "coffee", "juice", "tea", "water")
    web.page("/", SHELL.replace("/app.js", "/door.js"))
    door = f"fetch('/me').then((it) => {{ if (it.ok) import('/app.js'); else {{ {shut_out} }} }})"
    web.file("/door.js", door, "text/javascript")
    web.route("/me", lambda request: Reply(200 if request.headers["Cookie"] == "id=good" else 401))
    with pytest.raises(scova.ScovaError, match=r"it needs a login.*--cookie-file"):
        web.crawl()
    assert web.crawl(cookie="id=good").pages == 6
    with pytest.raises(scova.CrawlError, match="login may have expired"):
        web.crawl(cookie="id=expired")
    assert len(web.indexed) == 6


def test_links_of_rendered_pages_are_checked(web):
    serve_app(web, "#/", "tea", linked=["lost"])
    links = '<a href="#/tea#green">a</a> <a href="#/tea#black">b</a> <img src="cup.png">'
    web.page("/data/tea.html", f'<h2 id="green">Green</h2>{prose("tea")}{links}')
    report = scova.check(web.url())
    assert [it.url.removeprefix(web.origin) for it in report.broken] == ["/#/lost", "/#/tea#black", "/cup.png"]
    assert (report.pages, report.broken[2].referrers, report.broken[2].lines) == (2, (web.url("/#/tea"),), {})


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    need_browser()
    with WebSite(tmp_path_factory.mktemp("index")) as web:
        serve_scripts(
            web,
            late="setTimeout(() => requestAnimationFrame(() => show('<p>Tortoise')), 3000); show('<p>Wait')",
            shadow="""show('<x-card><b slot="name">Slotted</b><i slot="none">Unassigned</i></x-card>');
                const inner = root.firstChild.attachShadow({mode: 'open'});
                inner.innerHTML = '<h2>Umbra <slot name="name"></slot></h2><div></div><a href="/inside">in</a>';
                inner.children[1].attachShadow({mode: 'open'}).innerHTML = 'Nested'""",
            scrolled="""let count = 0;
                const more = () => show(`<p style="height: 3000px">Scroll${++count}`);
                more();
                onscroll = () => count < 4 && scrollY + innerHeight > root.offsetHeight - 50 && more()""",
            observed="""let count = 0;
                show('<p style="height: 9000px">List'); document.body.append(document.createElement('hr'));
                new IntersectionObserver(async ([it]) => {
                    if (it.isIntersecting && count < 3) show(await (await fetch(`/part?${++count}`)).text());
                }).observe(document.querySelector('hr'))""",
            faded="""await root.animate({opacity: [0, 1]}, 300).finished;
                root.animate({opacity: [1, 0]}, 300).onfinish = () => show('<p>Faded')""",
            swapped="await document.startViewTransition(() => show('<p>Swapped')).finished; show('<p>Afterwards')",
            listed="for (const name in new IntersectionObserver(() => {})) show(`<p>Has${name}`)",
            moved="location.replace('/target')",
            routed="history.replaceState(null, '', '/target'); show('<p>Detour')",
            tagged="history.replaceState(null, '', `?key=${Math.random()}`); show('<p>Keyed')",
            hidden="document.head.innerHTML = '<meta name=robots content=noindex>'; show('<p>Secret')",
            accents="show('<p>Caffè 抹茶 \\ud83d')",
            redirected="show(await (await fetch('/old-data')).text())",
            **dict.fromkeys(("store1", "store2", "store3"), "show(localStorage.a ?? 'Fresh'); localStorage.a = 'Left'"),
            broken="nothing()",
            boxed="""show('<div style="height: 99px; overflow: auto"><p style="height: 999px">Box</p></div>');
                root.firstChild.addEventListener('scroll', () => show('<p>Boxscroll'), {once: true})""",
            posting="await fetch('/graphql', {method: 'POST'})",
        )
        web.route("/part", lambda request: Reply(body=f"<p>Part{request.target[-1]}"))
        web.redirect("/old-data", "/part?9")
        web.article("/inside")
        web.article("/target")
        web.crawl()
        yield web


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("tortoise", ["/late"]),
        ('"umbra slotted" nested', ["/shadow"]),
        ('"unassigned"', []),
        ('"about /inside"', ["/inside"]),
        ("scroll1 scroll4", ["/scrolled"]),
        ("boxscroll", ["/boxed"]),
        ("part1 part3", ["/observed"]),
        ('"faded"', ["/faded"]),
        ("swapped afterwards", ["/swapped"]),
        ("hasobserve hasunobserve hasdisconnect", ["/listed"]),
        ('"detour"', []),
        ("keyed", ["/tagged"]),
        ('"secret"', []),
        ("caffè 抹茶", ["/accents"]),
        ('"part9"', ["/redirected"]),
        ('"left"', []),
    ],
)
def test_what_a_visitor_would_see_is_found(kinds, query, paths):
    assert sorted(hit.url.removeprefix(kinds.origin) for hit in kinds.index.search(query, exact=True).hits) == paths


def test_log_explains_pages_that_are_no_hits(kinds):
    assert [kinds.log[path] for path in ("/moved", "/routed", "/hidden")] == ["redirect", "redirect", "noindex"]
    assert "/target" in kinds.indexed
    assert {it.url: it.detail for it in kinds.index.log() if it.reason == "not-rendered"} == {
        kinds.url("/broken"): "the page stays empty in a browser",
        kinds.url("/posting"): f"it needs {kinds.url('/graphql')}: a POST request, which Scova never sends",
    }
