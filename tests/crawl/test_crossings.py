"""Do link text and lists come out the same however a site's pages fall into segments?"""

from support.campus import Campus, outcome

import scova
from scova.indexing import crossings, plan
from scova.store.manifest import read_manifest, source_folder


def test_many_segments_give_what_one_does_and_each_is_opened_a_few_times(tmp_path, monkeypatch):
    one, many = scova.Index(tmp_path / "one"), scova.Index(tmp_path / "many")
    with Campus(["127.0.0.1"] * 2, 30) as campus:
        one.crawl(campus.url, **campus.settings)
        monkeypatch.setattr(plan, "MIN_CAP", 100)
        monkeypatch.setattr(plan, "MAX_CAP", 100)
        monkeypatch.setattr("scova.sources.web.walking.walk.BATCH_BYTES", 15_000)
        many.crawl(campus.url, **campus.settings)
    (entry,) = read_manifest(many.folder).sources
    assert (len(one.snapshot().segments), len(entry.segments) > 10) == (1, True)
    assert outcome(many) == outcome(one)
    assert [hit.url for hit in many.search('"lot 7 of tea from garden 1"').hits] == [campus.servers[1].url("/7.html")]

    opened, map_columns = [], crossings.map_columns
    monkeypatch.setattr(crossings, "map_columns", lambda *it: opened.append(it) or map_columns(*it))
    crossings.crossings_folder(folder := source_folder(many.folder, entry.id)).mkdir(parents=True)
    crossings.gather(folder, entry.segments, entry.segments)
    assert len(opened) <= 4 * len(entry.segments)
