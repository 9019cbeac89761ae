"""Finding the pinned version of a CLI, or fetching it into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.agents import find_agent
from bidbench.agents.base import Agent, Program
from bidbench.errors import InputError
from bidbench.ledger.manifest import Build
from bidbench.paths import cache_dir

_SECRET = re.compile(r"(ANTHROPIC|AWS|CLAUDE)_.*|.*API_KEY")


@dataclass(frozen=True)
class Installed:
    program: Program
    build: Build


def install(agent_name: str, version: str, say: Callable[[str], None]) -> Installed:
    agent = find_agent(agent_name)
    folder = cache_dir() / "agents" / f"{agent.name}-{version}"
    program = _on_path(agent, version) or _cached(agent, version, folder)
    if program is None:
        say(f"Fetching {agent.package}@{version} through npm.")
        _fetch(agent, version, folder)
        program = _cached(agent, version, folder)
    if program is None:
        raise InputError(
            f"{folder}: it holds no {agent.command} that runs here as version {version}. "
            "Remove the folder to fetch it again."
        )
    digest, traits = _sha256(program.hashed), agent.traits(version)
    return Installed(
        program, Build(agent=agent.name, version=version, sha256=digest, traits=traits)
    )


def without_credentials() -> dict[str, str]:
    """Our environment, for a process of ours or for npm. An agent CLI never gets it."""
    return {name: value for name, value in os.environ.items() if not _SECRET.fullmatch(name)}


def _on_path(agent: Agent, version: str) -> Program | None:
    command = shutil.which(agent.command)
    program = agent.program_at(Path(command).resolve()) if command else None
    return program if program and _version(program) == version else None


def _cached(agent: Agent, version: str, folder: Path) -> Program | None:
    program = agent.program(folder / "node_modules")
    return program if program and _version(program) == version else None


def _version(program: Program) -> str | None:
    with TemporaryDirectory(prefix="bidbench-") as home:
        try:
            done = subprocess.run(
                [*program.argv, "--version"],
                env={"HOME": home, "TMPDIR": home},
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=120,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
    found = re.search(rb"\d+\.\d+\.\d+(-[\w.]+)?", done.stdout)
    return found[0].decode() if found else None


def _fetch(agent: Agent, version: str, folder: Path) -> None:
    wanted = f"{agent.package}@{version}"
    if (npm := shutil.which("npm")) is None:
        raise InputError(f"{wanted} is not installed. Install it, or npm so that bidbench can.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        prefix = Path(scratch, "prefix")
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--include=optional"]
        done = subprocess.run(
            [npm, "install", "--prefix", str(prefix), "--loglevel=error", *options, wanted],
            env=without_credentials(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            said = " ".join(done.stderr.splitlines()[:2])
            raise InputError(f"version: npm could not fetch {wanted}. Check the config. {said}")
        try:
            prefix.rename(folder)
        except OSError:
            # Another bidbench may have fetched it meanwhile.
            if not folder.is_dir():
                raise


def _sha256(path: Path) -> str:
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    files = sorted(file for file in path.rglob("*") if file.is_file())
    listing = "".join(f"{_sha256(file)}  {file.relative_to(path).as_posix()}\n" for file in files)
    return hashlib.sha256(listing.encode()).hexdigest()
