"""A profile's .mcp.json, as commands for the sandbox that hold no secret."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, StringConstraints

from bidbench.errors import InputError
from bidbench.files import read_json
from bidbench.model import Frozen, validate
from bidbench.shapes import texts_in
from bidbench.suite.profile import INSIDE, NAME, PACKAGES, McpServer
from bidbench.suite.profile.secrets import WITHHELD, is_secret

MCP_FILE = ".mcp.json"
_VARIABLE = re.compile(r"\$\{((?:[^{}:]|:(?!-))*+)(?::-([^{}]*+))?\}")
# The two that Claude Code sets itself.
_OWN_VARIABLES = {"CLAUDE_PLUGIN_ROOT": INSIDE, "CLAUDE_PROJECT_DIR": "."}


class _Declared(Frozen):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    command: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}


@dataclass
class Servers:
    folder: Path
    servers: list[McpServer] = field(default_factory=list)
    # The entries of the folder that they run from.
    needed: set[str] = field(default_factory=set)
    # Where each secret stood, and its value.
    withheld: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, declared: _Declared, where: str) -> None:
        argv = [self._argument(declared.command, where)]
        for before, word in zip(("", *declared.args), declared.args, strict=False):
            option, joint, value = word.partition("=")
            if not (joint and re.fullmatch(r"[\w-]+", option)):
                is_value = re.fullmatch(r"-[\w-]+", before) and not word.startswith("-")
                option, joint, value = before if is_value else "", "", word
            if self._is_secret(option, value):
                self.withheld[f"{name}: argument {len(argv)}"], value = value, WITHHELD
            argv.append(option * bool(joint) + joint + self._argument(value, where))
        env = {}
        for key, value in declared.env.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", key):
                raise InputError(f"{where}.env: {key!r:.80} is not the name of a variable.")
            if self._is_secret(key, value) or _VARIABLE.search(_with_defaults(value)):
                self.withheld[f"{name}: {key}"], value = value, WITHHELD
            env[key] = self._argument(value, where)
        if (self.folder / PACKAGES).is_dir():
            self.needed.add(PACKAGES)
            if argv[0] == "npx":
                argv.insert(1, f"--prefix={INSIDE}")
        self.servers.append(McpServer(name=name, argv=tuple(argv), env=env))

    def _is_secret(self, name: str, value: str) -> bool:
        return not self._own_file(_with_defaults(value)) and is_secret(name, value)

    def _argument(self, word: str, where: str) -> str:
        if unknown := _VARIABLE.search(word := _with_defaults(word)):
            raise InputError(
                f"{where}: {unknown[0]} would come from this machine's variables, which a run "
                "never gets. Write its value."
            )
        if path := self._own_file(word):
            self.needed.add(path.parts[0])
            return f"{INSIDE}/{path}"
        return word

    def _own_file(self, word: str) -> Path | None:
        """The file or folder of the profile that a word names."""
        folder = Path(os.path.abspath(self.folder))  # noqa: PTH100 (links are not to be followed)
        path = Path(os.path.normpath(folder / word.removeprefix(f"{INSIDE}/")))
        found = folder in path.parents and os.path.lexists(path)
        # A bare word is more often a command or a name than a folder.
        named = found and ("/" in word or path.is_file())
        return path.relative_to(folder) if named else None


def load_servers(folder: Path) -> Servers:
    found, file = Servers(folder), folder / MCP_FILE
    for name, table in _tables(file).items() if os.path.lexists(file) else ():
        where = f"{file}: mcpServers.{name:.80}"
        if not (re.fullmatch(NAME, name) and isinstance(table, dict)):
            raise InputError(f"{where}: expected an object, named with letters, digits, - and _.")
        if table.get("type", "stdio") != "stdio" or table.keys() & {"url", "httpUrl"}:
            raise InputError(
                f"{where}: a server at a URL can't be reached, since the sandbox has no network. "
                'Give a "command" that starts one, or take it out.'
            )
        if any(re.search("[\0\ud800-\udfff]", text) for text in texts_in(table)):
            raise InputError(f"{where}: it holds a NUL or half a character. Take that out.")
        if not table.get("disabled"):
            found.add(name, validate(_Declared, table, where), where)
    return found


def _tables(file: Path) -> dict[str, Any]:
    whole = read_json(file)
    # A plug-in's file may do without the outer object.
    tables = whole.get("mcpServers", whole) if isinstance(whole, dict) else None
    if not isinstance(tables, dict):
        raise InputError(f'{file}: expected {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.')
    return tables


def _with_defaults(word: str) -> str:
    return _VARIABLE.sub(lambda m: _OWN_VARIABLES.get(m[1], m[0] if m[2] is None else m[2]), word)
