"""What an adapter says about one agent CLI."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bidbench.gateway.protocol import Protocol
from bidbench.ledger.manifest import Traits
from bidbench.suite.case import Case
from bidbench.suite.config import Budgets, Setting, Subject
from bidbench.text import utf16_length


@dataclass(frozen=True)
class Program:
    """An installed CLI."""

    argv: tuple[str, ...]
    # The files and folders that it needs to read, besides system libraries.
    readable: tuple[Path, ...]
    # What its recorded hash covers.
    hashed: Path
    # What its own tools need besides.
    helpers: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Brief:
    """Everything that one launch is told."""

    program: Program
    setting: Setting
    budgets: Budgets
    system_prompt: str
    tools: tuple[str, ...]
    home: Path
    gateway_url: str
    bridge_url: str
    # The variable that holds the user's credential, and a stand-in for its value.
    credential_variable: str
    placeholder: str
    # Where it works with its own tools, or None if it is to have ours alone. `system_prompt` is
    # then an addition to its own, and may be empty.
    workspace: Path | None = None


@dataclass(frozen=True)
class Launch:
    argv: tuple[str, ...]
    # The whole environment, besides HOME, TMPDIR and what a workspace's shell needs.
    env: Mapping[str, str]
    # Files to write first, by their path in the home.
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    """The CLI's word that it has finished with a turn. The wire decides what that means."""

    # With `waiting` it has finished, but may go on once a command in the background has. It then
    # gives `busy`.
    kind: Literal["idle", "waiting", "busy", "context", "error"]
    detail: str = ""


class Console(ABC):
    """The standard input and output of one launch."""

    def greeting(self) -> bytes:
        """Begins a handshake, for a CLI that needs one. An `idle` notice ends it."""
        return b""

    @abstractmethod
    def prompt(self, text: str) -> bytes:
        """A user turn, for standard input."""

    @abstractmethod
    def notice(self, line: bytes) -> Notice | bytes | None:
        """Read one line of standard output. Bytes are the next step of the handshake."""


class Agent(ABC):
    name: str
    # The npm package, and the command that it installs.
    package: str
    command: str
    efforts: tuple[str, ...]
    # For `--model`: the version to pin, and the efforts that `all` means, if not every one.
    default_version: str | None = None
    usual_efforts: tuple[str, ...] = ()
    # Variables that can hold a credential, the preferred one first, and how its values begin.
    credentials: Mapping[str, str]
    # Where in its home it looks for skills. None if `launch_as_shipped` takes no profile.
    skills_folder: str | None = None
    # The key in a tool call's `_meta` that holds the provider's id for the call.
    call_id_key: str | None = None
    # The `structuredContent` of every result, for a CLI that needs one and never shows it.
    structured_content: Mapping[str, object] | None = None

    @abstractmethod
    def traits(self, version: str) -> Traits: ...

    @abstractmethod
    def protocol(self, subject: Subject) -> Protocol:
        """Raises ValueError that names the field, for a provider that this CLI can't use."""

    @abstractmethod
    def program(self, modules: Path) -> Program | None:
        """The CLI within a node_modules folder."""

    def program_at(self, command: Path) -> Program | None:
        """The CLI behind a command that was found on the PATH, with links resolved."""
        folders = (folder for folder in command.parents if folder.name == "node_modules")
        return next(filter(None, map(self.program, folders)), None)

    @abstractmethod
    def launch(self, brief: Brief) -> Launch: ...

    def launch_as_shipped(self, brief: Brief) -> Launch:
        """With its own system prompt, tools and sub-agents, and asking for no permission."""
        raise NotImplementedError

    @property
    def works_in_workspaces(self) -> bool:
        return type(self).launch_as_shipped is not Agent.launch_as_shipped

    @abstractmethod
    def console(self, brief: Brief) -> Console: ...

    def is_own_model(self, name: str) -> bool:
        """Whether `--model` should choose this CLI for a model, whose name is in lower case."""
        return False

    def cannot_show(self, case: Case, traits: Traits) -> str | None:
        """Why this CLI can't be shown a case faithfully, if it can't."""
        for id, text in case.sources.items():
            if utf16_length(text) > traits.max_result_length:
                return f"source {id} is longer than the {traits.max_result_length:,} that it shows"
        size = sum(len(text.encode(errors="replace")) for text in case.sources.values())
        if traits.masks_after_bytes is not None and size >= traits.masks_after_bytes:
            return f"its sources pass the {traits.masks_after_bytes:,} bytes that it keeps whole"
        if traits.one_shot and case.caller and case.caller.max_turns > 1:
            return "it has a caller, and the CLI takes only one prompt"
        return None

    def tool_meta(self, traits: Traits) -> dict[str, object] | None:
        """The `_meta` of each tool that the bridge lists."""
        return None
