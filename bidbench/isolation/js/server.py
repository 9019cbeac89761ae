"""The fork server of JavaScript. Each call arrives as a socket of its own.

A forked worker reads the request from it and writes one line of JSON. The server then adds a line
that says how the worker ended. When the parent is gone, so is this process group.
"""

import contextlib
import json
import math
import os
import resource
import signal
import socket
import sys
import time
from pathlib import Path
from typing import Any, NoReturn

import _quickjs

from bidbench.isolation.forkserver.server import ForkServer
from bidbench.isolation.js.steps import StepBudget

STACK_BYTES = 4 << 20
ADDRESS_SPACE_BYTES = 512 << 20
# The kernel's timer counts in ticks and fires early under load, so it is set past the limit.
TIMER_FACTOR = 1.25
TIMER_SLACK_S = 0.05
# Running a promise job takes about as long as this many steps.
STEPS_PER_JOB = 100


class ScriptRun:
    """One job in a fresh context. Its steps stop most scripts, and the kernel the rest."""

    def __init__(self, scripts: dict[str, str], request: dict[str, Any]) -> None:
        self.cpu_s: float = request["cpu_s"]
        self.memory_bytes: int = request["memory_bytes"]
        self.context = context = _quickjs.Context()
        stack, _ = resource.getrlimit(resource.RLIMIT_STACK)
        context.set_max_stack_size(min(STACK_BYTES, stack // 2) if stack > 0 else STACK_BYTES)
        self.phase = context.eval(scripts["host"])(
            context.eval(scripts[request["job"]]),
            context.parse_json(request.pop("input")),
            request["output_bytes"],
        )
        self.full_at_bytes: int = (
            _peak_bytes() + self.memory_bytes - context.memory()["malloc_size"]
        )
        self.deadline_s: float = time.process_time() + self.cpu_s
        self.steps = StepBudget(context, request["steps"])

    def run(self) -> dict[str, Any]:
        _lower(resource.RLIMIT_CPU, math.ceil(self.deadline_s + self.cpu_s) + 1)
        signal.setitimer(signal.ITIMER_PROF, self.cpu_s * TIMER_FACTOR + TIMER_SLACK_S)
        try:
            reply = self._attempt()
        except _quickjs.JSException as error:
            # What a script can catch, the host has caught. This is a limit.
            first_line = str(error).partition("\n")[0]
            out_of_memory = "out of memory" in first_line or first_line == "null"
            reply = {"limit": "memory"} if out_of_memory else {"error": first_line}
        if self.steps.left < 0:
            reply = {"limit": "steps"}
        self.context.set_memory_limit(-1)
        self.steps.lift()
        return reply | {"logs": json.loads(self.phase("logs"))}

    def _attempt(self) -> dict[str, Any]:
        self.context.set_memory_limit(self.memory_bytes)
        self.phase("start")
        was_full = self._filled(1)
        while self.steps.spend(STEPS_PER_JOB) and self.context.execute_pending_job():
            # Running out of memory only rejects a promise, which nothing may be waiting for.
            if not was_full and self._filled(1):
                return {"limit": "memory"}
        if self.steps.left < 0:
            return {"limit": "steps"}
        # Writing the result out is not the script's use of memory.
        self.context.set_memory_limit(2 * self.memory_bytes)
        reply: dict[str, Any] = json.loads(self.phase("finish"))
        # With no memory left for an error object, QuickJS throws null.
        starved = reply.get("error") == "Uncaught null" and self._filled(0.5)
        return {"limit": "memory"} if starved else reply

    def _filled(self, share: float) -> bool:
        return _peak_bytes() >= self.full_at_bytes - (1 - share) * self.memory_bytes


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10


def _lower(limit: int, value: int) -> None:
    _, hard = resource.getrlimit(limit)
    if hard == resource.RLIM_INFINITY or value < hard:
        resource.setrlimit(limit, (value, hard))


def _receive_all(call: socket.socket) -> bytes:
    # A file object would touch more pages, and a fork must copy each one that it touches.
    return b"".join(iter(lambda: call.recv(1 << 16), b""))


def _work(call: socket.socket, scripts: dict[str, str]) -> NoReturn:
    try:
        _lower(resource.RLIMIT_CORE, 0)
        if sys.platform == "linux":
            _lower(resource.RLIMIT_AS, ADDRESS_SPACE_BYTES)
        worker = ScriptRun(scripts, json.loads(_receive_all(call)))
        reply = json.dumps(worker.run())
        signal.setitimer(signal.ITIMER_PROF, 0)
        call.sendall(reply.encode())
        os._exit(0)
    except Exception as error:
        call.sendall(f"{type(error).__name__}: {error}".encode())
    finally:
        os._exit(1)


def serve(scripts_folder: str) -> None:
    try:
        scripts = {path.stem: path.read_text("utf-8") for path in Path(scripts_folder).glob("*.js")}
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        for ended, call in ForkServer(lambda call: _work(call, scripts)).serve():
            with contextlib.suppress(OSError):
                call.sendall(b"\n" + json.dumps([ended.code, ended.cpu_s]).encode())
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)
