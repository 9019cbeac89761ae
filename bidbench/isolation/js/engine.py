"""Calling the fork server, from plain code or from an event loop."""

import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import anyio
import anyio.to_thread

from bidbench.errors import BidbenchError
from bidbench.isolation.forkserver.handover import hand_over
from bidbench.isolation.forkserver.start import start_server
from bidbench.paths import BUNDLED
from bidbench.text import well_formed

# Bounds the memory of all workers together. Waiting for a turn uses none of a call's CPU time.
MAX_WORKERS = 16
# Workers only compute, so this is reached only if one was frozen from outside.
SILENCE_S = 600
_TIMERS = (signal.SIGPROF, signal.SIGXCPU)
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE)


class EngineError(BidbenchError):
    """The engine failed for a reason that is not the script's."""


@dataclass(frozen=True)
class ScriptLimits:
    # Only for built-ins, such as a sort, whose inner work takes no steps.
    cpu_s: float = 20.0
    memory_bytes: int = 32 << 20
    output_bytes: int = 1_500_000
    steps: int = 100_000_000


LIMITS = ScriptLimits()


@dataclass(frozen=True)
class Evaluation:
    status: Literal["value", "error", "cpu_limit", "memory_limit"]
    # A string as it is, any other value as JSON, or what went wrong. None for `undefined`.
    text: str | None
    # The lines of `console.log`, each with its line end.
    logs: str = ""
    # It was stopped by CPU time and not by steps, so another machine might let it finish.
    by_clock: bool = False


class BlockingEngine:
    """Safe to share between threads. The server starts with the first call, and again if lost."""

    def __init__(self, limits: ScriptLimits = LIMITS) -> None:
        self.limits = limits
        self._lock = threading.Lock()
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._closed = False

    def evaluate(self, code: str, sources: Mapping[str, str]) -> Evaluation:
        return self._run("evaluate", {"code": code, "sources": dict(sources)})

    def call(self, code: str, name: str, args: Sequence[object]) -> Evaluation:
        """Call the function that `code` defines. The text is `[inputs kept, result]` as JSON."""
        return self._run("call", {"code": code, "name": name, "args": json.dumps(args)})

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _run(self, job: str, given: object) -> Evaluation:
        request = {"job": job, "input": json.dumps(given), **vars(self.limits)}
        try:
            ours, theirs = socket.socketpair()
            with ours, ours.makefile("rb") as replies:
                with theirs:
                    self._hand_over(theirs)
                ours.settimeout(SILENCE_S)
                ours.sendall(json.dumps(request).encode())
                ours.shutdown(socket.SHUT_WR)
                return _read(replies.read(), self.limits)
        except OSError as error:
            raise EngineError(f"The JavaScript engine could not be reached: {error}.") from None

    def _hand_over(self, call: socket.socket) -> None:
        with self._lock:
            if self._closed:
                raise EngineError("The JavaScript engine has been closed.")
            if self._server and hand_over(self._server[1], [call]):
                return
            self._stop()
            self._server = _start()
            if not hand_over(self._server[1], [call]):
                raise EngineError("The JavaScript engine did not start. Install bidbench again.")

    def _stop(self) -> None:
        if self._server:
            (process, control), self._server = self._server, None
            control.close()
            # Not yet waited for, so the group's number can't have gone to another process.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Engine:
    def __init__(self, blocking: BlockingEngine) -> None:
        self.limits = blocking.limits
        self._blocking = blocking
        self._workers = anyio.CapacityLimiter(MAX_WORKERS)

    async def evaluate(self, code: str, sources: Mapping[str, str]) -> Evaluation:
        return await anyio.to_thread.run_sync(
            self._blocking.evaluate, code, sources, abandon_on_cancel=True, limiter=self._workers
        )


@asynccontextmanager
async def open_engine(limits: ScriptLimits = LIMITS) -> AsyncIterator[Engine]:
    blocking = BlockingEngine(limits)
    try:
        yield Engine(blocking)
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(blocking.close)


def _start() -> tuple[subprocess.Popen[bytes], socket.socket]:
    try:
        process, link = start_server(
            "bidbench.isolation.js.server",
            BUNDLED / "sandbox",
            library="_quickjs",
            env={"TZ": "UTC"},
            stderr=subprocess.DEVNULL,
        )
    except ModuleNotFoundError:
        raise EngineError(
            "QuickJS is not installed. Install bidbench again, with quickjs-ng."
        ) from None
    link.settimeout(SILENCE_S)
    return process, link


def _read(received: bytes, limits: ScriptLimits) -> Evaluation:
    body, _, ending = received.rpartition(b"\n")
    if not ending.startswith(b"["):
        raise EngineError("The JavaScript engine's server ended during a call.")
    exit_code, cpu_s = json.loads(ending)
    if -exit_code in _TIMERS and cpu_s >= limits.cpu_s:
        return _stopped("clock", limits, "")
    if -exit_code in _CRASHES:
        return Evaluation("error", "The script crashed the JavaScript engine.")
    if exit_code:
        cause = f"signal {-exit_code}" if exit_code < 0 else body.decode().strip()
        raise EngineError(f"A worker of the JavaScript engine was ended by {cause}.")
    reply = json.loads(body)
    text, logs = reply.get("error", reply.get("value")), reply["logs"]
    too_long = len(well_formed(logs + (text or "")).encode()) > limits.output_bytes
    if "limit" in reply:
        return _stopped(reply["limit"], limits, "" if too_long else logs)
    if too_long:
        return Evaluation(
            "error", f"The output passed the limit of {limits.output_bytes:,} bytes. Return less."
        )
    return Evaluation("error" if "error" in reply else "value", text, logs)


def _stopped(
    by: Literal["steps", "clock", "memory"], limits: ScriptLimits, logs: str
) -> Evaluation:
    limit = {
        "steps": f"{limits.steps:,} steps (about 1 s of CPU time in a tight loop)",
        "clock": f"{limits.cpu_s:g} s of CPU time",
        "memory": f"{limits.memory_bytes >> 20} MiB of memory",
    }[by]
    text = f"The script was stopped at the limit of {limit}."
    return Evaluation("memory_limit" if by == "memory" else "cpu_limit", text, logs, by == "clock")
