"""Which URLs may be copies of one page, and which version is the current one?"""

import pytest

from scova.pages.copy_marks import copy_marks

PAGE = "https://docs.tea.test/guide/pots.html"


@pytest.mark.parametrize(
    "url",
    [
        "https://docs.tea.test/v1/guide/pots.html",
        "https://docs.tea.test/guide/3.11/pots/",
        "https://docs.tea.test/version-2.x/guide/pots/index.html",
        "https://docs.tea.test/guide-1.4/pots.html",
        "https://v2.docs.tea.test/guide/pots",
        "https://docs.tea.test/guide/pots.html?version=2.1",
        "https://docs.tea.test/guide/pots.html?print=1",
        "https://docs.tea.test/guide/pots.php?view=print",
        "https://docs.tea.test/guide/pots/print",
        "https://docs.tea.test/guide/pots-print.html",
        "https://docs.tea.test/stable/_sources/guide/pots.rst.txt",
        "https://docs.tea.test/guide/pots.html.md",
        "https://docs.tea.test/guide/pots/README.md",
    ],
)
def test_urls_that_may_be_copies(url):
    assert copy_marks(url).in_any_version == copy_marks(PAGE).in_any_version


@pytest.mark.parametrize(
    "url",
    [
        "https://docs.tea.test/2021/guide/pots.html",
        "https://docs.tea.test/2021.03.04/guide/pots.html",
        "https://docs.tea.test/it/guide/pots.html",
        "https://docs.tea.test/guide-2/pots.html",
        "https://docs.tea.test/guide/pots-1.2.html",
        "https://docs.tea.test/guide/pots.html?page=2",
        "https://docs.tea.test/guide/pots.pdf",
        "https://shop.tea.test/guide/pots.html",
    ],
)
def test_urls_of_other_pages(url):
    assert copy_marks(url).in_any_version != copy_marks(PAGE).in_any_version


def test_versions_from_the_current_one_down():
    versions = ["guide", "stable", "latest", "v10", "3", "3.x", "3.11", "3.9.2", "3.9", "v3", "11.0rc1", "dev"]
    ages = [copy_marks(f"https://tea.test/{version}/pots.html").versions.age for version in versions]
    assert ages == sorted(set(ages))
