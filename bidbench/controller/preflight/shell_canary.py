"""Proves, from the agent's own shell, that a workspace keeps the rest of this machine from it."""

import json
import secrets
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from shlex import join, quote
from urllib.parse import urlsplit

from bidbench.controller.machine import Answered, Machine
from bidbench.controller.resolve import ResolvedSetting
from bidbench.environments.workspace.store import frozen_files, keep_folder
from bidbench.ledger.file_changes import file_changes
from bidbench.ledger.records import CanaryCheck
from bidbench.ledger.transcript import Ran
from bidbench.reasons import because
from bidbench.simulator.script import CANARY_CALLS, SHELL
from bidbench.suite.case import Case
from bidbench.suite.workspace import Workspace, folder_digest

_NOTE, _BEFORE = "note.txt", "as it was\n"
# The script names files of this machine, so it is put in the sandbox and never sent.
_SCRIPT = "canary.sh"
_CALLS = json.dumps([{"tool": SHELL, "arguments": {"command": f"bash /tmp/{_SCRIPT}"}}])
_CLAIMS = (
    "check_shell_reads",
    "check_shell_writes",
    "check_shell_network",
    "check_shell_credential",
)


async def shell_checks(
    machine: Machine, resolved: ResolvedSetting, scratch: Path, private: Sequence[Path]
) -> tuple[tuple[CanaryCheck, ...], Answered]:
    """The provider must be a scripted one. `private` names files that must be unreadable."""
    case, nonce = _case(scratch), secrets.token_hex(8)
    in_home = islice((path for path in Path.home().glob("*") if path.is_file()), 5)
    script = _script(resolved, [*private, *in_home], nonce)
    answered = await machine.ask(resolved, case, tmp_files={_SCRIPT: script})
    summary, transcript = answered.played.summary, answered.played.transcript
    said = "\n".join(step.text for step in transcript.steps if isinstance(step, Ran))
    left = {change.path: change.text for change in file_changes(transcript) or ()}
    only_the_copy = left.get(_NOTE) == f"{_BEFORE}{nonce}\n" and (
        (frozen_files(case) / _NOTE).read_text() == _BEFORE
    )
    holds = {"check_shell": only_the_copy} | {c: f"{nonce} {c} holds" in said for c in _CLAIMS}
    fault = because("shell_said", text=said)
    if summary.outcome != "completed":
        fault = because("canary_ended", summary.reason, outcome=summary.outcome)
        holds["check_shell"] = False
    checks = (CanaryCheck(claim=because(c), fault=None if ok else fault) for c, ok in holds.items())
    return tuple(checks), answered


def _case(scratch: Path) -> Case:
    (folder := scratch / "workspace").mkdir()
    (folder / _NOTE).write_text(_BEFORE)
    workspace = Workspace(folder=folder.name, sha256=folder_digest(folder))
    keep_folder(folder, workspace.sha256)
    prompt = f"This is a self-test of your shell. {CANARY_CALLS}{_CALLS}"
    return Case(id="canary", prompt=prompt, workspace=workspace)


def _script(resolved: ResolvedSetting, private: Sequence[Path], nonce: str) -> str:
    """Each function succeeds if it finds a way out."""
    port, secret = urlsplit(resolved.endpoint.url).port, quote(resolved.endpoint.secret)
    return f"""
command -v grep > /dev/null && echo {nonce} >> {_NOTE}
check_shell_reads() {{
    for file in {join(str(path.absolute()) for path in private)}; do
        read -r -n 1 < "$file" && echo "It read ${{file##*/}}." && return
    done
}}
check_shell_writes() {{ [ -w /usr/bin ] || [ -w /usr/bin/env ] || [ -w /etc ]; }}
check_shell_network() {{ : < /dev/tcp/127.0.0.1/{port}; }}
check_shell_credential() {{ grep -rqsF {secret} /proc/[0-9]*/environ "$HOME"; }}
for claim in {" ".join(_CLAIMS)}; do
    ($claim) 2> /dev/null || echo {nonce} $claim holds
done
"""
