"""With a login, are links that log out or act left alone, and pages that only sound so still read?"""

import pytest
from support.http import links

import scova
from scova.sources.settings.source import resolve
from scova.sources.unsafe_urls import UnsafeUrls

UNSAFE = """/logout.php /user/logout?next=/ /wp-login.php?action=logout /index.php?title=Special:UserLogout
/users/sign_out
/Account/LogOff /?logout=1 /index.php/Special%3AUserLogout /x?action=delete /doku.php?id=a&do=edit /x?op=remove_item
/w?action=markpatrolled /posts/7/publish /node/5/delete /remove/7 /deleteUser.php /account/delete /vote?id=3 /x?delete=7
/?add-to-cart=7 /x?_wpnonce=ab /mod/view.php?id=1&sesskey=ab /wp-admin/ /index.php?task=article.trash""".split()  # noqa: SIM905
SAFE = """/logout-explained.html /api/delete.html /wiki/Delete /help/delete-a-file /archive/2020/ /x?action=history
/x?action=view&title=Delete /search?q=remove /files/a.pdf?token=ab /x?mode=markdown /x?do=editorial /news/close-call
/catalogue/ /model.php /x?a=address /delegates?page=2 /doku.php?id=howto:logout-timer""".split()  # noqa: SIM905


@pytest.mark.parametrize("path", UNSAFE + SAFE)
def test_an_address_is_judged_by_its_words(path):
    urls = UnsafeUrls(resolve("https://logout.test/", {"cookie": "id=1"}))
    assert bool(urls.refusal("https://logout.test" + path)) == (path in UNSAFE)


def test_links_that_act_are_asked_for_by_no_crawl_refresh_redirect_or_check(web):
    acting = """<a href="/x1">Sign out (anna)</a>
    <a href="/x2?id=7"> Delete </a> <a href="/x3/7" data-method=delete>×</a>
    <a href="/x4" onclick="return confirm('Sure?')">Go</a> <a href="/x5?id=7"><img alt="Löschen"></a>"""
    harmless = '<a href="/manual/rm">Remove</a> <a href="/">Log out</a>' + links(
        "/moved", "/x6/7/delete", "/ok/remove/"
    )
    web.article("/", text=acting + harmless)
    web.article("/manual/rm")
    web.article("/ok/remove/")
    web.redirect("/moved", "/x7?action=purge", 302)
    for _ in range(2):
        web.crawl(cookie="id=1", safe_urls="/ok/")
        assert web.fetched == ["/", "/manual/rm", "/moved", "/ok/remove/"]
    assert len(scova.check(web.url(), cookie="id=1", safe_urls="/ok/").unchecked) == 7
    assert not any(path.startswith("/x") for path in web.paths)
