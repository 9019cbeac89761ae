"""Addresses, credentials, proxies and certificates, as a user's environment gives them."""

import pickle
import socket
import ssl
import subprocess
from base64 import b64encode
from hashlib import sha256
from importlib.util import find_spec

import anyio
import httpx2
import pytest

from bidbench.errors import InputError
from bidbench.gateway.endpoint import Endpoint
from bidbench.gateway.network import transport_for
from tests.gateway.loopback import bare_environment, endpoint_at, listening, on_disk, send
from tests.live import KEY

# Only ever compared: nothing connects to these.
DEFAULT = "https://api.anthropic.com"
GATEWAY, OTHER = "https://gateway.invalid/llm", "https://other.invalid"
PASSWORD, BASIC = "p@ss/word", b64encode(b"ann:p@ss/word").decode()


@pytest.fixture
def env(monkeypatch, tmp_path):
    give = bare_environment(monkeypatch, tmp_path)
    give(ANTHROPIC_API_KEY=KEY)
    return give


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A folder of certificates with one in it, and the TLS of a server that it vouches for."""
    folder, key = tmp_path_factory.mktemp("certs"), tmp_path_factory.mktemp("key") / "key.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    for args in ([*options.split(), "-keyout", key, "-out", folder / "ca.pem"], ["rehash", folder]):
        subprocess.run(["openssl", *args], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "ca.pem", key)
    return folder, tls


@pytest.mark.parametrize(
    ("usual", "configured", "url", "variable"),
    [
        ("", None, DEFAULT, "ANTHROPIC_API_KEY"),
        (f"{GATEWAY}/", None, GATEWAY, "ANTHROPIC_AUTH_TOKEN"),
        ("", OTHER, OTHER, "ANTHROPIC_AUTH_TOKEN"),
        (GATEWAY, OTHER, OTHER, "ANTHROPIC_API_KEY"),
        (DEFAULT, DEFAULT, DEFAULT, "ANTHROPIC_AUTH_TOKEN"),
    ],
)
def test_a_credential_goes_where_its_user_sends_it(env, usual, configured, url, variable):
    env(ANTHROPIC_BASE_URL=usual, ANTHROPIC_AUTH_TOKEN="token")
    endpoint = endpoint_at(configured)
    assert (endpoint.url, endpoint.variable) == (url, variable)


def test_a_gateways_key_is_not_sent_to_the_default_address_of_a_resumed_run(env):
    env(ANTHROPIC_BASE_URL=GATEWAY)
    with pytest.raises(InputError, match=r"ANTHROPIC_BASE_URL: .* Unset"):
        endpoint_at(DEFAULT)


def test_a_gateways_token_needs_an_address(env):
    env(ANTHROPIC_API_KEY="", ANTHROPIC_AUTH_TOKEN="token")
    with pytest.raises(InputError, match="ANTHROPIC_AUTH_TOKEN: it is for a gateway"):
        endpoint_at()


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"])
def test_a_private_authority_is_trusted_only_when_it_is_named(env, authority, variable):
    folder, tls = authority
    with listening(tls=tls) as server:
        with pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            send(endpoint_at(server.url))
        env(**{variable: folder if variable == "SSL_CERT_DIR" else folder / "ca.pem"})
        assert send(endpoint_at(server.url)).text == "hello"
    assert [request.headers["authorization"] for request in server.seen] == [f"Bearer {KEY}"]


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("secure", [False, True])
def test_tls_is_tunnelled_through_the_users_proxy(env, authority, variable, secure):
    folder, tls = authority
    with listening(tls=tls) as server, listening(tls=tls if secure else None) as proxy:
        given = proxy.url.replace("://", "://ann:p%40ss%2Fword@")
        env(NODE_EXTRA_CA_CERTS=folder / "ca.pem", HTTP_PROXY="not needed://", **{variable: given})
        assert send(endpoint_at(server.url)).text == "hello"
    (tunnel,) = proxy.seen
    assert (tunnel.command, tunnel.path) == ("CONNECT", server.address)
    assert tunnel.headers["proxy-authorization"] == f"Basic {BASIC}"
    assert "proxy-authorization" not in server.seen[0].headers


@pytest.mark.parametrize(
    ("no_proxy", "direct"),
    [
        *((exempt, True) for exempt in ("*", "a.invalid, 127.0.0.1", "127.0.0.0/8", "{address}")),
        *((other, False) for other in ("", "*.invalid,10.0.0.0/8,::1", "127.0.0.1:1")),
    ],
)
def test_no_proxy_lists_what_is_reached_directly(env, no_proxy, direct):
    with listening() as server, listening() as proxy:
        env(HTTP_PROXY=proxy.address, NO_PROXY=no_proxy.format(address=server.address))
        send(endpoint_at(server.url))
    assert (len(server.seen), len(proxy.seen)) == (direct, not direct)


def test_a_stand_in_is_never_reached_through_a_proxy(env):
    with listening() as server, listening() as proxy:
        env(ALL_PROXY=proxy.url, SSL_CERT_FILE="missing.pem")
        send(Endpoint(server.url, "ANTHROPIC_API_KEY", KEY, scripted=True))
    assert (len(server.seen), proxy.seen) == (1, [])


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("SSL_CERT_FILE", "missing.pem", "No such file"),
        ("SSL_CERT_DIR", "missing", "No such file"),
        ("NODE_EXTRA_CA_CERTS", __file__, "no PEM certificate"),
        ("NODE_EXTRA_CA_CERTS", "~", "Is a directory"),
        ("HTTPS_PROXY", "ftp://ann:hunter2@proxy.invalid", "not a proxy's URL"),
        ("HTTPS_PROXY", "http://ann:hunter2@proxy.invalid:port", "not a proxy's URL"),
        ("HTTPS_PROXY", "http://ann:12/hunter2@proxy.invalid", "percent-encoded"),
        ("ALL_PROXY", "http://proxy.invalid:99999", "not a proxy's URL"),
        pytest.param(
            *("ALL_PROXY", "socks5://proxy.invalid", "pip install socksio"),
            marks=pytest.mark.skipif(bool(find_spec("socksio")), reason="socksio is installed"),
        ),
        ("ANTHROPIC_BASE_URL", "gateway.invalid", "starts with http"),
        ("ANTHROPIC_BASE_URL", "https://ann:hunter2@gateway.invalid", "Leave it out"),
    ],
)
def test_a_bad_setting_is_named_without_its_password(env, variable, value, advice):
    env(**{"ANTHROPIC_BASE_URL": GATEWAY, variable: value})
    with pytest.raises(InputError, match=f"^{variable}: .*{advice}") as raised:
        endpoint_at()
    assert "hunter2" not in str(raised.value)


def test_the_system_is_asked_to_notice_a_dead_connection():
    async def keeps_alive(url):
        async with transport_for(url, None) as transport:
            request = httpx2.Request("POST", url, content=b"{}")
            response = await transport.handle_async_request(request)
            used = response.extensions["network_stream"].get_extra_info("socket")
            return used.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)

    with listening() as server:
        assert anyio.run(keeps_alive, server.url)


def test_a_short_key_is_hidden_without_cutting_up_words():
    endpoint = pickle.loads(pickle.dumps(Endpoint(OTHER, "ANTHROPIC_API_KEY", "x")))
    assert endpoint.redact("exceed_context: bad key x") == "exceed_context: bad key [credential]"
    assert endpoint.redact("x + 1", is_model_text=True) == "x + 1"


def test_a_gateway_that_names_the_key_by_its_hash_gives_no_way_to_check_a_guess():
    said = f"Rate limit exceeded for api_key: {sha256(b'sk-1234').hexdigest()}."
    hidden = Endpoint(OTHER, "ANTHROPIC_API_KEY", "sk-1234").redact(said)
    assert hidden == "Rate limit exceeded for api_key: [credential]."


def test_a_proxy_that_quotes_its_password_leaves_none_on_disk(bench):
    def refuse(request):
        return 407, {}, f"No: {request.headers['proxy-authorization']} ({PASSWORD})".encode()

    with listening() as server, listening(refuse) as proxy:
        args = bench.run_args(server)
        bench.env["HTTP_PROXY"] = f"http://ann:p%40ss%2Fword@{proxy.address}"
        said = bench(*args, code=2).stderr
    assert f"through the proxy {proxy.url}" in said
    assert "no attempt was spent" in said
    written = said.encode() + on_disk(bench.run_folder)
    assert b"No: Basic [credential] ([credential])" in written
    assert not [secret for secret in (PASSWORD, BASIC, "p%40ss") if secret.encode() in written]
