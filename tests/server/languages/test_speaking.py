"""Is everything that a visitor meets in the visitor's language, and laid out in its direction?"""

import pytest
import turbohtml
from playwright.sync_api import expect
from support.browser import serious_findings
from support.http import Server
from support.served import Served

ITALIAN = {"Accept-Language": "it-IT,en;q=0.5"}
TEXTS = {
    "ar": ("apt: إدارة الحزم", "apt-get install يثبت الحزم المطلوبة من المستودع (بعد التحديث)."),
    "de": ("apt: Pakete verwalten", "Mit apt werden Pakete installiert, und apt hält sie aktuell."),
    "en": ("apt", "Use apt to install packages (apt needs root)."),
    "it": ("Gestione dei pacchetti con apt", "Per installare i pacchetti si usa di solito il comando apt."),
}


@pytest.fixture(scope="module")
def manual(module_site):
    for language, (title, text) in TEXTS.items():
        module_site.page(f"/{language}", f"<html lang={language}><meta charset=utf-8><title>{title}</title><p>{text}")
    with Served(module_site.crawl().folder, "--allow-origin", "*") as served:
        yield served


def text_of(reply, selector):
    return turbohtml.parse(reply.text).select_one(selector).text


@pytest.mark.parametrize(
    ("header", "label"), [("de-DE", "Suchen"), ("zh-TW", "搜尋"), ("zh-CN", "搜索"), ("sv", "Search")]
)
def test_the_page_follows_the_browser(server, header, label):
    assert text_of(server.get("/", {"Accept-Language": header}), "form button") == label


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"q": "after:ieri"}, "«ieri», alla posizione 7, non è un valore valido per «after:». Scrivi una data come"),
        ({"q": "site:ü..x"}, "Scrivi un host"),
        ({"q": 'type:"pdf'}, "Le virgolette aperte alla posizione 6"),
        ({"q": "a" * 10_001}, "La ricerca ha 10.001 caratteri e il limite è 10.000."),
        ({"q": "tea", "filter": "kind:x"}, "Errore nel filtro: «x», alla posizione 6"),
        ({"q": "tea", "limit": "0"}, "«limit» deve essere un numero intero da 1 a 100."),
    ],
)
def test_errors_in_a_search(server, asked, message):
    assert message in text_of(server.get("/", ITALIAN, **asked), ".bad")
    assert message in server.get("/api/search", ui="it", **asked).json["error"]
    assert message not in server.get("/api/search", ITALIAN, **asked).json["error"]  # programs get English


@pytest.mark.parametrize("target", ["a/b/c?ui=it", "browse?url=ftp://nowhere/&ui=it", "open/x/y.html?ui=it"])
def test_an_error_page_has_a_search_box(server, page, target):
    assert page.goto(server.url + target).status == 404
    expect(page.get_by_role("heading", name="Pagina non trovata")).to_be_visible()
    page.get_by_role("searchbox", name="Cerca").fill("copper")
    page.keyboard.press("Enter")
    expect(page.locator(".summary h2")).to_have_text("25 risultati")


def test_the_rate_limit_on_the_page_and_in_the_widget(server, page, host):
    def as_one_busy_visitor(route):
        headers = route.request.headers | {"X-Forwarded-For": "192.0.2.77"}
        route.fulfill(response=next(it for _ in range(99) if (it := route.fetch(headers=headers)).status == 429))

    page.route("**/*q=tea*", as_one_busy_visitor)
    page.goto(server.url + "?ui=it")
    page.get_by_role("combobox").fill("tea")
    expect(page.locator("#results")).to_contain_text("Troppe richieste. Riprova tra 1 s.")
    host(f'<script src="{server.url}widget.js" data-mode=inline></script>', lang="it")
    page.get_by_role("textbox").fill("tea")
    expect(page.get_by_role("status")).to_have_text("Troppe richieste. Riprova tra 1 s.")


@pytest.mark.parametrize(("lang", "count"), [("ru", "25 результатов"), ("zh-TW", "25 項結果"), ("fil", "25 results")])
def test_the_widget_follows_its_page(server, page, host, lang, count):
    host(f'<script src="{server.url}widget.js" data-mode=inline></script>', lang=lang)
    page.get_by_role("textbox").fill("copper")
    expect(page.get_by_role("status")).to_have_text(count)


def test_sizes_and_days_are_alike_on_the_page_and_in_the_widget(server, page):
    tag = "<script src=widget.js data-mode=inline data-lang=de></script>"
    page.route(server.url + "host", lambda route: route.fulfill(content_type="text/html", body=f"<main>{tag}"))
    page.goto(server.url + "host")
    page.get_by_role("textbox").fill("manual.iso")
    expect(page.locator(".hit small").first).to_contain_text("28,1 MB · 17.10.2023")
    assert "28,1 MB 17.10.2023" in " ".join(text_of(server.get("/", q="manual.iso", ui="de"), ".facts").split())


def test_pages_in_the_visitors_language_come_first(manual, page):
    assert manual.search("apt")["hits"][0]["language"] != "it"
    assert manual.search("apt", ui="it-CH")["hits"][0]["language"] == "it"
    assert text_of(manual.get("/", ITALIAN, q="apt"), ".hits h3") == TEXTS["it"][0]
    assert text_of(manual.get("/", ITALIAN, q="apt", ui="ar"), ".hits h3") == TEXTS["ar"][0]
    with Server() as site:
        site.page("/", f'<html lang=it><main><script src="{manual.url}widget.js" data-mode=inline></script>')
        page.goto(site.url("/"))
        page.get_by_role("textbox").fill("apt")
        expect(page.get_by_role("link").first).to_contain_text(TEXTS["it"][0])


def starts_at_the_right(hit):
    """Its snippet's first mark, `apt`, is near the start of the text."""
    mark, whole = hit.locator("mark").first.bounding_box(), hit.bounding_box()
    return mark["x"] > whole["x"] + whole["width"] / 2


@pytest.mark.parametrize("language", ["ar", "en"])
def test_each_hit_reads_in_its_own_direction(manual, page, language):
    def check():
        assert starts_at_the_right(page.locator("li", has_text="المستودع"))
        assert not starts_at_the_right(page.locator("li", has_text="needs root"))

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{manual.url}?q=apt&ui={language}")
    check()
    assert (page.locator("form button").bounding_box()["x"] < 100) == (language == "ar")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390 and serious_findings(page) == []
    with Server() as site:
        site.page("/", f'<html lang={language}><main><script src="{manual.url}widget.js" data-mode=inline></script>')
        page.goto(site.url("/"))
        page.get_by_role("textbox").fill("apt")
        check()
