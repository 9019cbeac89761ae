"""A profile: a user's own set-up of a CLI, as a run froze it. `load` reads one from its folder."""

from typing import Annotated

from pydantic import StringConstraints

from bidbench.model import Frozen

SKILLS, AGENTS, SKILL_FILE = "skills", "agents", "SKILL.md"
PACKAGES = "node_modules"
# Where the sandbox has a profile's files.
INSIDE = "/profile"
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
_Name = Annotated[str, StringConstraints(pattern=f"^{NAME}$")]


class Skill(Frozen):
    name: _Name
    description: str


class SubAgent(Frozen):
    name: _Name
    description: str
    prompt: str
    # Its whole file, whose other fields only Claude Code understands.
    text: str


class McpServer(Frozen):
    name: _Name
    argv: tuple[str, ...]
    env: dict[str, str]


class Profile(Frozen):
    # The name of its folder.
    name: str
    # Of its archive, which holds the skills and what the servers run.
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
    # The text of CLAUDE.md or AGENTS.md, with the files that it imports.
    memory: str = ""
    skills: tuple[Skill, ...] = ()
    agents: tuple[SubAgent, ...] = ()
    servers: tuple[McpServer, ...] = ()
    # What the folder held that no CLI is given, and where .mcp.json had a secret.
    left_out: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
