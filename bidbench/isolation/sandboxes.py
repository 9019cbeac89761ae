"""The sandboxes of one controller process."""

import os
import resource
import shutil
import socket
import subprocess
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
from bidbench.isolation.policy import Policy, Readable, resolve

_OPEN_FILES = 8192
_PROBE_BYTES = 4096
# On macOS, /bin/sh only starts another shell.
_SHELL = "/bin/bash" if sys.platform == "darwin" else "/bin/sh"
_PROBE = f"""
n=0
for file do "$0" -c {_PROBE_BYTES} "$file" > $n.bytes && echo $n; n=$((n + 1)); done 2> /dev/null
exit 0
"""
# The parent packages are registered empty, which keeps asyncio and the rest out of every fork.
_BOOT = """
import sys
for name, folder in ("bidbench", sys.argv[1] + "/.."), ("bidbench.isolation", sys.argv[1]):
    sys.modules[name] = type(sys)(name)
    sys.modules[name].__path__ = [folder]
from bidbench.isolation.forkserver.server import serve
serve(sys.argv[2])
"""


class Sandboxes:
    def __init__(self, backend: Backend, server: Channel) -> None:
        self.backend = backend
        self._server = server
        self._resolved: dict[Policy, tuple[Readable, ...]] = {}
        self._resolving = anyio.Lock()
        self._boxes: set[Channel] = set()
        self._wardens: list[Channel] = []
        self._idle_wardens: list[Channel] = []

    @asynccontextmanager
    async def new(self) -> AsyncIterator[Box]:
        """Leaving the block kills every process in the box and removes its home."""
        with ExitStack() as resources:
            try:
                warden = self._idle_wardens.pop() if self._idle_wardens else await self._fork()
                channel, stdio, port = await _connect(warden, resources)
            except OSError as error:
                raise SandboxError(f"Could not open a socket: {error.strerror}.") from None
            self._boxes.add(channel)
            resources.callback(self._release, warden, channel)
            try:
                report = await channel.receive()
                if report.is_failure:
                    raise SandboxError(f"Could not make a home for the agent: {report.text}")
                home = Path(report.text)
                yield Box(home, port, self.backend, self._resolve, channel, stdio, resources)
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
            for warden in self._wardens:
                in_reverse.callback(warden.close)
            for channel in (self._server, *self._wardens, *self._boxes):
                in_reverse.push_async_callback(channel.hang_up)

    async def _fork(self) -> Channel:
        near, far = socket.socketpair()
        self._wardens.append(warden := Channel(near))
        with far:
            await self._server.send_sockets([far])
        return warden

    def _release(self, warden: Channel, box: Channel) -> None:
        self._boxes.remove(box)
        if box.has_cleaned_up:
            self._idle_wardens.append(warden)

    async def _resolve(self, policy: Policy) -> tuple[Readable, ...]:
        async with self._resolving:
            if policy not in self._resolved:
                try:
                    self._resolved[policy] = await to_thread.run_sync(resolve, policy)
                except OSError as error:
                    raise SandboxError(f"{error.filename}: {error.strerror}.") from None
            return self._resolved[policy]


async def _connect(
    warden: Channel, resources: ExitStack
) -> tuple[Channel, list[socket.socket], int]:
    """Give a warden its ends of a new box's channel and streams, and a port that is free."""
    with ExitStack() as handed_over:
        ours, theirs = [], []
        for _ in ("channel", "stdin", "stdout", "stderr"):
            near, far = socket.socketpair()
            ours.append(resources.enter_context(near))
            theirs.append(handed_over.enter_context(far))
        reserved = handed_over.enter_context(socket.socket())
        reserved.bind(("127.0.0.1", 0))
        channel = resources.enter_context(closing(Channel(ours[0])))
        await warden.send_sockets([*theirs, reserved])
        return channel, ours[1:], reserved.getsockname()[1]


def _is_namesake(file: Path, copy: Path) -> bool:
    """In a PID namespace, /proc/1 and /proc/2 exist, but are the sandbox's own processes."""
    is_fixed_text = file.match("/proc/*/environ") or file.match("/proc/*/cmdline")
    if not (is_fixed_text and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as original:
        return original.read(_PROBE_BYTES) != copy.read_bytes()


@asynccontextmanager
async def open_sandboxes(backend: Backend) -> AsyncIterator[Sandboxes]:
    """Start the fork server, with no credential and out of reach of the terminal's signals."""
    _allow_many_open_files()
    folders = [str(Path(__file__).parent), os.path.realpath(tempfile.gettempdir())]
    # Some builds of Python can't start without this one variable.
    loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
    near, far = socket.socketpair()
    with closing(Channel(near)) as server:
        with far:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT, *folders],
                stdin=far.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=loader,
                start_new_session=True,
            )
        sandboxes = Sandboxes(backend, server)
        with process:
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
