"""Does an index in each released format still open whole?"""

import pytest
from support.formats import unpacked
from support.site import paths

RELEASED_FORMATS = [1, 2]


@pytest.mark.parametrize("rebuilt", [False, True], ids=["as stored", "reindexed"])
@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_everything_in_a_stored_index_is_still_there(tmp_path, version, rebuilt):
    index = unpacked(version, tmp_path)
    if rebuilt:
        index.reindex()
    web, listing = index.status().sources
    assert (index.verify(), web.pages, listing.entries, listing.private) == ([], 8, 1, True)

    hit = index.search('"green tea"').hits[0]
    assert (hit.section_url, hit.title) == (f"{web.location}green#more", "Sencha")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Green tea"]
    assert [index.search(query).total for query in ("roll", "menu", "in:all menu", "h1:lot4")] == [5, 0, 8, 1]
    assert [paths(index.search(query)) for query in ("绿茶", "matcha", "offer")] == [["/zh"], ["/green"], ["/lot1"]]
    assert [(hit.title, hit.size) for hit in index.search("必读").hits] == [("使用必读.txt", 975)]
    assert index.select("section#more > h2").total == 8
    assert index.extract(f"{web.location}green").text == "Sencha\nMore\nGreen tea is steamed."
    assert [(entry.url, entry.reason) for entry in index.log()] == [(f"{web.location}missing", "not-found")]
    assert index.words.list() == ["也产"]
