"""Runs of the real CLI through real rate limiters, in front of a simulated provider on loopback.

Each limiter's program must be on the PATH. The least time follows from its settings.
"""

import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace

import click
import psutil

from benchmarks.stage import stage
from benchmarks.weather import PROVIDERS, all_right, needing
from bidbench.simulator.script import obedient
from tests.live import KEY, LOW, eventually

REQUESTS_AN_ATTEMPT, ANSWER_S = 4, 2


@dataclass(frozen=True)
class Proxy:
    limit: str
    # In these, PORT is its own port and PROVIDER the provider's host and port.
    command: str
    files: dict[str, str]
    cases: int
    workers: int
    # From the first of so many requests to the last.
    least_s: Callable[[int], float]
    config: str = "claude-haiku-5-5"


NGINX = """daemon off; master_process off; user root; pid pid; events {}
http {
  access_log off; client_body_temp_path body; proxy_temp_path body; fastcgi_temp_path body;
  uwsgi_temp_path body; scgi_temp_path body;
  limit_req_zone $server_port zone=all:1m rate=120r/m;
  server {
    listen 127.0.0.1:PORT; client_max_body_size 0; proxy_buffering off;
    limit_req zone=all burst=4 nodelay; limit_req_status 429;
    location / { proxy_pass http://PROVIDER; }
  }
}
"""
TRAEFIK = """[http.routers.all]
rule = "PathPrefix(`/`)"
middlewares = ["limit"]
service = "provider"
[http.middlewares.limit.rateLimit]
average = 120
period = "1m"
[[http.services.provider.loadBalancer.servers]]
url = "http://PROVIDER"
"""
HAPROXY = """listen all
  mode http
  bind 127.0.0.1:PORT
  stick-table type ip size 10 expire 1m store http_req_rate(10s)
  http-request track-sc0 src
  http-request deny deny_status 429 if { sc_http_req_rate(0) gt 20 }
  server provider PROVIDER
"""
LITELLM = f"""model_list:
  - model_name: {LOW.model}
    litellm_params: {{model: anthropic/{LOW.model}, api_base: "http://PROVIDER", api_key: made-up}}
  - model_name: gpt-oss:20b
    litellm_params: {{model: "hosted_vllm/gpt-oss:20b", api_base: "http://PROVIDER/v1"}}
general_settings: {{custom_auth: keys.limited, master_key: {KEY}-for-the-admin}}
"""
LITELLM_KEYS = """from litellm.proxy._types import UserAPIKeyAuth
async def limited(request, api_key):
    return UserAPIKeyAuth(api_key=api_key, rpm_limit=50)
"""
# Without these, LiteLLM fetches files when it starts.
OFFLINE = {
    f"LITELLM_LOCAL_{name}": "True"
    for name in (
        "MODEL_COST_MAP",
        "ANTHROPIC_BETA_HEADERS",
        "BLOG_POSTS",
        "POLICY_TEMPLATES",
        "AUTOROUTER_PRESETS",
    )
}
PROXIES = {
    "nginx": Proxy(
        "120 a minute, 5 at once, no wait given",
        "nginx -p . -e stderr -c conf",
        {"conf": NGINX},
        cases=75,
        workers=12,
        least_s=lambda requests: (requests - 5) / 2,
    ),
    "traefik": Proxy(
        "120 a minute, no burst",
        "traefik --entrypoints.web.address=127.0.0.1:PORT --providers.file.filename=conf.toml"
        " --global.checknewversion=false --global.sendanonymoususage=false",
        {"conf.toml": TRAEFIK},
        cases=75,
        workers=12,
        least_s=lambda requests: (requests - 1) / 2,
    ),
    "haproxy": Proxy(
        "20 in 10 s, refusals counted, no wait given",
        "haproxy -db -f conf",
        {"conf": HAPROXY},
        cases=75,
        workers=12,
        least_s=lambda requests: requests / 2,
    ),
    "litellm": Proxy(
        "50 a minute, no wait given on the Messages API",
        "litellm --config conf.yaml --host 127.0.0.1 --port PORT",
        {"conf.yaml": LITELLM, "keys.py": LITELLM_KEYS},
        cases=100,
        workers=4,
        least_s=lambda requests: (requests - 1) // 50 * 60,
    ),
}
PROXIES["litellm-chat"] = replace(
    PROXIES["litellm"], limit="50 a minute, asks for 60 s on Chat Completions", config="opencode"
)


@contextmanager
def running(name, folder, provider_url):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def filled(text):
        return text.replace("PORT", str(port)).replace("PROVIDER", provider_url.split("/")[2])

    def listens():
        assert process.poll() is None, (folder / "log").read_text()
        return port in (each.laddr.port for each in psutil.Process(process.pid).net_connections())

    folder.mkdir()
    for file, text in PROXIES[name].files.items():
        (folder / file).write_text(filled(text))
    program, *options = filled(PROXIES[name].command).split()
    command = [shutil.which(program), *options]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=OFFLINE, stdout=log, stderr=log)
    try:
        eventually(listens)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def through(name):
    proxy, admitted = PROXIES[name], []

    def timed(script):
        def answer(seen):
            admitted.append(time.monotonic())
            return replace(script(seen), delay_s=ANSWER_S)

        return answer

    with stage() as (bench, provider), running(name, bench.folder / name, provider.url) as url:
        provider.script = timed(needing(lambda effort: REQUESTS_AN_ATTEMPT))
        provider.check_script = timed(obedient)
        args = bench.run_args(provider, cases=proxy.cases, workers=proxy.workers)
        bench.env[PROVIDERS[proxy.config]] = KEY
        bench(*args, "--base-url", url, "--config", proxy.config)
        resends = sum(row["resends"] for row in all_right(bench))
    ratio = (admitted[-1] - admitted[0]) / proxy.least_s(len(admitted))
    return f"{len(admitted)} requests, {resends} sent again, {ratio:.2f} times the least time"


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(PROXIES)))
def main(names):
    for name in names or PROXIES:
        proxy = PROXIES[name]
        result = through(name) if shutil.which(proxy.command.split()[0]) else "not on the PATH"
        print(f"{name} ({proxy.limit}; simulated provider): {result}", flush=True)


if __name__ == "__main__":
    main()
