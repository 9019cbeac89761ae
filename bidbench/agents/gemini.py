"""Gemini CLI, through the Agent Client Protocol.

Its one-prompt mode would attach any `@file` of a prompt, and cut each result to 64 KiB.
"""

import json
import shutil
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from types import MappingProxyType
from typing import Any

from bidbench.agents.base import Agent, Brief, Console, Launch, Notice, Program
from bidbench.agents.profiles import for_gemini
from bidbench.agents.rpc import RpcConsole, request
from bidbench.errors import InputError
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.providers import provider_for
from bidbench.gateway.providers.google import Google
from bidbench.ledger.manifest import Traits
from bidbench.ledger.transcript import MAIN, SIDE, SUB_AGENT
from bidbench.replay.api import ShownResult
from bidbench.shapes import field, objects
from bidbench.suite.config import NO_EFFORT, Subject

_TRAITS = Traits(
    tool_prefix="mcp_bench_",
    max_result_length=500_000,
    extra_arguments=("wait_for_previous",),
    masks_after_bytes=256 << 10,
    forgets_empty_turns=True,
    departures=(
        "Each result is wrapped in <untrusted_context> tags, and an error in a sentence and JSON.",
        "Once a conversation holds 256 KiB, it shortens results that are more than three rounds "
        "of calls old. The attempt then ends as client_limit.",
        "After an empty response it forgets that turn. If a caller speaks again, the attempt ends "
        "as client_limit.",
        "It runs the calls of one response one after another, and adds to each tool an argument, "
        "wait_for_previous, which is ignored.",
        "It refuses arguments that don't fit a tool's schema itself, in its own words.",
        "It would take a prompt that begins with / or $ for a command, so such a prompt is given "
        "a zero-width space before it.",
    ),
)
# Longer than any deadline, so that only bidbench's own clock ends an attempt.
_NEVER_MS = 2 * 86_400 * 1000
_GENERAL = {
    "enableAutoUpdate": False,
    "enableAutoUpdateNotification": False,
    "maxAttempts": 1,
    "retryFetchErrors": False,
}
_COMMON_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": _GENERAL,
    "model": {"requestTimeoutMs": _NEVER_MS},
}
_SETTINGS = _COMMON_SETTINGS | {
    "general": _GENERAL | {"topicUpdateNarration": False, "plan": {"enabled": False}},
    "experimental": {"enableAgents": False},
    "skills": {"enabled": False},
    "hooksConfig": {"enabled": False},
    "context": {"includeDirectoryTree": False},
    "model": {"disableLoopDetection": True, "requestTimeoutMs": _NEVER_MS},
}
# Its names for the work that it gives to other models.
_SIDE_JOBS = """agent-history-provider-summarizer chat-compression-2.5-flash
    chat-compression-2.5-flash-lite chat-compression-2.5-pro chat-compression-3-flash
    chat-compression-3-pro chat-compression-3.1-flash-lite chat-compression-default
    gemini-3-flash-base gemini-3-flash-preview loop-detection-double-check summarizer-default
    summarizer-shell"""
# How many tokens of results are safe from a second kind of masking, which no setting turns off.
_EXPERIMENTS = {"flags": [{"flagId": 45758817, "intValue": str(10**9)}]}


class Gemini(Agent):
    name = "gemini"
    package = "@google/gemini-cli"
    command = "gemini"
    default_version = "0.72.0"
    efforts = ("minimal", "low", "medium", "high")
    usual_efforts = ("low", "medium", "high")
    credentials = MappingProxyType({"GEMINI_API_KEY": "AIza"})
    skills_folder = ".gemini/skills"
    # Without this it parses a result's text as JSON, and fails on a number or a list.
    structured_content = MappingProxyType({})

    def traits(self, version: str) -> Traits:
        return _TRAITS

    def is_own_model(self, name: str) -> bool:
        return name.startswith("gemini-")

    def protocol(self, subject: Subject) -> Protocol:
        return provider_for(subject, Google, _GeminiOnTheWire)

    def program(self, modules: Path) -> Program | None:
        folder = (modules / self.package).resolve()
        if not (script := folder / "bundle" / "gemini.js").is_file():
            return None
        if (found := shutil.which("node")) is None:
            raise InputError("gemini needs Node.js 20 or later, and there is no node on the PATH.")
        node = Path(found).resolve()
        return Program((str(node), str(script)), (node, folder), script.parent)

    def launch(self, brief: Brief) -> Launch:
        server = {"httpUrl": brief.bridge_url, "trust": True, "timeout": _NEVER_MS}
        settings = _SETTINGS | {
            "tools": {"core": [_TRAITS.tool_prefix + name for name in brief.tools]},
            "mcpServers": {"bench": server},
            "modelConfigs": {"customOverrides": [_as_configured(brief)]},
        }
        files = {
            ".gemini/settings.json": json.dumps(settings),
            "experiments.json": json.dumps(_EXPERIMENTS),
            "system.txt": brief.system_prompt,
        }
        env = {
            "GEMINI_EXP": str(brief.home / "experiments.json"),
            "GEMINI_SYSTEM_MD": str(brief.home / "system.txt"),
        }
        return _acp_server(brief, env, files)

    def launch_as_shipped(self, brief: Brief) -> Launch:
        setting, overrides = brief.setting, [_as_configured(brief)]
        overrides += [
            {"match": {"model": job}, "modelConfig": {"model": setting.model}}
            for job in ([] if setting.other_models else _SIDE_JOBS.split())
        ]
        settings = _COMMON_SETTINGS | {"modelConfigs": {"customOverrides": overrides}}
        if not setting.web_search:
            settings["tools"] = {"exclude": ["google_web_search", "web_fetch"]}
        files, servers = for_gemini(brief)
        files[".gemini/settings.json"] = json.dumps(settings | servers)
        return _acp_server(brief, {}, files, "--approval-mode=yolo")

    def console(self, brief: Brief) -> Console:
        return _Acp(brief.workspace or brief.home, may_ask=brief.workspace is not None)


def _as_configured(brief: Brief) -> dict[str, object]:
    setting = brief.setting
    generation: dict[str, object] = {"maxOutputTokens": brief.budgets.output_tokens}
    if setting.effort != NO_EFFORT:
        generation["thinkingConfig"] = {"thinkingLevel": setting.effort.upper()}
    return {"match": {"model": setting.model}, "modelConfig": {"generateContentConfig": generation}}


def _acp_server(
    brief: Brief, own_env: Mapping[str, str], files: Mapping[str, str], *options: str
) -> Launch:
    env = {
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GOOGLE_GEMINI_BASE_URL": brief.gateway_url,
        brief.credential_variable: brief.placeholder,
        **own_env,
    }
    argv = (*brief.program.argv, "--acp", f"--model={brief.setting.model}", *options)
    return Launch(argv, env, files)


class _GeminiOnTheWire:
    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        if is_error:
            return _error_content(shown.text) == [{"type": "text", "text": text}]
        escaped = text.replace("</untrusted_context>", "&lt;/untrusted_context&gt;")
        wrapped = f"<untrusted_context>\n{escaped}\n</untrusted_context>"
        return shown.text == wrapped and not shown.is_error

    def is_argument_error(self, shown: ShownResult) -> bool:
        return bool(shown.is_error) and shown.text.startswith(("params ", "params/"))

    def conversation(self, headers: Mapping[str, str], body: Any) -> str:
        """No header tells. Only a sub-agent can complete a task, and a side call has no tools."""
        tools = [
            each.get("name")
            for group in objects(body, "tools")
            for each in objects(group, "functionDeclarations")
        ]
        if "complete_task" in tools:
            task = json.dumps(objects(body, "contents")[:1])
            return f"{SUB_AGENT} {sha256(task.encode()).hexdigest()[:16]}"
        return MAIN if tools else SIDE


def _error_content(text: str) -> object:
    """After a sentence come the call and its response, both as JSON."""
    try:
        call = text.partition("reported tool error for function call: ")[2]
        _, end = json.JSONDecoder().raw_decode(call)
        response = json.loads(call[end:].removeprefix(" with response: "))
    except (ValueError, RecursionError):
        return None
    match response:
        case [{"functionResponse": {"response": {"content": content}}}]:
            return content
    return None


class _Acp(RpcConsole):
    def __init__(self, folder: Path, may_ask: bool) -> None:
        self._folder, self.may_ask = folder, may_ask
        self._session = ""

    def greeting(self) -> bytes:
        return request("initialize", protocolVersion=1, clientCapabilities={})

    def answered(self, method: str, result: Any) -> Notice | bytes:
        if method == "initialize":
            return request("session/new", cwd=str(self._folder), mcpServers=[])
        if method == "session/new":
            self._session = field(result, "sessionId", str)
        # It gives this reason when a request would overflow the context, not at the output limit.
        elif field(result, "stopReason", str) == "max_tokens":
            return Notice("context", "the context is full")
        return Notice("idle")

    def prompt(self, text: str) -> bytes:
        like_a_command = text.replace("\ufeff", "").lstrip().startswith(("/", "$"))
        said = [{"type": "text", "text": "\u200b" + text if like_a_command else text}]
        return request("session/prompt", sessionId=self._session, prompt=said)
