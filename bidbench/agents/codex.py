"""Codex CLI, through its app server, which fetches its tools before the prompt and takes many."""

import json
import re
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from bidbench.agents.base import Agent, Brief, Console, Launch, Notice, Program
from bidbench.agents.install import output_of
from bidbench.agents.rpc import RpcConsole, notification, request
from bidbench.errors import InputError
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.providers import provider_for
from bidbench.gateway.providers.openai import OpenAI
from bidbench.ledger.manifest import Traits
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
_FEATURES_OFF = """apps browser_use computer_use daemon_auto_start daemon_updates goals hooks
    image_generation plugins remote_plugin shell_snapshot shell_tool sleep_tool tool_suggest
    unbounded_connection_retries unified_exec view_image workspace_dependencies"""
# Longer than any deadline, so that only bidbench's own clock ends an attempt.
_NEVER_S = 2 * 86_400
_CONFIG = {
    "model_provider": "gateway",
    "tool_output_token_limit": 1_000_000,
    "approval_policy": "never",
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "check_for_update_on_startup": False,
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
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    "model_providers.gateway.name": "gateway",
    "model_providers.gateway.wire_api": "responses",
    "model_providers.gateway.request_max_retries": 0,
    "model_providers.gateway.stream_max_retries": 0,
    "model_providers.gateway.stream_idle_timeout_ms": _NEVER_S * 1000,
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
    call_id_key = "callId"

    def traits(self, version: str) -> Traits:
        return _TRAITS

    def is_own_model(self, name: str) -> bool:
        return name.startswith(("gpt-", "codex-")) and not name.startswith("gpt-oss")

    def protocol(self, subject: Subject) -> Protocol:
        return provider_for(subject, OpenAI, _HeadedResults)

    def program(self, modules: Path) -> Program | None:
        # A global install keeps the package for this platform inside the main one.
        for folder in (modules, modules / self.package / "node_modules"):
            for found in sorted(folder.glob("@openai/codex-*/vendor/*/bin/codex")):
                binary = found.resolve()
                return Program((str(binary),), (binary,), binary)
        return None

    def launch(self, brief: Brief) -> Launch:
        setting = brief.setting
        config = _CONFIG | {
            "model": setting.model,
            "model_catalog_json": str(brief.home / "models.json"),
            "model_instructions_file": str(brief.home / "system.txt"),
            "model_providers.gateway.base_url": f"{brief.gateway_url}/v1",
            "model_providers.gateway.env_key": brief.credential_variable,
            "mcp_servers.bench.url": brief.bridge_url,
        }
        if setting.effort != NO_EFFORT:
            config["model_reasoning_effort"] = setting.effort
        # JSON spells these values as TOML does.
        lines = (f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in config.items())
        files = {
            ".codex/config.toml": "".join(lines),
            "models.json": _catalog(brief.program, setting.model),
            "system.txt": brief.system_prompt,
        }
        env = {brief.credential_variable: brief.placeholder}
        return Launch((*brief.program.argv, "app-server", "--strict-config"), env, files)

    def console(self, brief: Brief) -> Console:
        return _AppServer()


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


class _HeadedResults:
    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        heading = _HEADING.match(shown.text)
        return heading is not None and shown.text[heading.end() :] == text

    def is_argument_error(self, shown: ShownResult) -> bool:
        return _UNREADABLE.fullmatch(shown.text) is not None


class _AppServer(RpcConsole):
    _thread = ""

    def greeting(self) -> bytes:
        return request("initialize", clientInfo={"name": "bidbench", "version": "1"})

    def answered(self, method: str, result: Any) -> Notice | bytes | None:
        match method:
            case "initialize":
                return notification("initialized") + request("thread/start", ephemeral=True)
            case "thread/start":
                self._thread = field(field(result, "thread", dict), "id", str)
                return Notice("idle")
        return None

    def prompt(self, text: str) -> bytes:
        said = [{"type": "text", "text": well_formed(text)}]
        return request("turn/start", threadId=self._thread, input=said)

    def told(self, method: str, params: Any) -> Notice | None:
        if method != "turn/completed":
            return None
        if not (error := optional(field(params, "turn", dict), "error", dict)):
            return Notice("idle")
        full = error.get("codexErrorInfo") == "contextWindowExceeded"
        return Notice("context" if full else "error", f"{error.get('message')!s:.300}")
