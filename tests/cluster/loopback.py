"""A real Ray cluster on loopback, whose nodes each have a home, a cache and a TMPDIR."""

import json
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.live import Bench

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Else the head reports that reporting is off.
    "RAY_USAGE_STATS_REPORT_URL": "",
    # Else Ray finds its own address by the route to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_health_check_period_ms": "500",
}


@dataclass(frozen=True)
class Node:
    machine: Bench
    raylet: psutil.Process

    def actors(self):
        return self._running("ray::NodeActor")

    def clis(self):
        return self._running("claude")

    def _running(self, program):
        found = []
        for process in _family(self.raylet):
            with suppress(psutil.Error, IndexError):
                if Path(process.cmdline()[0]).name.startswith(program):
                    found.append(process)
        return found

    def leftovers(self):
        found = self.machine.leftovers()
        return [*self.actors(), *(f for f in found if "/ray/" not in f and "ray::" not in f)]

    def kill(self):
        _kill(self.raylet)


@dataclass
class Cluster:
    folder: Path
    address: str
    # What a controller needs to join it.
    env: dict[str, str]
    head: Node
    other: Node
    is_spent: bool = False

    def leftovers(self):
        return self.head.leftovers() + self.other.leftovers()

    def files_holding(self, text):
        found = []
        for folder in (self.folder, self.head.machine.tmp, self.other.machine.tmp):
            for path in folder.rglob("*"):
                with suppress(FileNotFoundError):
                    if path.is_file() and text.encode() in path.read_bytes():
                        found.append(path)
        return found


def _family(root):
    try:
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _kill(root):
    for process in _family(root):
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def two_nodes():
    with ExitStack() as stack:
        # Ray's sockets need a short path.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        machines = {}
        for name in ("head", "other"):
            (folder / name).mkdir()
            machines[name] = stack.enter_context(Bench(folder / name))
        # Without this file the head asks three clouds' metadata services where it is, even with
        # usage reporting off.
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        own = {"HOME": str(folder), "RAY_TMPDIR": str(folder), "PATH": machines["head"].env["PATH"]}
        process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("start_nodes.py")],
            env=own | token | _SETTINGS,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        stack.enter_context(process)
        stack.callback(_kill, psutil.Process(process.pid))
        envs = {name: machine.env for name, machine in machines.items()}
        print(json.dumps(envs), file=process.stdin, flush=True)
        address, raylets = json.loads(process.stdout.readline())
        nodes = [Node(machines[name], psutil.Process(pid)) for name, pid in raylets.items()]
        yield Cluster(folder, address, token, *nodes)
