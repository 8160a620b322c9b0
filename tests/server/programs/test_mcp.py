"""Can the protocol's official client search and read, and only what its key may find?"""

import asyncio
import json
import subprocess
import sys

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from support.manual import code_blocks

LIST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def talk(campus, conversation, key=None, mode="auto"):
    async def run():
        async with httpx2.AsyncClient(headers=campus.headers(key), timeout=90, trust_env=False) as http:
            transport = streamable_http_client(f"{campus.server.url}mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                return await conversation(client)

    return asyncio.run(run())


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return "error: " * result.is_error + result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_searches_and_then_reads(campus, mode):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [(it.name, it.annotations.read_only_hint) for it in tools] == [("search", True), ("read_page", True)]
        (hit,) = json.loads(await call(client, "search", query="b5", limit=1))["hits"]
        assert (hit["title"], hit["section"], hit["source_name"]) == ("Handbook", "Chapter 5", "Campus")
        section = await call(client, "read_page", url=hit["section_url"])
        assert ("\n## Chapter 5\n" in section, "Chapter 4" in section) == (True, False)
        first = await call(client, "read_page", url=hit["url"], part=None)
        assert "Part 1 of 3. For the next, call again with part=2." in first
        assert "  - Chapter 7 (3) #c7" in first
        assert "\n## Chapter 7\n" in await call(client, "read_page", url=hit["url"], part=3)

    talk(campus, conversation, mode=mode)


def test_it_finds_and_reads_only_what_its_key_may(campus):
    async def conversation(client):
        found = json.loads(await call(client, "search", query="xylophonist"))
        pages = [await call(client, "read_page", url=campus.site.url(f"/www/staff/{it}")) for it in ("pay", "none")]
        return found["total"], *pages

    missing = "error: this page is not in the index"
    total, page, _ = talk(campus, conversation, "staff")
    assert (total, page.endswith("The xylophonist gets a bonus")) == (1, True)
    assert talk(campus, conversation) == talk(campus, conversation, "editor") == (0, missing, missing)


def test_a_mistake_is_explained_to_the_assistant(campus):
    async def conversation(client):
        assert "'query' is a required property" in await call(client, "search")
        assert "error: limit: 26 is greater than" in await call(client, "search", query="tea", limit=26)
        assert "'sources' was unexpected" in await call(client, "search", query="tea", sources="x")
        assert "date" in await call(client, "search", query="tea after:whenever")
        with pytest.raises(MCPError, match="no such tool"):
            await call(client, "refresh")

    talk(campus, conversation)


def test_it_is_guarded_and_limited_like_the_rest(campus):
    def status(body=LIST, **headers):
        return campus.server.request("POST", "/mcp", HEADERS | headers, body).status

    assert status() == 200
    assert status(Origin=campus.site.origin) == status(Host="rebound.test") == 403
    assert status(Authorization="Bearer wrong") == 401
    assert [status("{"), status(" " * 300_000), campus.server.get("/mcp").status] == [400, 413, 405]
    assert 429 in [status(**{"X-Forwarded-For": "192.0.2.7"}) for _ in range(40)]


def test_the_example_of_the_manual_runs(campus, capsys):
    exec(code_blocks("programs.md", "python")[0].replace("https://search.example.org/", campus.server.url), {})
    assert "Green tea story" in capsys.readouterr().out


def test_a_server_starts_without_the_library():
    program = "import sys, scova.server.startup; print({'mcp', 'pydantic', 'starlette', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
