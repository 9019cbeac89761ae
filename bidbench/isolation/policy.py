"""What a sandboxed program may touch."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from bidbench.isolation.dylibs import MACH_O, libraries_of

DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

# Node refuses to start when OpenSSL's settings exist but can't be opened.
_SYSTEM_FILES = (Path("/etc/ld.so.cache"), Path("/etc/ssl/openssl.cnf"))
# glibc opens these on demand, so ldd does not list them.
_BESIDE_LIBC = ("libgcc_s.so.1", "libnss_files.so.2")
# Debian's build of Node keeps some of its builtin modules outside the program.
_NODE_BUILTINS = ("acorn", "acorn-walk", "cjs-module-lexer", "minimatch", "undici")
_LDD_LINE = re.compile(r"^\t(?:.* => )?(/.*) \(0x[0-9a-f]+\)$", re.MULTILINE)


@dataclass(frozen=True)
class Policy:
    """A program's own files and folders, which it may read and execute."""

    readable: tuple[Path, ...]
    # Readable too, but too large to search for programs whose libraries must come along.
    unsearched: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Readable:
    """A file or folder, by the name that programs ask for and by where that name leads."""

    name: Path
    real: Path


@dataclass(frozen=True)
class Grant:
    """Everything that one sandbox allows, apart from `DEVICES`."""

    readable: tuple[Readable, ...]
    home: Path
    port: int

    @cached_property
    def real_paths(self) -> list[Path]:
        return outermost(entry.real for entry in self.readable)


def outermost(paths: Iterable[Path]) -> list[Path]:
    """The paths that lie in none of the others, in order."""
    kept: list[Path] = []
    for path in sorted(paths):
        if not (kept and path.is_relative_to(kept[-1])):
            kept.append(path)
    return kept


@cache
def resolve(policy: Policy) -> tuple[Readable, ...]:
    """The policy's paths, its scripts' interpreters, and the libraries that they all load."""
    names = [path.absolute() for path in policy.readable]
    names += [interpreter for path in names if (interpreter := _interpreter(path))]
    programs = [program for path in names for program in _programs(path)]
    names += _system_files(programs) if sys.platform == "linux" else libraries_of(programs)
    names += policy.unsearched
    entries = (Readable(Path(os.path.normpath(name)), name.resolve(strict=True)) for name in names)
    return tuple(dict.fromkeys(entries))


def _interpreter(path: Path) -> Path | None:
    shebang = re.match(rb"#!\s*(/\S+)", _start_of_program(path))
    return Path(os.fsdecode(shebang[1])) if shebang else None


def _start_of_program(path: Path) -> bytes:
    is_library = path.suffix in (".node", ".dylib") or ".so" in path.suffixes
    if not (path.is_file() and (is_library or os.access(path, os.X_OK))):
        return b""
    with path.open("rb") as file:
        return file.read(256)


def _programs(path: Path) -> Iterator[Path]:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if _start_of_program(file).startswith(b"\x7fELF" if sys.platform == "linux" else MACH_O):
            yield file.resolve()


def _system_files(programs: list[Path]) -> list[Path]:
    # The exit code is ignored: ldd fails for a static program, which needs nothing.
    listing = subprocess.run(
        ["ldd", *programs], capture_output=True, env={"PATH": os.defpath}, start_new_session=True
    )
    libraries = [Path(name) for name in _LDD_LINE.findall(os.fsdecode(listing.stdout))]
    optional = list(_SYSTEM_FILES)
    for library in libraries:
        if library.name.startswith("libc.so"):
            optional += [library.with_name(name) for name in _BESIDE_LIBC]
        if library.name.startswith("libnode.so"):
            optional += [Path("/usr/share/nodejs", name) for name in _NODE_BUILTINS]
    return libraries + [path for path in optional if os.access(path, os.R_OK)]
