"""The connection to a provider, and the only place where a real credential is used."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import lru_cache

import anyio
import httpx2

from bidbench.gateway import network
from bidbench.gateway.endpoint import Endpoint
from bidbench.gateway.paced_queue import LimitKey, NewQueue, PacedQueue, RequestQueue
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.purse import Funds, Purse

# Headers of one hop. We write our own, and accept only encodings that we can decode.
_OWN_HEADERS = {
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "transfer-encoding",
}
_ONLY_CONNECTING_TIMES_OUT = {"timeout": httpx2.Timeout(None, connect=30).as_dict()}


@lru_cache
def _parsed(url: str) -> tuple[httpx2.URL, str]:
    """With its Host header. A run asks a few addresses many times, and parsing one is slow."""
    request = httpx2.Request("POST", url)
    return request.url, request.headers["host"]


class Upstream:
    """What a machine's relays share. It never follows a redirect, and never retries by itself."""

    def __init__(self, stack: AsyncExitStack, funds: Funds, new_queue: NewQueue) -> None:
        self.funds = funds
        self._stack = stack
        self._new_queue = new_queue
        self._queues: dict[LimitKey, RequestQueue] = {}
        self._routes: dict[str | None, tuple[httpx2.AsyncHTTPTransport, httpx2.Proxy | None]] = {}

    def queue(self, endpoint: Endpoint, model: str) -> RequestQueue:
        """Providers set their limits by model, whatever the effort."""
        key = _parsed(endpoint.url)[1], model
        if key not in self._queues:
            self._queues[key] = self._new_queue(key)
        return self._queues[key]

    @asynccontextmanager
    async def post(
        self,
        protocol: Protocol,
        endpoint: Endpoint,
        placeholder: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncIterator[httpx2.Response]:
        transport, (url, host) = self._transport(endpoint), _parsed(endpoint.url + path)
        passed_on = (
            (name, value.replace(placeholder, endpoint.secret))
            for name, value in headers.items()
            if name.lower() not in _OWN_HEADERS
        )
        own = {"Accept-Encoding": "gzip, deflate", "Content-Length": str(len(body))}
        request = httpx2.Request(
            "POST",
            url,
            headers=[("Host", host), *passed_on, *own.items()],
            stream=httpx2.ByteStream(body),
            extensions=_ONLY_CONNECTING_TIMES_OUT,
        )
        if signature := await protocol.signature(endpoint, str(url), body):
            request.headers.update(signature)
        response = await transport.handle_async_request(request)
        try:
            yield response
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()

    def _transport(self, endpoint: Endpoint) -> httpx2.AsyncHTTPTransport:
        # A stand-in's address changes with each attempt, and they all go the same way.
        key = None if endpoint.scripted else endpoint.url
        if key not in self._routes:
            proxy = None if endpoint.scripted else network.proxy_for(endpoint.url)
            self._routes[key] = network.transport_for(endpoint.url, proxy), proxy
            self._stack.push_async_callback(self._routes[key][0].aclose)
        transport, proxy = self._routes[key]
        endpoint.carried.update(network.secrets_of(proxy))
        return transport


@asynccontextmanager
async def open_upstream(
    funds: Funds | None = None, new_queue: NewQueue | None = None
) -> AsyncIterator[Upstream]:
    stack = AsyncExitStack()
    try:
        yield Upstream(stack, funds or Purse(), new_queue or (lambda key: PacedQueue()))
    finally:
        with anyio.CancelScope(shield=True):
            await stack.aclose()
