"""The way to a provider, by the user's proxy and certificate settings."""

import os
import socket
import ssl
import sys
from base64 import b64encode
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.request import getproxies, proxy_bypass

import httpx2

from bidbench.errors import InputError

if sys.platform == "darwin":
    _IDLE = socket.TCP_KEEPALIVE
else:
    _IDLE = socket.TCP_KEEPIDLE
# A connection that died without a word then fails in a minute, and does not run into the deadline.
_KEEP_ALIVE = [
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    (socket.IPPROTO_TCP, _IDLE, 30),
    (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 10),
    (socket.IPPROTO_TCP, socket.TCP_KEEPCNT, 3),
]


def check(url: str) -> None:
    """Raises InputError if the settings that this address needs can't be used."""
    transport_for(url, proxy_for(url))


def proxy_for(url: str) -> httpx2.Proxy | None:
    """Only the proxy that this address needs is read, so another can't be in the way."""
    try:
        target, proxies = httpx2.URL(url), getproxies()
    except httpx2.InvalidURL as error:
        raise InputError(f"base_url: {url}: {error}") from None
    scheme = target.scheme if target.scheme in proxies else "all"
    if scheme not in proxies or _is_exempt(target, proxies.get("no", "")):
        return None
    variable, given = f"{scheme.upper()}_PROXY", proxies[scheme].strip()
    try:
        proxy = httpx2.Proxy(given if "://" in given else f"http://{given}")
    except (ValueError, httpx2.InvalidURL):
        proxy = None
    # A password with a raw / ? or # can leave a valid URL that means something else.
    if proxy is None or not _is_host_and_port(proxy.url):
        raise InputError(
            f"{variable}: not a proxy's URL. Write http://HOST:PORT, or "
            "http://USER:PASSWORD@HOST:PORT with the password's punctuation percent-encoded."
        )
    if proxy.url.scheme.startswith("socks") and find_spec("socksio") is None:
        raise InputError(f"{variable}: a SOCKS proxy needs `pip install socksio`.")
    return proxy


def _is_host_and_port(url: httpx2.URL) -> bool:
    named = bool(url.host) and "%" not in url.host and 0 < (url.port or 1) < 1 << 16
    return named and url.raw_path == b"/" and not url.fragment


def _is_exempt(target: httpx2.URL, no_proxy: str) -> bool:
    """The standard library knows names and ports, but not `*.name` or a range of addresses."""
    for entry in map(str.strip, no_proxy.lower().split(",")):
        if entry.startswith("*") and f".{target.host}".endswith(entry[1:]):
            return True
        with suppress(ValueError):
            if ip_address(target.host) in ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass(target.netloc.decode()))


def secrets_of(proxy: httpx2.Proxy | None) -> tuple[str, ...]:
    """A proxy's own error page can quote what it was sent."""
    if proxy is None or proxy.auth is None:
        return ()
    user, password = proxy.auth
    return password or user, b64encode(f"{user}:{password}".encode()).decode()


def _certificates() -> ssl.SSLContext:
    """SSL_CERT_FILE and SSL_CERT_DIR replace the system's authorities. Node's variable adds."""
    named = [
        (variable, path)
        for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS")
        for path in os.environ.get(variable, "").split(os.pathsep)
        if path
    ]
    replaced = any(variable.startswith("SSL_") for variable, _ in named)
    context = _trusting_none() if replaced else httpx2.create_ssl_context(trust_env=False)
    for variable, path in named:
        _trust(context, variable, Path(path).expanduser())
    return context


def _trust(context: ssl.SSLContext, variable: str, path: Path) -> None:
    is_folder = variable == "SSL_CERT_DIR"
    try:
        if is_folder:
            # OpenSSL would not look at the folder until a handshake.
            os.scandir(path).close()
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(
            f"{variable}: {path}: {why}. "
            f"Name a {'folder' if is_folder else 'file'} of certificates, or unset the variable."
        ) from None


def _trusting_none() -> ssl.SSLContext:
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def transport_for(url: str, proxy: httpx2.Proxy | None) -> httpx2.AsyncHTTPTransport:
    """It connects to nothing yet. A client would add cookies and redirects, which go unused."""
    secure_proxy = proxy is not None and proxy.url.scheme == "https"
    secure = secure_proxy or httpx2.URL(url).scheme == "https"
    if proxy and secure_proxy:
        proxy = httpx2.Proxy(proxy.url, auth=proxy.auth, ssl_context=_certificates())
    return httpx2.AsyncHTTPTransport(
        verify=_certificates() if secure else _trusting_none(),
        proxy=proxy,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        socket_options=_KEEP_ALIVE,
    )
