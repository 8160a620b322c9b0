"""Does `/api/page` give what its sender may find, and nothing else?"""


def test_a_long_page_comes_in_parts_with_an_outline(campus):
    url = campus.site.url("/www/long")
    first = campus.server.get("/api/page", url=url).json
    parts = [campus.server.get("/api/page", url=url, part=at + 1).json for at in range(first["parts"])]
    texts = [[section["markdown"] for section in part["sections"]] for part in parts]
    assert len(parts) == 3
    assert all(sum(map(len, own)) <= 20_000 for own in texts)
    assert "\n\n".join(text for own in texts for text in own) == campus.index.read(url).markdown
    assert first["outline"][-1] == {"heading": "Chapter 7", "level": 2, "url": f"{url}#c7", "part": 3}
    past = campus.server.get("/api/page", url=url, part=4)
    assert (past.status, past.json) == (400, {"error": "part must be a whole number from 1 to 3"})


def test_a_hit_can_be_read_by_its_section_url(campus):
    hit = campus.server.search("b5")["hits"][0]
    page = campus.server.get("/api/page", url=hit["section_url"]).json
    assert [section["heading"] for section in page["sections"]] == ["Chapter 5"]
    facts = ("url", "title", "source", "kind", "type", "language", "modified")
    assert [page[name] for name in facts] == [hit[name] for name in facts]


def test_a_hidden_page_is_answered_as_a_missing_one(campus):
    def answer(url, key=None):
        reply = campus.server.get("/api/page", campus.headers(key), url=url)
        return reply.status, reply.body, {name: it for name, it in reply.headers.items() if name != "Date"}

    pay, opened = (
        campus.site.url("/www/staff/pay"),
        campus.server.search("samovar")["hits"][0]["url"].rpartition("/")[0],
    )
    minutes = campus.server.search("board met", campus.headers("staff"))["hits"][0]["url"]
    hidden = [pay, f"{pay}?utm_source=x", f"{pay}#top", pay.replace("staff", "x/../staff"), minutes]
    hidden += [f"{opened}/board/minutes.html", f"{opened}/x/../board/minutes.html"]
    for key in (None, "editor"):
        missing = answer(campus.site.url("/www/nothing"), key)
        assert missing[0] == 404
        assert [answer(url, key) for url in hidden] == [missing] * len(hidden)
    for url in hidden[:5]:
        status, _, headers = answer(url, "staff")
        assert (status, headers["Cache-Control"]) == (200, "no-store")


def test_a_local_page_is_known_only_by_its_address_on_the_server(campus):
    url = campus.server.search("samovar")["hits"][0]["url"]
    reply = campus.server.get("/api/page", url=url)
    assert reply.json["sections"][0]["markdown"] == f"A samovar. [More]({url.rpartition('/')[0]}/other.html)"
    assert "hush-hush" not in reply.text
    on_disk = (campus.local / "città 1.html").as_uri()
    guesses = [on_disk, on_disk.replace("file:", "FILE:"), on_disk.replace("file:", "fi\tle:")]
    guesses += [url.replace("/citt", f"/{dots}/hush-hush/citt") for dots in ("..", "%2e%2E", ".\t.")]
    assert {campus.server.get("/api/page", url=guess).status for guess in guesses} == {404}


def test_a_page_of_another_site_reads_only_its_own_source(campus):
    own = {"Origin": "https://docs.example.org"}
    reply = campus.server.get("/api/page", own, url="https://docs.example.org/")
    assert (reply.json["title"], reply.headers["Access-Control-Allow-Origin"]) == ("Manual", own["Origin"])
    assert campus.server.get("/api/page", own, url=campus.site.url("/www/")).status == 404
    assert "url is missing" in campus.server.get("/api/page").json["error"]
