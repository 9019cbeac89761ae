"""Passes a request that the referee allows to the provider, and streams its response back."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass

import anyio
import httpx2
from aiohttp import web

from bidbench.gateway.protocol import MALFORMED
from bidbench.gateway.upstream import Endpoint, Upstream
from bidbench.gateway.wire import Wire
from bidbench.ledger import events

MAX_REQUEST_BYTES = 64 << 20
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
    endpoint: Endpoint
    placeholder: str

    async def handle(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        wire, body = self.wire, await request.read()
        if not wire.live:
            return web.Response(status=503)
        if request.method != "POST" or not wire.referee.rules.protocol.is_inference(path):
            wire.note(events.Aside(request.method, path))
            return web.Response(status=404)
        try:
            parsed, rules = json.loads(body), wire.referee.rules
            if rules.traits.needs_output_limit:
                parsed = rules.protocol.with_output_limit(parsed, rules.budgets.output_tokens)
                body = json.dumps(parsed, separators=(",", ":")).encode()
            wire.note(events.Request(path, parsed))
        except MALFORMED:
            wire.note(events.Stop("fault", "the CLI sent a request that is not JSON"))
        reply = web.StreamResponse()
        if not wire.over:
            with wire.working():
                await self._forward(request, path, body, reply)
        return reply if reply.prepared else web.Response(status=503)

    async def _forward(
        self, request: web.BaseRequest, path: str, body: bytes, reply: web.StreamResponse
    ) -> None:
        endpoint, referee = self.endpoint, self.wire.referee
        steps, error = len(referee.steps), None
        try:
            post = self.upstream.post(endpoint, self.placeholder, path, request.headers, body)
            async with post as response:
                await self._note_response(response)
                if not self.wire.over:
                    await self._stream(response, request, reply)
        except (httpx2.TransportError, httpx2.DecodingError, ValueError) as fault:
            error = endpoint.redact(f"{type(fault).__name__}: {fault}").removesuffix(": ")
        # Once this response is a step, the open exchange is the next request's.
        if len(referee.steps) == steps:
            self.wire.note(events.Hangup(error))

    async def _note_response(self, response: httpx2.Response) -> None:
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
        self.wire.note(events.Response(response.status_code, headers, error))

    async def _stream(
        self, response: httpx2.Response, request: web.BaseRequest, reply: web.StreamResponse
    ) -> None:
        wire, rules = self.wire, self.wire.referee.rules
        cap = max(_LEAST_STREAM_CAP, _MAX_BYTES_A_TOKEN * rules.budgets.output_tokens)
        for name, value in response.headers.items():
            if not _NOT_PASSED_BACK.fullmatch(name):
                reply.headers[name] = self.endpoint.redact(value, is_model_text=True)
        with suppress(ConnectionError):
            await reply.prepare(request)
        chunks = self._passed_on(response, reply, cap)
        async with aclosing(rules.protocol.frames(chunks, cap)) as frames:
            async for frame in frames:
                wire.note(events.Frame(self.endpoint.redact(frame, is_model_text=True)))
                if not wire.referee.responding or wire.over:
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
                raise ValueError(f"the stream passed the cap of {cap:,} bytes")
            # A CLI that has gone is reported by its exit.
            with suppress(ConnectionError):
                clean = self.endpoint.redact(chunk.decode("latin-1"), is_model_text=True)
                await reply.write(clean.encode("latin-1"))
            yield chunk
