"""The libraries that a macOS program loads. Homebrew's Node takes them from many other formulae."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

# A 64-bit program, and one for several processors.
MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_OTOOL = "/usr/bin/otool"
# The profile allows these, and they are in the loader's cache rather than on disk.
_SYSTEM = ("/usr/lib/", "/System/")
_LIBRARY = re.compile(r"^\t(.+) \(compatibility version ", re.MULTILINE)
_SEARCH_PATH = re.compile(r"cmd LC_RPATH\n.*\n\s*path (.+) \(offset \d+\)")
# Node refuses to start when OpenSSL's settings exist but can't be opened.
_OPENSSL = re.compile(r"(.+)/opt/(openssl[^/]*)/lib/libcrypto[^/]*")


def libraries_of(programs: Iterable[Path]) -> list[Path]:
    """`otool` lists only what a file loads itself, so each library is asked in turn."""
    found: dict[Path, None] = {}
    todo: list[tuple[Path, Path, list[Path]]] = [(each, each, []) for each in programs]
    while todo:
        program, file, inherited = todo.pop()
        own = _SEARCH_PATH.findall(_otool("-l", file))
        folders = [*(_expanded(name, program, file) for name in own), *inherited]
        for name in _LIBRARY.findall(_otool("-L", file)):
            places = (
                [folder / name.removeprefix("@rpath/") for folder in folders]
                if name.startswith("@rpath/")
                else [_expanded(name, program, file)]
            )
            library = next(filter(Path.is_file, places), None)
            if library and library not in found and not name.startswith(_SYSTEM):
                found[library] = None
                todo.append((program, library.resolve(), folders))
    matches = filter(None, (_OPENSSL.fullmatch(str(library)) for library in found))
    settings = (Path(match[1], "etc", match[2], "openssl.cnf") for match in matches)
    return [*found, *filter(Path.is_file, settings)]


def _expanded(name: str, program: Path, file: Path) -> Path:
    name = name.replace("@executable_path", str(program.parent), 1)
    return Path(os.path.normpath(name.replace("@loader_path", str(file.parent), 1)))


def _otool(option: str, file: Path) -> str:
    # It fails without Apple's developer tools. Homebrew needs those, and other builds no library.
    listing = subprocess.run(
        [_OTOOL, option, file], capture_output=True, env={}, start_new_session=True
    )
    return os.fsdecode(listing.stdout)
