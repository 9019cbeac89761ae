import asyncio

import anyio
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer, TestClient
from mcp import Client

from bidbench.environments.mcp.arguments import checked_call
from bidbench.environments.mcp.bridge import Bridge
from bidbench.environments.sources.read_source import read_source


def test_the_official_client_can_list_and_call_the_tools():
    tool = read_source({"tab": " a,b\r\n"})

    async def main():
        bridge = Bridge([tool], None, lambda name, arguments, meta: checked_call(tool, arguments))
        server = web.Server(bridge.handle)
        async with await asyncio.get_running_loop().create_server(server, "127.0.0.1", 0) as tcp:
            async with Client(f"http://127.0.0.1:{tcp.sockets[0].getsockname()[1]}/") as client:
                listed = await client.list_tools()
                results = [await client.call_tool(tool.name, {"id": id}) for id in ("tab", "..", 1)]
            await server.shutdown()
        return listed, results

    listed, results = anyio.run(main)
    assert [(each.name, each.input_schema) for each in listed.tools] == [
        (tool.name, tool.spec.input_schema)
    ]
    assert [result.is_error for result in results] == [False, True, True]
    assert results[0].content[0].text == " a,b\r\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 200),
        ({"Host": "page.example"}, 403),
        ({"Host": "127.0.0.1.page.example"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_a_local_host_and_origin_are_served(headers, status):
    async def main():
        async with TestClient(RawTestServer(Bridge([], None, None).handle)) as client:
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            return (await client.post("/", json=ping, headers=headers)).status

    assert anyio.run(main) == status
