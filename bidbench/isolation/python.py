"""Running Python that a user wrote, with no network and none of this machine's files."""

import shutil
import sys
import sysconfig
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from bidbench.errors import InputError
from bidbench.isolation.backend import SandboxError
from bidbench.isolation.choose import choose_backend
from bidbench.isolation.policy import Policy
from bidbench.isolation.sandboxes import Sandboxes, open_sandboxes

_MAX_OUTPUT_BYTES = 1 << 16
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"}


class ConfinedPython:
    """Each call has a new sandbox. Nothing is started before the first."""

    def __init__(self) -> None:
        self._stack = ExitStack()

    def run(self, script: str, folder: Path, given: bytes, limit_s: float) -> bytes | None:
        """The first line that `script` prints, in a copy of `folder`. None if time ran out.

        Raises SandboxError, and runs nothing, if no sandbox works here.
        """
        if isinstance(self._opened, str):
            raise SandboxError(self._opened)
        portal, sandboxes = self._opened
        return portal.call(_run, sandboxes, script, folder, given, limit_s)

    def close(self) -> None:
        self._stack.close()

    @cached_property
    def _opened(self) -> tuple[BlockingPortal, Sandboxes] | str:
        try:
            backend = choose_backend()
        except InputError as error:
            return str(error)
        portal = self._stack.enter_context(start_blocking_portal())
        sandboxes = portal.wrap_async_context_manager(open_sandboxes(backend))
        return portal, self._stack.enter_context(sandboxes)


async def _run(
    sandboxes: Sandboxes, script: str, folder: Path, given: bytes, limit_s: float
) -> bytes | None:
    program, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    policy = Policy((program, library / "lib-dynload"), unsearched=(library,))
    async with sandboxes.new() as box:
        shutil.copytree(folder, box.home / "case", copy_function=shutil.copyfile)
        child = await box.start([str(program), "-S", "-B", "-c", script], _ENVIRONMENT, policy)
        with anyio.move_on_after(limit_s):
            with suppress(ConnectionError):
                child.stdin.write(given + b"\n")
                await child.stdin.drain()
            printed = b""
            while b"\n" not in printed and len(printed) < _MAX_OUTPUT_BYTES:
                if not (more := await child.stdout.read(_MAX_OUTPUT_BYTES)):
                    break
                printed += more
            return printed.partition(b"\n")[0]
    return None
