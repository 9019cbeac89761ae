"""Passes a request that the referee allows to the provider, and streams its response back."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass

import anyio
import httpx2
from aiohttp import web

from bidbench.gateway.endpoint import Endpoint
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.upstream import Upstream
from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.reasons import because
from bidbench.shapes import MalformedError, parse_exactly

_MAX_ERROR_BYTES = 16 << 10
# A real stream spends under 200 bytes on a token. The cap is what ends an endless one.
_MAX_BYTES_A_TOKEN = 512
_LEAST_STREAM_CAP = 16 << 20
# How long to wait for the end of a finished stream, so that its connection can be used again.
_LINGER_S = 0.5
_RECORDED_HEADERS = re.compile(r"date|retry-after.*|.*request-?id|.*ratelimit.*|x-amzn-errortype")
_NOT_PASSED_BACK = re.compile(r"connection|content-(encoding|length)|set-cookie|transfer-encoding")


@dataclass(frozen=True)
class Relay:
    wire: Wire
    upstream: Upstream
    protocol: Protocol
    endpoint: Endpoint
    placeholder: str

    async def handle(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        wire, protocol, body = self.wire, self.protocol, await request.read()
        if not wire.live:
            return web.Response(status=503)
        if request.method != "POST" or not protocol.is_inference(path):
            wire.note(events.Aside(request.method, path))
            return web.Response(status=404)
        id, reply = next(wire.request_ids), web.StreamResponse()
        try:
            parsed = parse_exactly(body)
            if wire.terms.traits.needs_output_limit:
                parsed = protocol.with_output_limit(parsed, wire.terms.budgets.output_tokens)
                body = json.dumps(parsed, separators=(",", ":")).encode()
            wire.note(events.Request(id, protocol.conversation(request.headers), path, parsed))
        except MalformedError:
            wire.stop(because("request_not_json"))
        if wire.is_open(id):
            with wire.working():
                await self._forward(id, request, path, body, reply)
        return reply if reply.prepared else web.Response(status=503)

    async def _forward(
        self, id: int, request: web.BaseRequest, path: str, body: bytes, reply: web.StreamResponse
    ) -> None:
        endpoint, error = self.endpoint, None
        try:
            async with self.upstream.post(
                self.protocol, endpoint, self.placeholder, path, request.headers, body
            ) as response:
                await self._note_response(id, response)
                if self.wire.is_open(id):
                    await self._stream(id, response, request, reply)
        except (httpx2.RequestError, ConnectionError, MalformedError) as fault:
            error = endpoint.redact(f"{type(fault).__name__}: {fault}").removesuffix(": ")
        if self.wire.is_open(id):
            self.wire.note(events.Hangup(id, error))

    async def _note_response(self, id: int, response: httpx2.Response) -> None:
        redact = self.endpoint.redact
        headers = {k: redact(v) for k, v in response.headers.items() if _RECORDED_HEADERS.match(k)}
        error = None
        if response.status_code != 200:
            body = b""
            with anyio.move_on_after(5), suppress(httpx2.HTTPError):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > 2 * _MAX_ERROR_BYTES:
                        break
            error = redact(body.decode(errors="replace"))[:_MAX_ERROR_BYTES]
        self.wire.note(events.Response(id, response.status_code, headers, error))

    async def _stream(
        self,
        id: int,
        response: httpx2.Response,
        request: web.BaseRequest,
        reply: web.StreamResponse,
    ) -> None:
        wire = self.wire
        cap = max(_LEAST_STREAM_CAP, _MAX_BYTES_A_TOKEN * wire.terms.budgets.output_tokens)
        for name, value in response.headers.items():
            if not _NOT_PASSED_BACK.fullmatch(name):
                reply.headers[name] = self.endpoint.redact(value, is_model_text=True)
        with suppress(ConnectionError):
            await reply.prepare(request)
        chunks = self._passed_on(response, reply, cap)
        async with aclosing(self.protocol.frames(chunks, cap)) as frames:
            async for frame in frames:
                wire.note(events.Frame(id, self.endpoint.redact(frame, is_model_text=True)))
                if not wire.is_open(id):
                    break
            else:
                return
            with suppress(ConnectionError):
                await reply.write_eof()
            with anyio.move_on_after(_LINGER_S), suppress(RuntimeError):
                async for _ in frames:
                    pass

    async def _passed_on(
        self, response: httpx2.Response, reply: web.StreamResponse, cap: int
    ) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in response.aiter_bytes():
            if (size := size + len(chunk)) > cap:
                raise MalformedError(f"the stream passed the cap of {cap:,} bytes")
            # A CLI that has gone is reported by its exit.
            with suppress(ConnectionError):
                clean = self.endpoint.redact(chunk.decode("latin-1"), is_model_text=True)
                await reply.write(clean.encode("latin-1"))
            yield chunk
