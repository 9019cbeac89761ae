"""Plain servers on loopback, which share no code with bidbench: HTTP, TLS and a proxy."""

import os
import select
import socket
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import anyio

from bidbench.agents import find_agent
from bidbench.gateway.addresses import live_endpoint
from bidbench.gateway.providers.anthropic import Anthropic
from bidbench.gateway.providers.bedrock import Bedrock
from bidbench.gateway.upstream import open_upstream
from tests.live import LOW


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.server.seen.append(self)
        status, headers, body = self.server.answer(self)
        self.send_response(status)
        for name, value in {**headers, "content-length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        self.server.seen.append(self)
        host, _, port = self.path.partition(":")
        assert host == "127.0.0.1"
        with socket.create_connection((host, int(port))) as far, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    def log_message(self, *args):
        pass


@contextmanager
def listening(answer=lambda request: (200, {}, b"hello"), tls=None):
    """A server with its `url` and the requests it has `seen`. It tunnels a CONNECT."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.seen = answer, []
        server.address = f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.address}"
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def bare_environment(monkeypatch, home):
    """Returns a setter. Nothing of the tester's is left, and no metadata service is asked."""
    for name in list(os.environ):
        if name not in ("PATH", "PYTEST_CURRENT_TEST", "BIDBENCH_CACHE"):
            monkeypatch.delenv(name)

    def give(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))

    give(HOME=home, AWS_EC2_METADATA_DISABLED="true")
    return give


def endpoint_at(base_url=None, **fields):
    setting = LOW.model_copy(update={"base_url": base_url, **fields})
    agent = find_agent(setting.agent)
    return live_endpoint(setting, agent.protocol(setting), list(agent.credentials))


async def post(endpoint, path="/v1/messages"):
    protocol = Bedrock(region="us-east-1") if path.startswith("/model/") else Anthropic()
    headers = {"authorization": "Bearer PLACEHOLDER", "content-type": "application/json"}
    async with (
        open_upstream() as upstream,
        upstream.post(protocol, endpoint, "PLACEHOLDER", path, headers, b"{}") as response,
    ):
        await response.aread()
        return response


def send(endpoint, path="/v1/messages"):
    return anyio.run(post, endpoint, path)


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
