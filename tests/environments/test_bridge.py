import asyncio

import anyio
from aiohttp import web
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
