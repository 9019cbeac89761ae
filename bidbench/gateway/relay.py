"""Passes a request that the referee allows to the provider, and streams its response back.

The CLI is given nothing until the model's output begins. Until then a try that fails can be made
again with the same bytes, and the CLI never knows.
"""

import json
import random
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

import anyio
import httpx2
from aiohttp import web

from bidbench.gateway.endpoint import Endpoint
from bidbench.gateway.pace import Refusal, stated_per_minute
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.upstream import Upstream
from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.ledger.transcript import MAIN, SIDE
from bidbench.reasons import because
from bidbench.replay.exchange import Exchange
from bidbench.shapes import MalformedError, parse_exactly

_LONGEST_NAME = 100
_MAX_ERROR_BYTES = 16 << 10
# A real stream spends under 200 bytes on a token. The cap is what ends an endless one.
_MAX_BYTES_A_TOKEN = 512
_LEAST_STREAM_CAP = 16 << 20
# How long to wait for the end of a finished stream, so that its connection can be used again.
_LINGER_S = 0.5
_RECORDED_HEADERS = re.compile(r"date|retry-after.*|.*request-?id|.*ratelimit.*|x-amzn-errortype")
_NOT_PASSED_BACK = re.compile(r"connection|content-(encoding|length)|set-cookie|transfer-encoding")
# With these, no byte of the request was sent.
_NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, ConnectionError)


@dataclass
class _Errand:
    """One request of the CLI's, and the reply that it is waiting for."""

    exchange: Exchange
    request: web.BaseRequest
    body: bytes
    reply: web.StreamResponse = field(default_factory=lambda: web.Response(status=503))
    # The rate limit that the provider last stated.
    per_minute: int | None = None


async def _as_one_frame(chunks: AsyncIterator[bytes], max_bytes: int) -> AsyncGenerator[str]:
    yield b"".join([chunk async for chunk in chunks]).decode(errors="replace")


@dataclass(frozen=True)
class Relay:
    wire: Wire
    upstream: Upstream
    protocol: Protocol
    endpoint: Endpoint
    placeholder: str

    async def handle(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        wire, protocol, body = self.wire, self.protocol, await request.read()
        cli_leads = wire.referee.rules.cli_leads
        if not wire.live:
            return web.Response(status=503)
        if request.method != "POST" or not protocol.is_inference(path):
            wire.note(events.Aside(request.method, path))
            if cli_leads and protocol.is_token_count(path):
                return await self._count_tokens(request, path, body)
            return web.Response(status=404)
        id = next(wire.request_ids)
        try:
            parsed = given = parse_exactly(body)
            if wire.terms.traits.needs_output_limit or cli_leads:
                parsed = protocol.with_output_limit(parsed, wire.terms.budgets.output_tokens)
            if parsed is not given:
                body = json.dumps(parsed, separators=(",", ":")).encode()
            named = protocol.conversation(request.headers, parsed) if cli_leads else MAIN
            wire.note(events.Request(id, named[:_LONGEST_NAME], path, parsed, len(body)))
        except MalformedError:
            if cli_leads:
                wire.note(events.Request(id, SIDE, path, None))
            else:
                wire.stop(because("request_not_json"))
        if why := wire.referee.turned_away.get(id):
            error = {"type": "invalid_request_error", "code": 400, "message": str(why)}
            return web.json_response({"type": "error", "error": error}, status=400)
        if not wire.is_open(id):
            return web.Response(status=503)
        errand = _Errand(wire.referee.meter.open[id], request, body)
        with wire.working():
            await self._see_through(errand)
        refusal = errand.exchange.response
        if refusal and refusal.error is not None and not wire.over:
            return web.json_response(text=refusal.error, status=refusal.status)
        return errand.reply

    async def _count_tokens(self, request: web.BaseRequest, path: str, body: bytes) -> web.Response:
        endpoint = self.endpoint
        with self.wire.working(), suppress(httpx2.HTTPError, ConnectionError):
            async with self.upstream.post(
                self.protocol, endpoint, self.placeholder, path, request.headers, body
            ) as response:
                said = endpoint.redact((await response.aread()).decode(errors="replace"))
                return web.json_response(text=said, status=response.status_code)
        return web.Response(status=503)

    async def _see_through(self, errand: _Errand) -> None:
        """Try until the referee closes the request, or holds it for the CLI to put otherwise."""
        exchange, came_at = errand.exchange, anyio.current_time()
        await self._try(errand, came_at)
        while self.wire.is_open(exchange.id):
            failure = exchange.failures[-1]
            if failure.kind == "unknown":
                said = str(failure.reason.facts["said"])
                errand.reply = web.json_response(text=said, status=400)
                return
            if failure.kind != "rate_limit":
                # Workers that failed together should not come back together.
                wait_s = failure.wait_s(len(exchange.failures) - 1)
                await anyio.sleep(wait_s * random.uniform(1, 1.2))
            await self._try(errand, came_at)

    async def _try(self, errand: _Errand, came_at: float) -> None:
        """One try, once there is money for its worst case and the rate limit has room."""
        wire, exchange, funds = self.wire, errand.exchange, self.upstream.funds
        queue = self.upstream.queue(self.endpoint, wire.terms.setting.model)
        worst_usd, earlier_usd = exchange.worst_usd, exchange.earlier_tries_usd
        has_funds = funds.reserve_now(worst_usd)
        if not (exchange.held or (has_funds and queue.is_clear)):
            wire.note(events.Held(exchange.id))
        if not (has_funds or await funds.reserve(worst_usd)):
            return wire.stop(because("cost_cap", worst_usd=worst_usd))
        try:
            departure = await queue.leave(came_at)
            if exchange.held:
                wire.note(events.Sent(exchange.id))
            tries = len(exchange.failures)
            if wire.is_open(exchange.id):
                await self._forward(errand)
            if exchange.failures[tries:] and (last := exchange.failures[-1]).kind == "rate_limit":
                queue.refused(
                    Refusal(departure, last.wait_s(tries), last.reset_s, errand.per_minute)
                )
        finally:
            funds.settle(worst_usd, exchange.earlier_tries_usd - earlier_usd + exchange.most_usd)
        return None

    async def _forward(self, errand: _Errand) -> None:
        exchange, endpoint = errand.exchange, self.endpoint
        path, headers = exchange.request.path, errand.request.headers
        hangup = events.Hangup(exchange.id)
        try:
            async with self.upstream.post(
                self.protocol, endpoint, self.placeholder, path, headers, errand.body
            ) as response:
                errand.per_minute = stated_per_minute(response.headers)
                await self._note_response(exchange.id, response)
                if self._under_way(exchange):
                    await self._stream(errand, response)
        except (httpx2.RequestError, ConnectionError, MalformedError) as fault:
            error = endpoint.redact(f"{type(fault).__name__}: {fault}").removesuffix(": ")
            hangup = events.Hangup(exchange.id, error, not isinstance(fault, _NEVER_CONNECTED))
        if self._under_way(exchange):
            self.wire.note(hangup)

    def _under_way(self, exchange: Exchange) -> bool:
        return self.wire.is_open(exchange.id) and not exchange.held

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

    async def _stream(self, errand: _Errand, response: httpx2.Response) -> None:
        wire, exchange = self.wire, errand.exchange
        cap = max(_LEAST_STREAM_CAP, _MAX_BYTES_A_TOKEN * wire.terms.budgets.output_tokens)
        reading, unsent = exchange.reading, list[bytes]()

        async def pass_on() -> None:
            if unsent and (reading.has_output or errand.reply.prepared):
                await self._write(errand, response, b"".join(unsent))
                unsent.clear()

        async def chunks() -> AsyncIterator[bytes]:
            size = 0
            async for chunk in response.aiter_bytes():
                if (size := size + len(chunk)) > cap:
                    raise MalformedError(f"the stream passed the cap of {cap:,} bytes")
                unsent.append(chunk)
                await pass_on()
                yield chunk

        split = self.protocol.frames if exchange.parsed.streamed else _as_one_frame
        async with aclosing(split(chunks(), cap)) as frames:
            async for frame in frames:
                text = self.endpoint.redact(frame, is_model_text=True)
                wire.note(events.Frame(exchange.id, text))
                if exchange.held or wire.over:
                    return
                await pass_on()
                if not wire.is_open(exchange.id):
                    break
            else:
                return
            with suppress(ConnectionError):
                await errand.reply.write_eof()
            with anyio.move_on_after(_LINGER_S), suppress(RuntimeError):
                async for _ in frames:
                    pass

    async def _write(self, errand: _Errand, response: httpx2.Response, data: bytes) -> None:
        redact = self.endpoint.redact
        # A CLI that has gone is reported by its exit.
        with suppress(ConnectionError):
            if not errand.reply.prepared:
                errand.reply = web.StreamResponse()
                for name, value in response.headers.items():
                    if not _NOT_PASSED_BACK.fullmatch(name):
                        errand.reply.headers[name] = redact(value, is_model_text=True)
                await errand.reply.prepare(errand.request)
            clean = redact(data.decode("latin-1"), is_model_text=True)
            await errand.reply.write(clean.encode("latin-1"))
