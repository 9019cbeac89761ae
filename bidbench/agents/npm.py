"""Fetching a package through npm, in limited time, and leaving no process behind."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bidbench.child_process import child_process
from bidbench.errors import InputError

FETCH_LIMIT_S = 600
_OPTIONS = ("--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--include=optional")


def find_npm(wanted: str) -> str:
    if (npm := shutil.which("npm")) is None:
        raise InputError(f"{wanted} is not installed. Install it, or npm so that bidbench can.")
    return npm


def npm_install(wanted: str, prefix: Path, env: Mapping[str, str]) -> None:
    with child_process(
        __name__,
        *(find_npm(wanted), "install", "--prefix", str(prefix), *_OPTIONS, wanted),
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            _, complaint = process.communicate(timeout=FETCH_LIMIT_S)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"npm did not fetch {wanted} in {FETCH_LIMIT_S} s. Check the network and npm's "
                "registry and try again, or install that version on the PATH yourself."
            ) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        said = " ".join(complaint.splitlines()[:2])
        raise InputError(
            f"version: npm could not fetch {wanted}. Check the config and the network. {said}"
        )


if __name__ == "__main__":
    sys.exit(subprocess.call(sys.argv[1:]))
