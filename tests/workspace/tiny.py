"""A tiny image, made of a few of this machine's programs, and Harbor tasks that use it."""

import re
import shutil
import subprocess
from pathlib import Path

from bidbench.environments.workspace import changes_left
from bidbench.environments.workspace.store import workplace_of
from bidbench.grading.key import load_key
from bidbench.grading.runner import open_grader
from bidbench.isolation.shell import open_shell
from bidbench.ledger.file_changes import WORKSPACE, as_left
from bidbench.ledger.transcript import Transcript

BASE = "localhost/bidbench-tiny:1"
PROGRAMS = "bash base64 cat chmod cp cut env ln ls mkdir rm sha256sum sleep"
# What the CLIs load.
LIBRARIES = "libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1"
REWARD = "/logs/verifier/reward"
TEST = f"""#!/bin/bash
apt-get update && apt-get install -y curl || exit
[ "$(cat /app/total)" = "$(cat /tests/wanted)" ] && echo 1 > {REWARD}.txt || echo 0 > {REWARD}.txt
"""
SOLVE = "#!/bin/bash\ncp /solution/total .\n"


def build_base(folder):
    (programs := folder / "files/usr/bin").mkdir(parents=True)
    for name in PROGRAMS.split():
        shutil.copy(shutil.which(name), programs)
    listed = subprocess.run(["ldd", *programs.iterdir()], capture_output=True, text=True).stdout
    libraries = {Path(name) for name in re.findall(r"(/\S+) \(0x", listed)}
    libc = next(path for path in libraries if path.name == "libc.so.6")
    for library in {*libraries, *map(libc.with_name, LIBRARIES.split())}:
        (copy := folder / "files" / library.relative_to("/")).parent.mkdir(
            exist_ok=True, parents=True
        )
        shutil.copy(library, copy)
    (folder / "files/bin").symlink_to("usr/bin")
    (programs / "sh").symlink_to("bash")
    (folder / "Dockerfile").write_text("FROM scratch\nCOPY files/ /\n")
    subprocess.run(["buildah", "build", "-q", "--pull=never", "-t", BASE, folder], check=True)


def write_files(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
    return folder


def write_task(folder, toml="", test=TEST, solve=SOLVE, **files):
    usual = {
        "task.toml": toml,
        "instruction.md": "<!-- a canary: 123 -->\n\nWrite the total\nto /app/total.\n",
        "environment/Dockerfile": f"FROM {BASE}\nWORKDIR /app\n",
        "tests/test.sh": test,
        "tests/wanted": "3\n",
        "solution/solve.sh": solve,
        "solution/total": "3\n",
    }
    return write_files(folder, usual | files)


def verdict_after(suite, case, script):
    """A script in the agent's sandbox stands in for the agent."""
    place = workplace_of(case)
    with open_shell(place) as shell:
        shell.run(script, 60)
        transcript = Transcript((), {WORKSPACE: as_left(changes_left(shell.box, place))})
    with open_grader() as runner:
        return runner.grade(load_key(suite, case), transcript)
