"""Can an owner overrule the verdicts?"""

import random

import pytest
from support.portal import indexed
from support.site import paths

import scova


@pytest.mark.parametrize("prefix", ["data-scova", "data-pagefind"])
def test_only_the_marked_body_counts_less_what_is_ignored(prefix):
    page = scova.extract(
        f"""<title>Tea</title><p>Outside, though it is a long and proper sentence.</p>
        <nav {prefix}-body><a href=/a>Oolong</a> <a href=/b>Sencha</a><p {prefix}-ignore>Advert</p></nav>
        <div {prefix}-body>Second <b {prefix}-ignore>secret</b> body</div>"""
    )
    assert (page.title, page.text) == ("Tea", "Oolong Sencha\nSecond body")


def test_a_marked_body_on_one_page_leaves_other_pages_alone():
    assert [page.text for page in indexed(["<p>one<p data-scova-body>two", "<p>three"])] == ["two", "three"]


def test_htdig_comments_hide_blocks_and_parts_of_blocks():
    html = "<p>one <!--htdig_noindex-->two<p>three<p>four<!--/htdig_noindex--> five<p>six<!--htdig_noindex--><p>seven"
    assert scova.extract(html).text == "one\nfive\nsix"


def test_the_innermost_selector_wins():
    html = (
        "<div class=a>one<p class=b>two <i class=a>three</i></p></div><nav><a href=/>four</a> <a href=/>five</a></nav>"
    )
    assert scova.extract(html + "<p>six", keep=[".b", "nav"], drop=[".a"]).text == "two\nfour five\nsix"


def test_a_malformed_selector_is_refused_by_name():
    with pytest.raises(scova.UsageError, match=r"'p\[' is not a CSS selector"):
        scova.extract("<p>tea", drop=["p["])


def test_nested_marks_agree_with_walking_the_tree():
    rng = random.Random(3)

    def tree(depth, ignored, words):
        if depth == 0 or rng.random() < 0.2:
            words.append((f"w{len(words)}", ignored))
            return f" {words[-1][0]} "
        tag, mark = rng.choice(["div", "span"]), rng.choice(["", "", "data-scova-keep", "data-scova-ignore"])
        inside = "".join(tree(depth - 1, mark.endswith("ignore") if mark else ignored, words) for _ in range(3))
        return f"<{tag} {mark}>{inside}</{tag}>"

    for _ in range(100):
        words = []
        html = tree(4, False, words)
        assert scova.extract(html).text.split() == [word for word, ignored in words if not ignored], html


def test_a_sources_selectors_decide_what_is_found(site):
    for number in range(4):
        site.page(
            f"/{number}",
            f"""<nav><a href=/a>Oolong</a> <a href=/b>Sencha</a></nav>
            <main><h1>Tea {number}</h1><p>Brewed <span class=price>seventy</span> times.</p></main>""",
        )
    assert [site.crawl().search(word).total for word in ("oolong", "seventy")] == [0, 4]
    index = site.crawl(keep=["nav"], drop=[".price"])
    assert [index.search(word).total for word in ("oolong", "seventy", "seventy in:all")] == [4, 0, 4]
    assert "seventy" not in index.search("brewed").hits[0].snippet


def test_documents_are_all_content(site):
    for number in range(4):
        site.page(f"/{number}.md", f"[Oolong](a) [Sencha](b)\n\n# Tea {number}\n\n{'Brew it well. ' * 9}\n\n© Teahouse")
    index = site.crawl()
    assert len(paths(index.search("oolong teahouse"))) == 4


def test_one_selector_may_be_given_without_a_list():
    assert scova.extract("<p>Green <a>tea</a><p><span>Offer</span>", drop="span").text == "Green tea"
