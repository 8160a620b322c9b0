"""A person's view of sources that are opened to groups answers as a snapshot of just those sources does."""

import random

import pytest
from support.intranet import answers, assert_same, pages
from support.visitor import write_files

import scova
from scova.index.views.view import View
from scova.store.lists.pins import add_pin

GROUPS = ["hr", "it", "board", "staff"]
# Some are versions of one manual, and two are one site as two logins see it.
PLACES = {
    "https://www.test/": None,
    "https://docs.test/1.0/": None,
    "https://docs.test/2.0/": "it",
    "https://docs.test/3.0/": "it,board",
    "https://hr.test/": "hr",
    "https://wiki.test/": "staff",
    "https://WIKI.test/": "board,hr",
    "https://admin.test/": "",
}


@pytest.fixture(scope="module", params=range(2))
def index(request, tmp_path_factory):
    folder, chooser = tmp_path_factory.mktemp("intranet"), random.Random(request.param)
    index, urls, files = scova.Index(folder / "index"), [], {}
    for number, (url, groups) in enumerate(PLACES.items()):
        is_alike = url.endswith(("2.0/", "3.0/", "WIKI.test/"))
        files = dict(list(files.items())[::2] if is_alike else ()) | pages(chooser, url.lower(), 20, urls[-40:])
        urls += [url.lower() + path for path in files if path.endswith(".html")]
        settings = {} if groups is None else {"private": True, "groups": groups}
        boost = ["/news/=2"] * (chooser.random() < 0.3)
        index.save(write_files(folder / str(number), files), base_url=url.lower(), boost=boost, **settings)
    index.crawl()
    for url in chooser.sample(urls, 12):
        add_pin(index.folder, "pinned", url)
    return index


def twin_of(snapshot, groups, among=None):
    visible = [it.id for it in snapshot.sources if not it.private or set(groups) & set(it.entry.groups)]
    return snapshot.only([it for it in visible if among is None or it in among])


@pytest.mark.parametrize("groups", [["hr"], ["it"], ["staff"], ["board", "other"], GROUPS])
def test_a_view_answers_as_its_twin(index, groups):
    snapshot = index.snapshot()
    view, twin = snapshot.for_groups(groups), twin_of(snapshot, groups)
    assert isinstance(view, View) and not isinstance(twin, View)
    assert_same(answers(view, random.Random(groups[0])), answers(twin, random.Random(groups[0])))


@pytest.mark.parametrize("seed", range(4))
def test_a_view_of_some_sources_does_too(index, seed):
    snapshot, chooser = index.snapshot(), random.Random(seed)
    groups, among = chooser.sample(GROUPS, 2), [it.id for it in chooser.sample(snapshot.sources, 5)]
    view, twin = snapshot.for_groups(groups).only(among), twin_of(snapshot, groups, among)
    assert_same(answers(view, random.Random(seed), 20), answers(twin, random.Random(seed), 20))


def test_people_who_may_see_the_same_share_a_view(index):
    snapshot = index.snapshot()
    assert snapshot.for_groups(["it", "user:a"]) is snapshot.for_groups(["it", "user:b"])
    assert snapshot.for_groups(["students"]) is snapshot.public()
