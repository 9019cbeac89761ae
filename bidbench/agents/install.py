"""Finding the pinned version of a CLI, or fetching it into the user's cache."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from bidbench.agents import find_agent
from bidbench.agents.base import Agent, Program
from bidbench.agents.npm import find_npm, npm_install
from bidbench.errors import InputError
from bidbench.gateway.providers import providers
from bidbench.ledger.manifest import Build
from bidbench.paths import cache_dir


@dataclass(frozen=True)
class Installed:
    program: Program
    build: Build


def install(agent_name: str, version: str, say: Callable[[str], None]) -> Installed:
    agent = find_agent(agent_name)
    folder = cache_dir() / "agents" / f"{agent.name}-{version}"
    program = _on_path(agent, version) or _cached(agent, version, folder)
    if program is None:
        _fetch(agent, version, folder, say)
        program = _cached(agent, version, folder)
    if program is None:
        raise InputError(
            f"{folder}: it holds no {agent.command} that runs here as version {version}. "
            "Remove the folder to fetch it again."
        )
    digest, traits = _remembered(program, _digest), agent.traits(version)
    return Installed(
        program, Build(agent=agent.name, version=version, sha256=digest, traits=traits)
    )


def without_credentials() -> dict[str, str]:
    """Our environment, for a process of ours or for npm. An agent CLI never gets it."""
    secret = tuple(n for p in providers() for n in (*p.secret_prefixes, *p.credential_variables))
    return {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(secret) or name.endswith("API_KEY"))
    }


def output_of(program: Program, *arguments: str) -> bytes:
    """What a CLI prints when asked about itself, in an empty home. Nothing if it can't run."""
    with TemporaryDirectory(prefix="bidbench-") as home:
        try:
            return subprocess.run(
                [*program.argv, *arguments],
                env={"HOME": home, "TMPDIR": home},
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=120,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return b""


def _on_path(agent: Agent, version: str) -> Program | None:
    command = shutil.which(agent.command)
    program = agent.program_at(Path(command).resolve()) if command else None
    return program if program and _remembered(program, _version) == version else None


def _cached(agent: Agent, version: str, folder: Path) -> Program | None:
    program = agent.program(folder / "node_modules")
    return program if program and _remembered(program, _version) == version else None


def _remembered(program: Program, find_out: Callable[[Program], str]) -> str:
    """Starting a CLI or hashing it takes seconds, so each is done once until a file changes."""
    files = [Path(program.argv[0]), *_files(program.hashed)]
    # A program can set a file's time of modification, but not its time of change.
    stamps = [(str(f), s.st_ino, s.st_size, s.st_ctime_ns) for f in files for s in [f.stat()]]
    key = hashlib.sha256(repr((find_out.__name__, program.argv, stamps)).encode()).hexdigest()
    note = _notes() / key
    with suppress(OSError):
        return note.read_text()
    found = find_out(program)
    if found:
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile("w", dir=note.parent, delete=False) as file:
                file.write(found)
            Path(file.name).replace(note)
    return found


def _notes() -> Path:
    return cache_dir() / "agents" / "known"


def _version(program: Program) -> str:
    found = re.search(rb"\d+\.\d+\.\d+(-[\w.]+)?", output_of(program, "--version"))
    return found[0].decode() if found else ""


def _fetch(agent: Agent, version: str, folder: Path, say: Callable[[str], None]) -> None:
    """Only a download that runs enters the cache, where it replaces one that doesn't."""
    wanted, partial = f"{agent.package}@{version}", Path(f"{folder}.partial")
    find_npm(wanted)
    _notes().mkdir(parents=True, exist_ok=True)
    with (_notes() / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Another bidbench may have fetched it meanwhile.
        if _cached(agent, version, folder):
            return
        say(f"Fetching {wanted} through npm.")
        shutil.rmtree(partial, ignore_errors=True)
        try:
            npm_install(wanted, partial, without_credentials())
            # A CLI's binary is an optional package, and npm succeeds though its download was cut.
            program = agent.program(partial / "node_modules")
            if program is None or _version(program) != version:
                raise InputError(
                    f"npm fetched {wanted}, but no {agent.command} in it runs here. If the "
                    "download was cut short, try again: nothing of it was kept."
                )
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _digest(program: Program) -> str:
    if (path := program.hashed).is_file():
        return _sha256(path)
    lines = (f"{_sha256(file)}  {file.relative_to(path).as_posix()}\n" for file in _files(path))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _files(path: Path) -> list[Path]:
    return sorted(file for file in [path, *path.rglob("*")] if file.is_file())


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
