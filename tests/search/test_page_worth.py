"""Do lists, dates and boosts order pages as they should, and does an explanation give the true score?"""

import os

import pytest
from support.site import BASE_URL, Site, paths

import scova
from scova.errors import UsageError
from scova.search.explaining import explain

FEES = "Tuition fees are {} euros a year. The registry takes payment in two instalments."
# By path: the title, the day and the text.
POSTS = {
    **{
        f"fees-{year}": (f"Tuition fees for {year}", f"{year}-03-01", FEES.format(3000 + year))
        for year in (2023, 2026, 2021, 2025, 2022)
    },
    "shed": ("A new bicycle shed", "2024-05-01", "Forty stands under a green roof wait beside the north gate."),
    "choir": ("Choir", "2022-01-10", "Singers meet in the chapel on Tuesdays, and nobody is auditioned."),
    "bees": ("Bees on the roof", "2023-06-01", "Three hives gave twenty jars of honey in their first summer."),
}
FEES_POSTS = [name for name in POSTS if name.startswith("fees")]
LAYOUTS = {
    "whole posts": "<article><header><h2><a href='{url}'>{title}</a></h2></header><p>{text}</p></article>",
    "excerpts": "<h3><a href='{url}'>{title}</a></h3><p>{text:.55} […]</p>",
    "linked cards": "<div><a href='{url}'><h2>{title}</h2><p>{text}</p></a></div>",
    "cards with a link": "<article><h2>{title}</h2><p>{text}</p><a href='{url}'></a></article>",
}


def page(title, body, day=None):
    stated = f"<meta property='article:published_time' content='{day}T09:00:00Z'>" if day else ""
    return f"<html lang=en><title>{title}</title>{stated}<main><h1>{title}</h1>{body}</main>"


def listing(layout, names):
    rows = ((f"/{name}.html", *POSTS[name]) for name in names)
    return "".join(layout.format(url=url, title=title, day=day, text=text) for url, title, day, text in rows)


def write_blog(site):
    for name, (title, day, text) in POSTS.items():
        site.page(name, page(title, f"<p>{text}</p>", day))
    for number, layout in enumerate(LAYOUTS.values()):
        site.page(f"all-{number}", page(f"Page {number}", listing(layout, POSTS)))
    whole = LAYOUTS["whole posts"]
    site.page("home", page("Fenwick College", listing(whole, POSTS)))
    site.page("t/1", page("Tag: Tuition", listing(whole, FEES_POSTS)))
    site.page("t/2", page("Choir", listing(whole, ["choir"])))
    site.page("t/3", page("Travel", listing(whole, ["shed"])))
    site.page("archive", page("Archive", listing("<li><a href='{url}'>{title}</a> {day}</li>", POSTS)))
    site.page("wiki", page("Start", listing("<li><a href='{url}'>{title}</a></li>", FEES_POSTS), "2024-01-01"))
    site.page("a-z", page("Index", "<p>One page is in this category.<h3>B</h3><a href=bees.html>Bees on the roof</a>"))
    own_words = "<article><h2><a href=/bees.html>Bees on the roof</a></h2><p>Apiary news: honey, honey, honey</article>"
    site.page("picks", page("Picks", own_words))
    elsewhere = "<article><h2><a href=/missing.html>Rowing</a></h2><p>The eight won the regatta.</article>"
    site.page("sport", page("Sport", elsewhere))


@pytest.fixture(scope="module")
def blog(module_site):
    write_blog(module_site)
    return module_site.crawl()


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("query", ["bicycle shed", "forty stands", "singers chapel"])
def test_what_lists_repeat_is_found_on_its_own_page(blog, query, exact):
    assert paths(blog.search(query, exact=exact)) == ["/choir.html" if "singers" in query else "/shed.html"]


def test_a_question_gives_the_posts_with_the_newest_first(blog):
    found = paths(blog.search("how much are tuition fees"))
    assert found[:2] == ["/fees-2026.html", "/fees-2025.html"]
    assert sorted(found[:5]) == sorted(f"/{name}.html" for name in FEES_POSTS)
    assert not any(path.startswith(("/all", "/t/", "/home", "/archive", "/wiki")) for path in found)


def test_the_newest_of_many_near_equals_comes_first(site):
    for month in range(60):
        day = f"{2021 + month // 12}-{month % 12 + 1:02}-01"
        site.page(f"menu-{month}", page("Canteen lunch menu", f"<p>The canteen serves soup {month} at lunch.", day))
    index = site.crawl()
    for query in ("menu", "canteen menu", "what soup is on the canteen lunch menu"):
        assert paths(index.search(query))[0] in ("/menu-59.html", "/menu-58.html")


def test_an_old_page_wins_when_it_is_asked_for(blog):
    assert paths(blog.search("tuition fees 2021"))[0] == "/fees-2021.html"


@pytest.mark.parametrize(
    ("query", "first"),
    [("tuition", "/t/1.html"), ("travel", "/t/3.html"), ("fenwick college", "/home.html"), ("choir", "/choir.html")],
)
def test_a_list_wins_by_its_name_unless_a_post_is_about_just_that(blog, query, first):
    assert paths(blog.search(query))[0] == first


def test_a_lists_snippet_has_no_remains_of_what_it_repeats(blog):
    assert "." not in blog.search("tuition").hits[0].snippet


def test_what_only_a_list_says_is_found_there_below_the_post(blog):
    assert paths(blog.search("apiary", exact=True)) == ["/picks.html"]
    assert paths(blog.search("regatta", exact=True)) == ["/sport.html"]
    assert paths(blog.search("honey")) == ["/bees.html", "/picks.html"]
    assert paths(blog.search("bees roof", exact=True)) == ["/bees.html"]


def test_a_list_yields_to_a_post_of_an_earlier_crawl(site):
    site.page("shed", page(POSTS["shed"][0], f"<p>{POSTS['shed'][2]}</p>" + "<p>Other words. " * 3000))
    site.crawl()
    site.page("travel", page("Travel", listing(LAYOUTS["whole posts"], ["shed"])))
    index = site.crawl()
    assert len(index.snapshot().segments) == 2
    assert paths(index.search("forty stands")) == ["/shed.html"]


def test_a_manual_is_ranked_by_its_words_alone(site):
    contents = "".join(f"<li><a href={name}.html>{name} the server on a new machine</a>" for name in ("start", "stop"))
    site.page("contents", page("Contents", contents))
    files = [site.page(name, page(f"{name} the server on a new machine", "<p>Type it.")) for name in ("start", "stop")]
    scores = []
    for times in ((1e9, 1.7e9), (1.7e9, 1e9)):
        for file, seconds in zip(files, times, strict=True):
            os.utime(file, (seconds, seconds))
        scores.append([(hit.url, hit.score) for hit in site.crawl().search("server").hits])
    assert scores[0] == scores[1]
    assert len(scores[0]) == 3


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("twins"))
    for folder in ("a", "b é", "c"):
        site.page(f"{folder}/tea", page(f"Tea {folder}", f"<p>Green tea is brewed in a small pot. Room {folder}."))
        site.page(f"{folder}/kettle.zip", b"PK")
    site.crawl()
    return site


@pytest.mark.parametrize("query", ["tea", "green tea", "how is green tea brewed in a pot", "kettle"])
def test_a_saved_boost_counts_from_the_next_query(twins, query):
    def folders(boost):
        twins.index.save(twins.root, boost=boost)
        return [path[1] for path in paths(twins.index.search(query))]

    assert folders(["/c/=2", "/a/=0.5"]) == ["c", "b", "a"]
    assert folders({"/b é/": 3, BASE_URL + "c/": 0.2}) == ["b", "a", "c"]
    assert folders([f"{twins.root}/c/=2", "/b%20%C3%A9/*=0.5"]) == ["c", "a", "b"]
    assert folders(["/a/=4", "/b é/=3", "b é/=2"]) == ["b", "a", "c"]


def test_a_boost_moves_pages_past_files(twins):
    for boost, kinds in (("*.html=0.01", ["file", "page"]), ("*.html=100", ["page", "file"])):
        twins.index.save(twins.root, boost=boost)
        assert [hit.kind for hit in twins.index.search("tea OR kettle").hits] == [kinds[0]] * 3 + [kinds[1]] * 3


def test_a_boost_orders_the_files_of_an_ftp_server(tmp_path):
    listing = tmp_path / "ls-lR.txt"
    folders = (f"./{it}:\n-rw-r--r-- 1 ftp ftp 5 Jan  1  2020 tool.zip\n" for it in ("old", "new"))
    listing.write_text("\n".join(folders))
    index = scova.Index(tmp_path / "index")
    index.crawl(listing, base_url="ftp://files.test/", boost="/old/=0.5")
    assert paths(index.search("tool")) == ["/new/tool.zip", "/old/tool.zip"]
    index.save(listing, boost="ftp://files.test/old/*.zip=2")
    assert paths(index.search("tool")) == ["/old/tool.zip", "/new/tool.zip"]


def test_a_boost_outlasts_a_crawl_and_can_be_cleared(twins):
    assert twins.run("crawl", twins.root, "--boost", "/c/=2,5", "--boost", "?sort=old=0.1").returncode == 0
    twins.index.crawl()
    boosted = twins.index.search("tea").hits[0]
    twins.index.save(twins.root, boost="")
    plain = next(hit for hit in scova.Index(twins.index.folder).search("tea").hits if hit.url == boosted.url)
    assert boosted.url == BASE_URL + "c/tea.html"
    assert boosted.score == pytest.approx(2.5 * plain.score)


@pytest.mark.parametrize("boost", ["/news/", "=2", "/news/=0", "/news/=-1", "/news/=nan", "/news/=twice", "/a=5000"])
def test_a_bad_boost_is_refused_by_name(twins, boost):
    with pytest.raises(UsageError, match="boost must be PATTERN=FACTOR") as refusal:
        twins.index.save(twins.root, boost=boost)
    assert boost in str(refusal.value)


def test_the_parts_of_a_score_add_up_to_it(site):
    write_blog(site)
    for number in range(30):
        site.page(f"more/{number}", page(f"Note {number}", f"<p>The roof {'is green ' * number} and wet. Roof.tiles"))
    index, met = site.crawl(boost=["/more/1=1.5", "/fees-2022=0.5"]), set()
    assert site.run("pins add", "honey", BASE_URL + "picks.html").returncode == 0
    queries = ["tuition", "honey", "green roof", "is the green roof wet today", "tution fees", '"green roof" OR bee*']
    for query in [*queries, "title:fees", "roof.tiles", "green roof sort:name"]:
        hits = index.search(query, 50).hits
        assert hits
        for rank, hit in list(enumerate(hits, 1))[:: len(hits) // 8 + 1]:
            ranked = explain(index.snapshot(), query, hit.url).ranked
            assert (ranked.rank, ranked.parts.total()) == (rank, pytest.approx(hit.score, abs=1e-3)), query
            met |= {name for name, part in ranked.parts.others.items() if part}
    assert met >= {"nearness", "meaning", "list", "date", "boost", "pin"}


def test_an_explanation_says_why_a_page_is_no_hit(blog):
    def absence(query, path):
        return explain(blog.snapshot(), query, BASE_URL + path).absence

    assert absence('"bicycle shed" roof', "bees.html").lacking == ["bicycle shed"]
    assert (absence("bicycle", "home.html").is_list, absence("bicycle", "home.html").outside) == (True, ["bicycle"])
    assert absence("bicycle path:/t/", "shed.html").lacking == []
    assert not absence("bicycle", "nowhere.html").is_page


def test_a_copy_is_explained_by_the_hit_that_it_is_under(site):
    for version in ("v1", "v2"):
        for name, (title, _, text) in POSTS.items():
            site.page(f"{version}/{name}", page(title, f"<p>{text}</p>"))
    index = site.crawl()
    hit = index.search("bicycle").hits[0]
    explanation = explain(index.snapshot(), "bicycle", hit.copies[0])
    assert (explanation.shown_copy, explanation.ranked.rank) == (hit.url, 1)
    assert explanation.ranked.parts.total() == pytest.approx(hit.score, abs=1e-3)


def test_a_list_is_ranked_where_another_spelling_adds_no_page(site):
    write_blog(site)
    site.page("wifi", page("Wifi", "<p>The wifi, also written Wi-Fi, reaches every room."))
    site.page("t/4", page("Wifi", listing(LAYOUTS["whole posts"], POSTS)))
    assert paths(site.crawl().search("wifi")) == ["/wifi.html", "/t/4.html"]
