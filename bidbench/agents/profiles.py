"""A profile under each CLI's own names. All of it goes in the home, so a diff shows none of it."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import tomli_w

from bidbench.agents.base import Brief, Launch
from bidbench.isolation.workplace import Workplace
from bidbench.shapes import texts_in
from bidbench.suite.profile import INSIDE, PACKAGES, SKILLS, McpServer, Profile
from bidbench.suite.profile.archive import unpacked

# For a server to list its tools. bidbench waits 180 s for a CLI.
_START_S = 120
_CODEX_LISTS = ("<skills_instructions>", "<tools>")
_NONE = Profile(name="", sha256="0" * 64)


def with_profile(place: Workplace, profile: Profile, skills_folder: str) -> Workplace:
    """Each attempt gets its own copy of the skills, and of what the servers run."""
    files = unpacked(profile)
    copies = {**place.copies, INSIDE: (files,)}
    if profile.skills:
        return with_skills(replace(place, copies=copies), files / SKILLS, skills_folder)
    return replace(place, copies=copies)


def with_skills(place: Workplace, skills: Path, skills_folder: str) -> Workplace:
    inside = f"{place.home}/{skills_folder}"
    return replace(place, copies={**place.copies, inside: (*place.copies.get(inside, ()), skills)})


def for_claude_code(brief: Brief, launch: Launch) -> Launch:
    profile = brief.setting.profile or _NONE
    files, commands = _servers(brief)
    files |= {f".claude/agents/{each.name}.md": each.text for each in profile.agents}
    if profile.memory:
        files[".claude/CLAUDE.md"] = profile.memory
    if not commands:
        return replace(launch, files={**launch.files, **files})
    files[".claude/mcp.json"] = json.dumps({"mcpServers": commands})
    # Or its first request would not wait for them.
    env = dict.fromkeys(("MCP_TIMEOUT", "MCP_CONNECT_TIMEOUT_MS"), str(_START_S * 1000))
    env["MCP_CONNECTION_NONBLOCKING"] = "false"
    argv = (*launch.argv, f"--mcp-config={brief.home / '.claude/mcp.json'}")
    return Launch(argv, {**launch.env, **env}, {**launch.files, **files})


def for_codex(brief: Brief) -> tuple[dict[str, str], dict[str, object]]:
    """Files, and lines of config.toml."""
    profile = brief.setting.profile or _NONE
    files, commands = _servers(brief)
    for each in profile.agents:
        role = {"description": each.description, "developer_instructions": each.prompt}
        files[f".codex/agents/{each.name}.toml"] = tomli_w.dumps({"name": each.name} | role)
    if profile.memory:
        files[".codex/AGENTS.md"] = profile.memory
    always = {"required": True, "startup_timeout_sec": _START_S}
    config = {
        f"mcp_servers.{name}.{key}": value
        for name, command in commands.items()
        for key, value in (command | always).items()
    }
    return files, config


def listed_by_codex(body: object) -> list[str]:
    """It gives the model only the names of its skills and of its servers."""
    lists = (text for text in texts_in(body) if text.startswith(_CODEX_LISTS))
    return [name for text in lists for name in re.findall(r"^- ([\w-]+)(?::|$)", text, re.M)]


def for_gemini(brief: Brief) -> tuple[dict[str, str], dict[str, object]]:
    """Files, and settings. It has no other way than GEMINI.md to add to its system prompt."""
    profile = brief.setting.profile or _NONE
    files, commands = _servers(brief)
    for each in profile.agents:
        # JSON is YAML.
        front = json.dumps({"name": each.name, "description": each.description}, ensure_ascii=False)
        files[f".gemini/agents/{each.name}.md"] = f"---\n{front}\n---\n{each.prompt}\n"
    if memory := "\n\n".join(filter(None, [brief.system_prompt, profile.memory])):
        files[".gemini/GEMINI.md"] = memory
    servers = {name: command | {"trust": True} for name, command in commands.items()}
    return files, {"mcpServers": servers} if servers else {}


def _servers(brief: Brief) -> tuple[dict[str, str], dict[str, dict[str, object]]]:
    """Each starts from a script, as each CLI would expand and filter variables in its own way."""
    servers = (brief.setting.profile or _NONE).servers
    files = {f".mcp/{each.name}.sh": server_script(each) for each in servers}
    commands: dict[str, dict[str, object]] = {
        each.name: {"command": "/bin/sh", "args": [str(brief.home / name)]}
        for each, name in zip(servers, files, strict=True)
    }
    return files, commands


def server_script(server: McpServer) -> str:
    usual = f'PATH="{INSIDE}/{PACKAGES}/.bin:$PATH" HOME="$HOME" LANG=C.UTF-8'
    # So that they fail at once, and say why.
    offline = "npm_config_offline=true UV_OFFLINE=1"
    words = [*(f"{name}={value}" for name, value in server.env.items()), *server.argv]
    return f"exec env -i {usual} {offline} {shlex.join(words)}\n"
