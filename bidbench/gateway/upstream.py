"""The connection to a provider, and the only place where a real credential is used."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import anyio
import httpx2

# Headers of one hop. The client writes its own, and accepts only encodings that it can decode.
_OWN_HEADERS = {
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "transfer-encoding",
}
_CONNECT_TIMEOUT_S = 30
# A shorter key is a made-up one for a local server, and might be a word that the model uses.
_SHORTEST_REAL_SECRET = 20


@dataclass(frozen=True)
class Endpoint:
    url: str
    # The variable that held the secret, which tells its kind.
    variable: str
    secret: str = field(repr=False)
    # One of bidbench's own stand-ins, which no proxy should see.
    scripted: bool = False

    def redact(self, text: str, *, is_model_text: bool = False) -> str:
        if is_model_text and len(self.secret) < _SHORTEST_REAL_SECRET:
            return text
        return text.replace(self.secret, "[credential]")


class Upstream:
    """Never retries and never follows a redirect."""

    def __init__(self, stack: AsyncExitStack) -> None:
        self._stack = stack
        self._clients: dict[bool, httpx2.AsyncClient] = {}

    @asynccontextmanager
    async def post(
        self,
        endpoint: Endpoint,
        placeholder: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncIterator[httpx2.Response]:
        sent = [
            (name, value.replace(placeholder, endpoint.secret))
            for name, value in headers.items()
            if name.lower() not in _OWN_HEADERS
        ]
        sent.append(("Accept-Encoding", "gzip, deflate"))
        request = httpx2.Request("POST", endpoint.url + path, headers=sent, content=body)
        response = await self._client(endpoint).send(request, stream=True)
        try:
            yield response
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()

    def _client(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        if endpoint.scripted not in self._clients:
            client = self._clients[endpoint.scripted] = httpx2.AsyncClient(
                trust_env=not endpoint.scripted,
                timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            )
            self._stack.push_async_callback(client.aclose)
        return self._clients[endpoint.scripted]


@asynccontextmanager
async def open_upstream() -> AsyncIterator[Upstream]:
    stack = AsyncExitStack()
    try:
        yield Upstream(stack)
    finally:
        with anyio.CancelScope(shield=True):
            await stack.aclose()
