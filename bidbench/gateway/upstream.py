"""The connection to a provider, and the only place where a real credential is used."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import lru_cache

import anyio
import httpx2

from bidbench.gateway import aws, network

# Headers of one hop. The client writes its own, and accepts only encodings that it can decode.
_OWN_HEADERS = {
    "accept-encoding",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "transfer-encoding",
}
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
    # With this there is no secret: the machine that sends a request signs it for AWS.
    signing_region: str | None = None
    # Further secrets that requests have carried: a proxy's, and AWS's as they are renewed.
    carried: set[str] = field(default_factory=set, repr=False, compare=False)

    def redact(self, text: str, *, is_model_text: bool = False) -> str:
        # Longest first, as one secret can hold another.
        for secret in sorted({self.secret, *self.carried}, key=len, reverse=True):
            if len(secret) >= (_SHORTEST_REAL_SECRET if is_model_text else 1):
                text = _spellings(secret).sub("[credential]", text)
        return text


@lru_cache(maxsize=256)
def _spellings(secret: str) -> re.Pattern[str]:
    """As it is, or with its punctuation escaped for JSON, a URL or a page."""

    def spelt(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        code = ord(char)
        return (
            rf"(?i:\\{{0,3}}(?:{re.escape(char)}|\\u{code:04x})|%{code:02x}|&#x{code:x};|&#{code};)"
        )

    pattern = "".join(map(spelt, secret))
    # A key such as "x" must not cut up the words by which an error is classified.
    whole_word = rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
    return re.compile(pattern if len(secret) >= _SHORTEST_REAL_SECRET else whole_word)


class Upstream:
    """Never retries and never follows a redirect."""

    def __init__(self, stack: AsyncExitStack) -> None:
        self._stack = stack
        self._routes: dict[str | None, tuple[httpx2.AsyncClient, httpx2.Proxy | None]] = {}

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
        client = self._client(endpoint)
        request = httpx2.Request("POST", endpoint.url + path, headers=sent, content=body)
        if endpoint.signing_region:
            signature = await aws.sign(endpoint.signing_region, str(request.url), body)
            endpoint.carried.update(signature.secrets)
            request.headers.update(signature.headers)
        response = await client.send(request, stream=True)
        try:
            yield response
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()

    def _client(self, endpoint: Endpoint) -> httpx2.AsyncClient:
        # A stand-in's address changes with each attempt, and they all go the same way.
        key = None if endpoint.scripted else endpoint.url
        if key not in self._routes:
            proxy = None if endpoint.scripted else network.proxy_for(endpoint.url)
            self._routes[key] = network.client_for(endpoint.url, proxy), proxy
            self._stack.push_async_callback(self._routes[key][0].aclose)
        client, proxy = self._routes[key]
        endpoint.carried.update(network.secrets_of(proxy))
        return client


@asynccontextmanager
async def open_upstream() -> AsyncIterator[Upstream]:
    stack = AsyncExitStack()
    try:
        yield Upstream(stack)
    finally:
        with anyio.CancelScope(shield=True):
            await stack.aclose()
