"""Starting a fork server, from the process that will use it."""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# The packages above the module are registered empty, which keeps their imports out of every fork.
_BOOT = """
import sys
_, folder, library_folder, module, *arguments = sys.argv
sys.path.append(library_folder)
words = module.split(".")
for depth in range(1, len(words)):
    name = ".".join(words[:depth])
    sys.modules[name] = type(sys)(name)
    sys.modules[name].__path__ = ["/".join([folder, *words[1:depth]])]
__import__(module, fromlist=["serve"]).serve(*arguments)
"""


def start_server(
    module: str,
    argument: Path,
    library: str,
    env: Mapping[str, str] | None = None,
    stderr: int | None = None,
) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Call the module's `serve` in a new Python, out of reach of the terminal's signals.

    It can import `library`. It ends when the returned socket closes, as it does if we are killed.
    """
    python = [sys.executable, "-I", "-S", "-X", "utf8"]
    argv = [*python, "-c", _BOOT, str(_PACKAGE), str(_folder_of(library)), module, str(argument)]
    # Some builds of Python can't start without this one variable.
    loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            process = subprocess.Popen(
                argv,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                cwd="/",
                env={**loader, **(env or {})},
                start_new_session=True,
            )
        except OSError:
            ours.close()
            raise
    return process, ours


def _folder_of(library: str) -> Path:
    spec = find_spec(library)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {library!r}", name=library)
    return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
