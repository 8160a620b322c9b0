"""What does a crawl do with a web site that was only changed?"""

import pytest
from sources.web.changed_sites.changes import ALL, PAGES, all_missing, prose
from support.http import Reply, links


def edit_every_page(web):
    for path in ALL:
        web.article(path, *PAGES, text="updated")


def shorten_every_page(web):
    for path in PAGES:
        web.page(path, f"<title>Page {path}</title><p>{path}")


def delete_a_third(web):
    web.article("/", *PAGES[4:])
    for path in PAGES[:4]:
        web.remove(path)


def delete_a_third_on_a_site_that_answers_200_for_anything(web):
    web.fallback = lambda request: Reply(body="<title>Sorry</title><p>There is no such page")
    for path in PAGES[:4]:
        web.remove(path)


def merge_a_third_into_one_page(web):
    for path in PAGES[:4]:
        web.redirect(path, "/p11", 301)


def redesign_with_one_title_and_a_login_box(web):
    for path in ALL:
        box = '<form><input type="password"></form>'
        web.page(path, f"<title>Tea</title>{box}<p>Page {path}. All about {path}. {prose(path)}{links(*PAGES)}")


def rewrite_the_home_page(web):
    web.page("/", "<title>Welcome</title><p>Quite another text." + links(*PAGES))


def announce_maintenance_on_the_home_page(web):
    web.article("/", *PAGES, text="We will be down for maintenance on Sunday.")


def give_every_page_a_new_address(web):
    all_missing(web)
    web.star(*(f"/new{path}" for path in PAGES))


def send_the_home_page_to_a_language(web):
    web.star(*(f"/en{path}" for path in PAGES))
    web.routes["/en/"] = web.routes["/"]
    web.redirect("/", "/en/", 302)


@pytest.mark.parametrize(
    "change",
    [
        edit_every_page,
        shorten_every_page,
        delete_a_third,
        delete_a_third_on_a_site_that_answers_200_for_anything,
        merge_a_third_into_one_page,
        redesign_with_one_title_and_a_login_box,
        rewrite_the_home_page,
        announce_maintenance_on_the_home_page,
        give_every_page_a_new_address,
        send_the_home_page_to_a_language,
    ],
)
def test_ordinary_change_raises_no_alarm_and_gives_what_a_first_crawl_would(web, change):
    def seen():
        return {path: web.index.page(web.url(path)).body for path in web.indexed}

    web.star(*PAGES)
    web.crawl()
    change(web)
    assert web.crawl().notes == []
    refreshed = seen()
    web.index.remove(web.url())
    web.crawl()
    assert refreshed == seen()


@pytest.mark.parametrize("moved", [ALL, PAGES])
def test_permanent_move_to_another_origin_raises_no_alarm(web, other, moved):
    web.star(*PAGES)
    web.crawl()
    other.routes = dict(web.routes)
    for path in moved:
        web.redirect(path, other.url(path), 301)
    assert web.crawl().notes == []
    assert web.find("about") == ([other.url(path) for path in ALL] if moved == ALL else ["/"])


def test_large_folder_that_is_only_unlinked_goes(web):
    inner, outer = [f"/old/{n}" for n in range(22)], [f"/news/{n}" for n in range(30)]
    web.star(*inner, *outer)
    web.crawl()
    web.article("/", *outer)
    assert web.crawl().notes == []
    assert web.indexed == sorted(["/", *outer])
