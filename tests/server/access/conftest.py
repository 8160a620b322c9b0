"""An intranet: a public site, and private sources for `staff` and for `hr`. Only hr's holds the word zebra."""

from types import SimpleNamespace

import pytest
from support.http import Server, links
from support.served import Served

import scova

ROLES = ("--viewer-groups", "analysts", "--editor-groups", "web", "--admin-groups", "it")


@pytest.fixture(scope="session")
def intranet(tmp_path_factory):
    """The public site has hr's part inside it, as many sites do."""
    root = tmp_path_factory.mktemp("intranet")
    (staff := root / "staff").mkdir()
    (staff / "canteen.html").write_text("<title>Canteen</title><p>The holiday menu has walrus pie.")
    with Server() as site:
        site.page("/", "<title>Welcome</title><p>Our holiday opening hours. " + links("/hr/", "/gone"))
        site.page("/hr/", "<title>Zebra plans</title><p>The zebra holiday bonus. " + links("zebra-pay", "zebra-gone"))
        site.page("/hr/zebra-pay", "<title>Zebra pay</title><h1>Zebra</h1><p>What a zebra keeper earns.")
        index = scova.Index(root / "index")
        index.crawl(site.url("/"))
        index.crawl(staff, groups="staff,hr")
        index.crawl(site.url("/hr/"), groups="hr", name="Zebra office")
        ids = {source.location: source.id for source in index.status().sources}
        yield SimpleNamespace(
            index=index,
            site=site,
            roles=ROLES,
            public_id=ids[site.url("/")],
            staff_id=ids[str(staff)],
            hr_id=ids[site.url("/hr/")],
        )


@pytest.fixture(scope="session")
def proxied(intranet):
    """A server that believes the headers of 127.0.0.1. `proxied.person("ada", "hr")` gives those."""
    headers = ("--user-header", "Remote-User", "--groups-header", "Remote-Groups", "--sign-in-proxy", "127.0.0.1")
    links = ("--sign-in-url", "/start?rd={url}", "--sign-out-url", "/leave", "--allow-origin", "https://friend.test")
    with Served(intranet.index.folder, *headers, *links, *ROLES) as served:
        served.person = lambda name, *groups: {"Remote-User": name, "Remote-Groups": ", ".join(groups)}
        yield served


@pytest.fixture
def key(intranet, request):
    """`key("viewer", "staff")` gives the headers of a new key, which has the test's name."""
    made = []

    def make(role, *groups):
        made.append(f"{request.node.name[:60]} {len(made)}")
        return {"Authorization": f"Bearer {intranet.index.keys.add(made[-1], role=role, groups=groups)}"}

    yield make
    for name in {it.name for it in intranet.index.keys.list()}.intersection(made):
        intranet.index.keys.remove(name)
