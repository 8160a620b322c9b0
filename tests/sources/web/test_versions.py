"""A crawl keeps each version's pages, even those that are identical or name the current one as canonical."""


def test_each_version_keeps_its_page_and_the_current_one_is_the_hit(web):
    text = "<title>Install</title><h1>Install</h1><p>Fill the kettle with fresh water, and wait until it boils."
    canonical = f'<link rel=canonical href="{web.url("/latest/install")}">'
    web.article("/", "/v1/install", "/v2/install", "/latest/install", "/latest/install?again")
    for path in ("/v1/install", "/latest/install", "/latest/install?again"):
        web.page(path, canonical + text)
    web.page("/v2/install", f"{canonical}{text} Now.")
    web.crawl()
    [hit] = web.index.search("kettle").hits
    assert [hit.url, *hit.copies] == [web.url(f"/{version}/install") for version in ("latest", "v2", "v1")]
    assert web.find("kettle path:/v1/") == ["/v1/install"]
    assert web.log == {"/latest/install?again": "duplicate"}
