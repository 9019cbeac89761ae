"""A provider on loopback that answers from a script."""

import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import anyio
from aiohttp import web

from bidbench.gateway.serving import serving
from bidbench.simulator.dialect import Dialect, Stream
from bidbench.simulator.dialects import dialects
from bidbench.simulator.script import Reply, Script, SeenRequest
from bidbench.simulator.shells import as_offered


@asynccontextmanager
async def serve(script: Script | Callable[[SeenRequest], Awaitable[Reply]]) -> AsyncIterator[str]:
    """Yields the base URL."""

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        raw = await request.read()
        for dialect in dialects():
            label, root, rest = request.raw_path.partition(dialect.root)
            if root and dialect.protocol.is_inference(root + rest):
                body = json.loads(raw)
                asked = dialect.protocol.read_request(root + rest, body)
                exchange = SeenRequest(
                    label.strip("/"),
                    asked,
                    body,
                    request.headers,
                    len(raw),
                    *dialect.position(body),
                )
                reply = script(exchange)
                reply = reply if isinstance(reply, Reply) else await reply
                return await _answer(request, dialect, exchange, reply)
        return web.Response(status=404)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with serving(handle, listener, cancels_handlers=True):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


async def _answer(
    request: web.BaseRequest, dialect: Dialect, exchange: SeenRequest, reply: Reply
) -> web.StreamResponse:
    if reply.status != 200:
        return web.json_response(
            dialect.error_body(reply), status=reply.status, headers=reply.headers
        )
    reply = replace(reply, calls=tuple(as_offered(call, exchange.asked) for call in reply.calls))
    response = web.StreamResponse(headers={"Content-Type": dialect.content_type, **reply.headers})
    with suppress(ConnectionError):
        if reply.fault != "reset":
            await response.prepare(request)
            await _send(response, dialect.stream(reply, exchange.asked), reply)
        if reply.fault in ("reset", "cut_in_block", "cut_after_block") and request.transport:
            request.transport.close()
    return response


async def _send(response: web.StreamResponse, stream: Stream, reply: Reply) -> None:
    await response.write(b"".join(stream.opening))
    await anyio.sleep(reply.delay_s)
    first = stream.blocks[0] if stream.blocks else []
    match reply.fault:
        case None:
            frames = [frame for block in stream.blocks for frame in block] + stream.closing
        case "cut_after_block":
            frames = first
        case "error_event":
            frames = [*first[:2], stream.error]
        case _:
            frames = first[:2]
    for frame in frames:
        await response.write(frame)
    while reply.fault == "endless":
        await response.write(first[1] * 100)
        await anyio.lowlevel.checkpoint()
    if reply.fault == "stall":
        await anyio.sleep_forever()
