"""Is a real private MediaWiki read with a login, left unchanged, and failing without one?"""

import pytest
from support.locked_servers import PASSWORD, USER, private_mediawiki
from support.site import run_scova

import scova

PAGES = {
    "Salaries": "Pay scales for lecturers",
    "Delete": "How to erase a record",
    "Main Page": "[[Salaries]] [[Delete]]",
}


def test_private_mediawiki(tmp_path):
    index = scova.Index(tmp_path / "index")
    with private_mediawiki(tmp_path, PAGES) as url:
        locked = run_scova("crawl", url, "--index", index.folder)
        assert (locked.returncode, "needs a login" in locked.stderr, "Special:UserLogin" in locked.stderr) == (
            1,
            True,
            True,
        )

        login = {"login_url": url + "index.php?title=Special:UserLogin", "exclude": ["oldid=", "=history", "=info"]}
        with pytest.raises(scova.CrawlError, match="Incorrect username or password"):
            index.crawl(url, login=f"{USER}:wrong", **login)
        assert index.crawl(url, login=f"{USER}:{PASSWORD}", **login).pages == 3
        assert [index.search(query).hits[0].title for query in ("lecturers", "erase")] == ["Salaries", "Delete"]
        asked = (tmp_path / "requests").read_text()
        assert asked.count("POST") == 2
        assert not any(word in asked for word in ("Logout", "=delete", "=edit", "watch&", "=markpatrolled"))

        with pytest.raises(scova.CrawlError, match=r"needs a login.*expired"):
            index.crawl(url, login="", login_url="", cookie="my_wiki_session=expired")
    (source,) = index.status().sources
    assert source.failing_since and source.pages == 3
