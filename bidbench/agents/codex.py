"""Codex CLI, through its app server, which fetches its tools before the prompt and takes many."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from bidbench.agents.base import Agent, Brief, Console, Launch, Notice, Program
from bidbench.agents.install import output_of
from bidbench.agents.profiles import for_codex, listed_by_codex
from bidbench.agents.rpc import RpcConsole, notification, request
from bidbench.errors import InputError
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.providers import provider_for
from bidbench.gateway.providers.openai import OpenAI
from bidbench.ledger.manifest import Traits
from bidbench.ledger.transcript import COMPACTION, MAIN, SIDE, SUB_AGENT
from bidbench.replay.api import ShownResult
from bidbench.shapes import MalformedError, field, objects, optional, parse_exactly
from bidbench.suite.config import NO_EFFORT, Subject
from bidbench.text import well_formed

_HEADING = re.compile(r"Wall time: [\d.]+ seconds\nOutput:\n")
_UNREADABLE = re.compile(_HEADING.pattern + r"err: .* at line \d+ column \d+|unsupported call: .*")
_TRAITS = Traits(
    tool_prefix="mcp__bench__",
    max_result_length=500_000,
    extra_tools=("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
    needs_output_limit=True,
    departures=(
        "Three tools that list and read MCP resources can't be removed. They find nothing, and "
        "their calls count against the tool budget.",
        "Each result is headed by the time that its call took, and an error is not marked as one.",
        "It has no setting for the output limit, so the gateway adds max_output_tokens.",
        "Its model catalog is edited so that tools are called directly, several in a response. By "
        "default most of its models call them from a script, whose output is cut short.",
    ),
)
_DIRECT_TOOLS: dict[str, object] = {
    "tool_mode": "direct",
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "multi_agent_version": None,
    # The lite form of a request forbids parallel calls, which the budget of responses counts on.
    "use_responses_lite": False,
}
# These need the network or a daemon, or run at the provider.
_FEATURES_NEVER_ON = """apps browser_use computer_use daemon_auto_start daemon_updates
    image_generation plugins remote_plugin tool_suggest unbounded_connection_retries
    workspace_dependencies"""
_FEATURES_OFF = "goals hooks shell_snapshot shell_tool sleep_tool unified_exec view_image"
# Longer than any deadline, so that only bidbench's own clock ends an attempt.
_NEVER_S = 2 * 86_400
_COMMON_CONFIG = {
    "model_provider": "gateway",
    "approval_policy": "never",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    "model_providers.gateway.name": "gateway",
    "model_providers.gateway.wire_api": "responses",
    "model_providers.gateway.request_max_retries": 0,
    "model_providers.gateway.stream_max_retries": 0,
    "model_providers.gateway.stream_idle_timeout_ms": _NEVER_S * 1000,
    **{f"features.{name}": False for name in _FEATURES_NEVER_ON.split()},
}
_CONFIG = {
    "tool_output_token_limit": 1_000_000,
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "include_apps_instructions": False,
    "include_collaboration_mode_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "agents.enabled": False,
    "mcp_servers.bench.required": True,
    "mcp_servers.bench.default_tools_approval_mode": "approve",
    "mcp_servers.bench.startup_timeout_sec": _NEVER_S,
    "mcp_servers.bench.tool_timeout_sec": _NEVER_S,
    **{f"features.{name}": False for name in _FEATURES_OFF.split()},
}


class Codex(Agent):
    name = "codex"
    package = "@openai/codex"
    command = "codex"
    default_version = "0.177.4"
    efforts = ("low", "medium", "high", "xhigh", "max")
    credentials = MappingProxyType({"OPENAI_API_KEY": "sk-"})
    skills_folder = ".agents/skills"
    call_id_key = "callId"

    def traits(self, version: str) -> Traits:
        return _TRAITS

    def is_own_model(self, name: str) -> bool:
        return name.startswith(("gpt-", "codex-")) and not name.startswith("gpt-oss")

    def protocol(self, subject: Subject) -> Protocol:
        return provider_for(subject, OpenAI, _CodexOnTheWire)

    def program(self, modules: Path) -> Program | None:
        # A global install keeps the package for this platform inside the main one.
        for folder in (modules, modules / self.package / "node_modules"):
            for found in sorted(folder.glob("@openai/codex-*/vendor/*/bin/codex")):
                binary = found.resolve()
                vendor = binary.parents[1]
                helpers = [*vendor.glob("codex-p*"), *binary.parent.glob("codex-*")]
                return Program((str(binary),), (binary,), binary, tuple(sorted(helpers)))
        return None

    def launch(self, brief: Brief) -> Launch:
        config = _CONFIG | {
            "model_catalog_json": str(brief.home / "models.json"),
            "model_instructions_file": str(brief.home / "system.txt"),
            "mcp_servers.bench.url": brief.bridge_url,
        }
        files = {
            "models.json": _catalog(brief.program, brief.setting.model),
            "system.txt": brief.system_prompt,
        }
        return _app_server(brief, config, files)

    def launch_as_shipped(self, brief: Brief) -> Launch:
        config: dict[str, object] = {
            # It is in a sandbox already, in which it could not make its own.
            "sandbox_mode": "danger-full-access",
            "web_search": "live" if brief.setting.web_search else "disabled",
            f'projects."{brief.workspace}".trust_level': "trusted",
        }
        if brief.system_prompt:
            config["developer_instructions"] = brief.system_prompt
        files, servers = for_codex(brief)
        return _app_server(brief, config | servers, files)

    def console(self, brief: Brief) -> Console:
        return _AppServer(as_shipped=brief.workspace is not None)


def _app_server(brief: Brief, own: Mapping[str, object], files: Mapping[str, str]) -> Launch:
    setting = brief.setting
    config = _COMMON_CONFIG | {
        "model": setting.model,
        "model_providers.gateway.base_url": f"{brief.gateway_url}/v1",
        "model_providers.gateway.env_key": brief.credential_variable,
        **own,
    }
    if setting.effort != NO_EFFORT:
        config["model_reasoning_effort"] = setting.effort
    # JSON spells these values as TOML does.
    lines = (f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in config.items())
    argv = (*brief.program.argv, "app-server", "--strict-config")
    env = {brief.credential_variable: brief.placeholder}
    return Launch(argv, env, {".codex/config.toml": "".join(lines), **files})


@cache
def _catalog(program: Program, model: str) -> str:
    """The CLI's own entry for a model, less the tools that it brings."""
    try:
        entries = objects(
            parse_exactly(output_of(program, "debug", "models", "--bundled")), "models"
        )
        own = [
            each | _DIRECT_TOOLS for each in entries if model.startswith(field(each, "slug", str))
        ]
    except MalformedError:
        raise InputError(f"version: {program.hashed} did not list its models.") from None
    if not own:
        known = ", ".join(entry["slug"] for entry in entries)
        raise InputError(f"model: this version of codex does not know {model}. It has {known}.")
    return json.dumps({"models": own})


class _CodexOnTheWire:
    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        heading = _HEADING.match(shown.text)
        return heading is not None and shown.text[heading.end() :] == text

    def is_argument_error(self, shown: ShownResult) -> bool:
        return _UNREADABLE.fullmatch(shown.text) is not None

    def listed_by_name(self, body: Any) -> list[str]:
        return listed_by_codex(body)

    def conversation(self, headers: Mapping[str, str], body: Any) -> str:
        if '"request_kind":"compaction"' in headers.get("x-codex-turn-metadata", ""):
            return COMPACTION
        if "x-openai-subagent" in headers:
            return f"{SUB_AGENT} {headers.get('thread-id', '')}"
        return MAIN if "thread-id" in headers else SIDE


class _AppServer(RpcConsole):
    def __init__(self, as_shipped: bool) -> None:
        self.may_ask = as_shipped
        # A sub-agent begins from its parent's stored history.
        self._ephemeral = not as_shipped
        self._thread = ""

    def greeting(self) -> bytes:
        return request("initialize", clientInfo={"name": "bidbench", "version": "1"})

    def answered(self, method: str, result: Any) -> Notice | bytes | None:
        match method:
            case "initialize":
                start = request("thread/start", ephemeral=self._ephemeral)
                return notification("initialized") + start
            case "thread/start":
                self._thread = field(field(result, "thread", dict), "id", str)
                return Notice("idle")
        return None

    def prompt(self, text: str) -> bytes:
        said = [{"type": "text", "text": well_formed(text)}]
        return request("turn/start", threadId=self._thread, input=said)

    def told(self, method: str, params: Any) -> Notice | None:
        if method != "turn/completed" or field(params, "threadId", str) != self._thread:
            return None
        if not (error := optional(field(params, "turn", dict), "error", dict)):
            return Notice("idle")
        full = error.get("codexErrorInfo") == "contextWindowExceeded"
        return Notice("context" if full else "error", f"{error.get('message')!s:.300}")
