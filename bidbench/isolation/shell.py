"""Running one script in a workplace, from code that is not asynchronous."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from bidbench.errors import InputError
from bidbench.isolation import bubblewrap
from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.box import Box
from bidbench.isolation.policy import Policy
from bidbench.isolation.sandboxes import open_sandboxes
from bidbench.isolation.usage import limit_passed
from bidbench.isolation.workplace import Workplace, written
from bidbench.reasons import Reason, because
from bidbench.suite.workspace import Limits

MAX_OUTPUT_BYTES = 64 << 10
# The output goes through a pipe, since /dev/stdout can't be opened on a socket. Killing whatever
# the script left running closes the pipe.
_WRAPPER = """exec 3> >(trap '' TERM; exec cat); reader=$!
bash -c "$1" bash < /dev/null >&3 2>&3 3>&-; code=$?
exec 3>&-
for folder in /proc/[0-9]*; do
    case ${folder#/proc/} in 1 | $$ | $reader) ;; *) kill -KILL ${folder#/proc/} ;; esac
done 2> /dev/null
wait $reader; exit $code"""
_ADVICE = (
    "They need Linux 5.11 or later and bubblewrap 0.11 or later, with user namespaces allowed: "
    "install it from your distribution, or else from conda-forge. TMPDIR must be on an ordinary "
    "file system, which a container's own is not. On macOS, use a Linux virtual machine."
)


@dataclass(frozen=True)
class ScriptResult:
    # None if it was stopped.
    exit_code: int | None
    # The end of both streams together.
    output: str
    # The limit that it passed.
    stopped: Reason | None = None


@dataclass(frozen=True)
class Shell:
    place: Workplace
    _box: Box
    _portal: BlockingPortal

    @property
    def box(self) -> Path:
        return self._box.home

    def written(self, inside: str) -> Path:
        return written(self._box.home, inside)

    def run(
        self, script: str, limit_s: float, read_only: Mapping[str, Path] | None = None
    ) -> ScriptResult:
        """Once only. On return none of its processes is left."""
        place = replace(self.place, read_only={**self.place.read_only, **(read_only or {})})
        return self._portal.call(self._run, script, limit_s, place)

    async def _run(self, script: str, limit_s: float, place: Workplace) -> ScriptResult:
        argv = ["/bin/bash", "-c", _WRAPPER, "bash", script]
        child = await self._box.start(argv, place.environment, Policy(()), place)
        output, stopped = b"", None

        async def stop_at_a_limit() -> None:
            nonlocal stopped
            why = because("time_limit", limit_s=limit_s)
            with anyio.move_on_after(limit_s):
                why = await limit_passed(child.pid, self._box.home, place.limits)
            stopped = why
            child.kill()

        async with anyio.create_task_group() as group:
            group.start_soon(stop_at_a_limit)
            while chunk := await child.stdout.read(MAX_OUTPUT_BYTES):
                output = (output + chunk)[-MAX_OUTPUT_BYTES:]
            group.cancel_scope.cancel()
        code = await child.wait()
        # Only bubblewrap itself has this stream, and says on it why nothing ran.
        if (said := (await child.stderr.read()).decode(errors="replace")).startswith("bwrap: "):
            raise SandboxError(said.strip())
        return ScriptResult(None if stopped else code, output.decode(errors="replace"), stopped)


@contextmanager
def open_shell(
    place: Workplace, hidden: Iterable[Path] = (), backend: Backend | None = None
) -> Iterator[Shell]:
    """Leaving the block removes all that was written, as does the end of this process."""
    opening = open_sandboxes(backend or workplace_backend(), hidden)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(opening) as sandboxes,
        portal.wrap_async_context_manager(sandboxes.new()) as box,
    ):
        yield Shell(place, box, portal)


@cache
def workplace_backend(backend: Backend | None = None) -> Backend:
    """This backend, or the one that can have workplaces, once it has changed a copy of a folder."""
    try:
        backend = backend or bubblewrap.find()
        with open_shell(Workplace(Limits()), backend=backend) as empty:
            ((original := empty.written("/original")) / "old").mkdir()
            shell = replace(empty, place=Workplace(Limits(), {Workplace.folder: (original,)}))
            # A file system without extended attributes can't replace a folder.
            if (tried := shell.run("rmdir old && mkdir old", 120)).exit_code != 0:
                raise SandboxError(tried.output.strip() or str(tried.stopped))
    except (SandboxError, OSError) as error:
        why = str(error).rstrip(".")
        raise InputError(f"Workspace cases can't run here: {why}. {_ADVICE}") from None
    return backend


def read_written(file: Path, max_bytes: int) -> bytes | None:
    """A plain file that a script has left, or None. A link would lead out of its sandbox."""
    if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
        return None
    with file.open("rb") as opened:
        return opened.read(max_bytes)
