"""What an agent did in a workspace: its diff, commands and sub-agents, and what the tests said."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice

from bidbench.ledger.file_changes import FileChange, file_changes
from bidbench.ledger.transcript import MAIN, SUB_AGENT, Call, Replied, Transcript
from bidbench.report.tables import TextTable
from bidbench.report.words import number, shortened, usd
from bidbench.shapes import MalformedError
from bidbench.text import count

_FILES, _LINES_OF_A_FILE, _LINES, _LINE_LENGTH = 100, 400, 2000, 400
# Comparing two texts takes time in the square of their lines.
_LINES_COMPARED = 5000
_COMMANDS, _COMMAND_LENGTH = 300, 600
# Where each CLI's shell tool has its command. Codex's takes a script that runs them.
_COMMAND_ARGUMENTS = {
    "Bash": "command",
    "run_shell_command": "command",
    "exec_command": "cmd",
    "exec": "input",
}


@dataclass(frozen=True, slots=True)
class FileDiff:
    path: str
    # Such as `changed, +3 -1`.
    summary: str
    # Of a unified diff, and how many more it has.
    lines: tuple[str, ...] = ()
    cut: int = 0


@dataclass(frozen=True, slots=True)
class Command:
    # Empty for the main agent.
    who: str
    text: str


@dataclass(frozen=True, slots=True)
class WorkspaceStory:
    # None if the attempt was cut off before its workspace was looked at.
    files: tuple[FileDiff, ...] | None
    # What the diff leaves out, as a sentence.
    unlisted: str
    commands: tuple[Command, ...]
    all_commands: int
    # Only if more than the main agent asked the model.
    senders: TextTable | None


def workspace_story(transcript: Transcript) -> WorkspaceStory:
    names, changes = sender_names(transcript), None
    # The audit names changes that can't be read.
    with suppress(MalformedError):
        changes = file_changes(transcript)
    replies = [step for step in transcript.steps if isinstance(step, Replied)]
    commands = [
        Command(names[reply.conversation], shortened(text, _COMMAND_LENGTH))
        for reply in replies
        for text in filter(None, map(_command_of, reply.calls))
    ]
    files = [change for change in changes or () if change.kind != "folder"]
    own = [change for change in files if change.path.split("/")[0] != ".git"]
    # A file that was there before is likelier to be the work than one that a build made.
    listed = sorted(own, key=lambda change: not change.existed)[:_FILES]
    more = len(files) - len(listed)
    unlisted = f"The evidence has {count(more, 'more changed file')}, counting git's own."
    return WorkspaceStory(
        None if changes is None else tuple(_diffs(listed)),
        unlisted if more else "",
        tuple(commands[:_COMMANDS]),
        len(commands),
        _senders(replies, names) if any(names.values()) else None,
    )


def sender_names(transcript: Transcript) -> dict[str, str]:
    """By conversation. The main agent needs none."""
    found = dict.fromkeys(s.conversation for s in transcript.steps if isinstance(s, Replied))
    helpers = [name for name in found if name.startswith(SUB_AGENT)]
    names = {name: name.capitalize() for name in found}
    return names | {MAIN: ""} | {name: f"Sub-agent {n}" for n, name in enumerate(helpers, 1)}


def _senders(replies: Sequence[Replied], names: dict[str, str]) -> TextTable:
    rows = []
    for name in dict.fromkeys(reply.conversation for reply in replies):
        own = [reply for reply in replies if reply.conversation == name]
        costs = [reply.cost_usd for reply in own if reply.cost_usd is not None]
        rows.append(
            [
                names[name] or "Main agent",
                ", ".join(dict.fromkeys(reply.model for reply in own if reply.model)),
                number(len(own)),
                number(sum(len(reply.calls) for reply in own)),
                usd(sum(costs) if costs else None, len(costs) < len(own)),
            ]
        )
    return TextTable("", ("Who asked", "Model", "Requests", "Tool calls", "Cost"), rows)


def _command_of(call: Call) -> str | None:
    command = (call.arguments or {}).get(_COMMAND_ARGUMENTS.get(call.name, ""))
    return command if isinstance(command, str) else None


def _diffs(changes: Sequence[FileChange]) -> Iterator[FileDiff]:
    room = _LINES
    for change in changes:
        what = "deleted" if change.kind == "deleted" else "changed" if change.existed else "new"
        if change.kind == "left_out":
            yield FileDiff(change.path, f"{what}, but the run could not keep it")
        elif change.kind == "link":
            yield FileDiff(change.path, f"{what}, a link to {change.text!s:.200}")
        elif (lines := _unified(change)) is None:
            size = f", {count(len(change.content), 'byte')}" if change.kind == "file" else ""
            yield FileDiff(change.path, what + size)
        else:
            added, removed = (sum(line[0] == mark for line in lines) for mark in "+-")
            shown = [shortened(line, _LINE_LENGTH) for line in lines[: min(room, _LINES_OF_A_FILE)]]
            room -= len(shown)
            counted = f"+{added:,} -{removed:,}" if lines else f"mode {change.mode:o}"
            yield FileDiff(change.path, f"{what}, {counted}", tuple(shown), len(lines) - len(shown))


def _unified(change: FileChange) -> list[str] | None:
    """None unless both sides are text of a size to compare."""
    if change.base64 is not None or (change.existed and change.before is None):
        return None
    old, new = ((text or "").splitlines(keepends=True) for text in (change.before, change.text))
    if min(len(old), len(new)) > _LINES_COMPARED:
        return None
    return [line.rstrip("\r\n") for line in islice(unified_diff(old, new), 2, None)]
