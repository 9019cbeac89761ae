"""The sandboxes of one controller process."""

import os
import resource
import shutil
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

import anyio
from anyio import to_thread

from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.box import Box
from bidbench.isolation.channel import Channel
from bidbench.isolation.forkserver.start import start_server
from bidbench.isolation.policy import Policy, Readable, resolve
from bidbench.paths import BUNDLED, cache_dir

_OPEN_FILES = 8192
_PROBE_BYTES = 4096
# On macOS, /bin/sh only starts another shell.
_SHELL = "/bin/bash" if sys.platform == "darwin" else "/bin/sh"
_PROBE = f"""
n=0
for file do "$0" -c {_PROBE_BYTES} "$file" > $n.bytes && echo $n; n=$((n + 1)); done 2> /dev/null
exit 0
"""


class Sandboxes:
    def __init__(self, backend: Backend, server: Channel, hidden: Iterable[Path] = ()) -> None:
        self.backend = backend
        # No workplace shows these, even where they lie among this machine's programs.
        self.hidden = (Path.home(), cache_dir(), Path(tempfile.gettempdir()), BUNDLED, *hidden)
        self._server = server
        self._resolved: dict[Policy, tuple[Readable, ...]] = {}
        self._resolving = anyio.Lock(fast_acquire=True)
        self._boxes: set[Channel] = set()
        self._supervisors: list[Channel] = []
        self._idle_supervisors: list[Channel] = []

    @asynccontextmanager
    async def new(self) -> AsyncIterator[Box]:
        """Leaving the block kills every process in the box and removes its home."""
        with ExitStack() as resources, ExitStack() as in_transit:
            try:
                supervisor = await self._take_supervisor()
                (end, *stdio), theirs, port = _open_sockets(resources, in_transit)
            except OSError as error:
                raise SandboxError(f"Could not open a socket: {error.strerror}.") from None
            channel = resources.enter_context(closing(Channel(end)))
            self._boxes.add(channel)
            resources.callback(self._release, supervisor, channel)
            try:
                with in_transit:
                    await supervisor.hand_over(theirs)
                report = await channel.receive()
                if report.is_failure:
                    raise SandboxError(f"Could not make a home for the agent: {report.text}")
                home, backend = Path(report.text), self.backend
                yield Box(
                    home, port, backend, self._resolve, channel, stdio, resources, self.hidden
                )
            finally:
                await channel.hang_up()

    async def readable(self, policy: Policy, paths: Iterable[Path]) -> set[Path]:
        """Which of these files a process under the policy can read, found by trying."""
        head = shutil.which("head", path=os.defpath) or "/usr/bin/head"
        probing = Policy((*policy.readable, Path(_SHELL), Path(head)))
        async with self.new() as box:
            control = box.home / "control"
            control.write_text("readable")
            files = [control, *paths]
            names = [str(file.absolute()) for file in files]
            child = await box.start([_SHELL, "-c", _PROBE, head, *names], {}, probing)
            found = {
                files[index]
                for index in map(int, (await child.stdout.read()).split())
                if not _is_namesake(files[index], box.home / f"{index}.bytes")
            }
            if await child.wait() != 0 or control not in found:
                said = (await child.stderr.read()).decode(errors="replace").strip()
                raise SandboxError(f"A sandboxed program could not read its own home. {said}")
        return found - {control}

    async def close(self) -> None:
        """Also ends the boxes that other tasks still hold."""
        async with AsyncExitStack() as in_reverse:
            for supervisor in self._supervisors:
                in_reverse.callback(supervisor.close)
            for channel in (self._server, *self._supervisors, *self._boxes):
                in_reverse.push_async_callback(channel.hang_up)

    async def _take_supervisor(self) -> Channel:
        if self._idle_supervisors:
            return self._idle_supervisors.pop()
        near, far = socket.socketpair()
        self._supervisors.append(supervisor := Channel(near))
        with far:
            await self._server.hand_over([far])
        return supervisor

    def _release(self, supervisor: Channel, box: Channel) -> None:
        self._boxes.remove(box)
        if box.has_cleaned_up:
            self._idle_supervisors.append(supervisor)

    async def _resolve(self, policy: Policy) -> tuple[Readable, ...]:
        if not policy.readable:
            return ()
        async with self._resolving:
            if policy not in self._resolved:
                try:
                    self._resolved[policy] = await to_thread.run_sync(resolve, policy)
                except OSError as error:
                    raise SandboxError(f"{error.filename}: {error.strerror}.") from None
            return self._resolved[policy]


def _open_sockets(
    kept: ExitStack, in_transit: ExitStack
) -> tuple[list[socket.socket], list[socket.socket], int]:
    """Our ends and a supervisor's ends of a box's channel and streams, and a port that is free."""
    ours, theirs = [], []
    for _ in ("channel", "stdin", "stdout", "stderr"):
        near, far = socket.socketpair()
        ours.append(kept.enter_context(near))
        theirs.append(in_transit.enter_context(far))
    reserved = in_transit.enter_context(socket.socket())
    reserved.bind(("127.0.0.1", 0))
    return ours, [*theirs, reserved], reserved.getsockname()[1]


def _is_namesake(file: Path, copy: Path) -> bool:
    """In a PID namespace, /proc/1 and /proc/2 exist, but are the sandbox's own processes."""
    is_fixed_text = file.match("/proc/*/environ") or file.match("/proc/*/cmdline")
    if not (is_fixed_text and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as original:
        return original.read(_PROBE_BYTES) != copy.read_bytes()


@asynccontextmanager
async def open_sandboxes(backend: Backend, hidden: Iterable[Path] = ()) -> AsyncIterator[Sandboxes]:
    """Start the fork server, with no credential and out of reach of the terminal's signals."""
    _allow_many_open_files()
    homes = Path(tempfile.gettempdir()).resolve()
    process, link = start_server("bidbench.isolation.supervisor.server", homes, library="psutil")
    with process, closing(Channel(link)) as server:
        sandboxes = Sandboxes(backend, server, hidden)
        try:
            yield sandboxes
        finally:
            await sandboxes.close()


def _allow_many_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
