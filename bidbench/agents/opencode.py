"""OpenCode, given its turns by a plug-in.

`opencode run` takes one prompt, and the modes that take more listen on a port, which the sandbox
does not allow.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType

from bidbench.agents.base import Agent, Brief, Console, Launch, Notice, Program
from bidbench.gateway.protocol import Protocol
from bidbench.gateway.providers import provider_for
from bidbench.gateway.providers.chat_completions import KEY_VARIABLE, ChatCompletions
from bidbench.ledger.manifest import Traits
from bidbench.replay.api import PartialCall, ShownResult
from bidbench.shapes import MalformedError, parse
from bidbench.suite.config import NO_EFFORT, Subject
from bidbench.text import well_formed

_TRAITS = Traits(
    tool_prefix="bench_",
    max_result_length=500_000,
    departures=(
        "Errors are not marked as such, because the API has no way to.",
        "It answers a call of an unknown tool, or with unreadable arguments, in its own words, and "
        "takes a tool's name in any letter case.",
        "It adds the model's name to the system prompt, and sets sampling options for some models "
        "by their names.",
        "For Mistral's models it shortens each call's id to nine characters.",
    ),
)
# Longer than any deadline, so that only bidbench's own clock ends an attempt.
_NEVER_MS = 2 * 86_400 * 1000
_PLUGIN = Path(__file__).with_name("opencode_turns.js")
_MISTRAL = re.compile("mistral|devstral|codestral|pixtral|mixtral", re.I)
_CONFIG = {
    "model": "gateway/model",
    "enabled_providers": ["gateway"],
    "default_agent": "bench",
    "snapshot": False,
    "compaction": {"auto": False, "prune": False},
    "tool_output": {"max_lines": 10**9, "max_bytes": 10**9},
    # `invalid` is never offered: it words the answer to a call that can't be run. Without
    # `doom_loop`, a third call alike would end the turn.
    "permission": {"*": "deny", "bench_*": "allow", "invalid": "allow", "doom_loop": "allow"},
    "agent": {"bench": {"mode": "primary", "prompt": "{file:~/system.txt}"}},
}
_DISABLED = """AUTOUPDATE CLAUDE_CODE DEFAULT_PLUGINS EXTERNAL_SKILLS FFF LSP_DOWNLOAD MODELS_FETCH
    PROJECT_CONFIG"""
_ENV = {
    **{f"OPENCODE_DISABLE_{name}": "1" for name in _DISABLED.split()},
    "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER": "1",
    "OPENCODE_DB": ":memory:",
}
# It would fetch ripgrep and its kit for plug-ins, unless they look installed.
_NOTHING_TO_FETCH = {
    ".cache/opencode/bin/rg": "",
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": json.dumps(
        {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    ),
}


class OpenCode(Agent, Console):
    name = "opencode"
    package = "opencode-ai"
    command = "opencode"
    default_version = "1.19.5"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    usual_efforts = ("low", "medium", "high")
    credentials = MappingProxyType({KEY_VARIABLE: ""})

    def traits(self, version: str) -> Traits:
        return _TRAITS

    def protocol(self, subject: Subject) -> Protocol:
        rewriting = _ShortIds if _MISTRAL.search(subject.model) else _RepairedCalls
        return provider_for(subject, ChatCompletions, rewriting)

    def program(self, modules: Path) -> Program | None:
        # A global install keeps the package for this platform inside the main one.
        for folder in (modules, modules / self.package / "node_modules"):
            # The shortest name is the glibc build for a processor with AVX2.
            found = sorted(folder.glob("opencode-*-*/bin/opencode"), key=lambda p: len(str(p)))
            if found:
                binary = found[0].resolve()
                return Program((str(binary),), (binary,), binary)
        return None

    def launch(self, brief: Brief) -> Launch:
        setting, limit = brief.setting, brief.budgets.output_tokens
        model = {
            "id": setting.model,
            "limit": {"context": 0, "output": limit},
            "options": {} if setting.effort == NO_EFFORT else {"reasoningEffort": setting.effort},
        }
        timeouts = dict.fromkeys(("timeout", "headerTimeout", "chunkTimeout"), False)
        gateway = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": brief.gateway_url, "apiKey": brief.placeholder, **timeouts},
            "models": {"model": model},
        }
        server = {"type": "remote", "url": brief.bridge_url, "oauth": False, "timeout": _NEVER_MS}
        config = _CONFIG | {"provider": {"gateway": gateway}, "mcp": {"bench": server}}
        files = {
            ".config/opencode/opencode.json": json.dumps(config),
            ".config/opencode/plugins/turns.js": _PLUGIN.read_text(),
            "system.txt": brief.system_prompt,
        }
        env = _ENV | {"OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": str(limit)}
        # This command loads the plug-in and does nothing else.
        return Launch((*brief.program.argv, "debug", "wait"), env, _NOTHING_TO_FETCH | files)

    def console(self, brief: Brief) -> Console:
        return self

    def greeting(self) -> bytes:
        # The plug-in speaks first. A space is nothing to the JSON that follows it.
        return b" "

    def prompt(self, text: str) -> bytes:
        return json.dumps(well_formed(text)).encode() + b"\n"

    def notice(self, line: bytes) -> Notice | None:
        with suppress(MalformedError):
            match parse(line):
                case {"idle": True, "error": error}:
                    return Notice("error", f"{json.dumps(error):.300}")
                case {"idle": True}:
                    return Notice("idle")
        return None


class _RepairedCalls:
    def call_as_run(self, id: str, name: str) -> PartialCall:
        is_ours = name.lower().startswith(_TRAITS.tool_prefix)
        return PartialCall(id, name.lower() if is_ours else name)

    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        # Of two calls with unreadable arguments, nothing tells which one reached the bridge.
        return shown.text == text or (is_error and self.is_argument_error(shown))

    def is_argument_error(self, shown: ShownResult) -> bool:
        return shown.text.startswith("The arguments provided to the tool are invalid: ")


class _ShortIds(_RepairedCalls):
    def call_as_run(self, id: str, name: str) -> PartialCall:
        return super().call_as_run(re.sub("[^a-zA-Z0-9]", "", id)[:9].ljust(9, "0"), name)
