"""What do the members of a group find?"""

import pytest

import scova
from scova.search.engine import search


@pytest.fixture
def share(tmp_path):
    for folder in ("news", "staff", "staff/hr"):
        (tmp_path / "share" / folder).mkdir(parents=True)
        (tmp_path / "share" / folder / "page.html").write_text(f"<title>{folder}</title><p>Tea for {folder}.</p>")
    return tmp_path / "share"


def found(index, *groups):
    return sorted(hit.title for hit in search(index.snapshot().for_groups(groups), "tea").hits)


def test_the_nearest_private_source_decides(share):
    index = scova.Index(share.parent / "index")
    index.crawl(share)
    index.crawl(share / "staff", groups="staff")
    index.crawl(share / "staff/hr", groups="hr, board")
    assert found(index) == found(index, "students") == ["news"]
    assert found(index, "staff") == ["news", "staff"]
    assert found(index, "board") == ["news", "staff/hr"]
    assert found(index, "staff", "hr") == ["news", "staff", "staff/hr"]

    index.save(share / "staff/hr", groups="hr")
    assert found(index, "board") == ["news"]
    index.remove(share / "staff/hr")
    assert found(index, "staff", "hr") == ["news", "staff"]
