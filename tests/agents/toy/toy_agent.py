"""A third party's adapter, which brings its own protocol and dialect."""

import json
import secrets
import shutil
from pathlib import Path
from types import MappingProxyType

from bidbench.agents.base import Agent, Console, Launch, Notice, Program
from bidbench.gateway.protocol import Protocol, Reading
from bidbench.ledger.manifest import Traits
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import ParsedRequest, PartialCall, ShownResult
from bidbench.simulator.dialect import Dialect, Stream


class Toy(Agent, Console):
    name = "toy"
    package = "toy-cli"
    command = "toy-cli"
    efforts = ("low",)
    credentials = MappingProxyType({"TOY_API_KEY": ""})
    call_id_key = "id"

    def traits(self, version):
        return Traits(
            tool_prefix="",
            max_result_length=100_000,
            one_shot=True,
            departures=("It takes one prompt, so it is shown no case that has a caller.",),
        )

    def protocol(self, subject):
        return ToyProtocol()

    def program(self, modules):
        return None

    def program_at(self, command):
        node = Path(shutil.which("node")).resolve()
        return Program((str(node), str(command)), (node, command), command)

    def launch(self, brief):
        options = {
            "api": brief.gateway_url,
            "mcp": brief.bridge_url,
            "key": brief.placeholder,
            "model": brief.setting.model,
            "effort": brief.setting.effort,
            "limit": brief.budgets.output_tokens,
            "system": brief.system_prompt,
        }
        return Launch(brief.program.argv, {}, {"toy.json": json.dumps(options)})

    def console(self, brief):
        return self

    def prompt(self, text):
        return text.encode()

    def notice(self, line):
        return Notice("idle") if line == b"done\n" else None


class ToyProtocol(Protocol):
    name = "toy"

    def default_url(self, subject):
        return "https://toy.invalid"

    def is_inference(self, path):
        return path == "/toy/ask"

    def read_request(self, path, body):
        first, *rounds = body["history"]
        return ParsedRequest(
            model=body["model"],
            effort=body["effort"],
            output_tokens=body["limit"],
            streamed=True,
            tools=tuple(body["tools"]),
            said=(first["user"],),
            results=tuple(ShownResult(*result) for each in rounds for result in each["results"]),
        )

    def reading(self):
        return ToyReading()

    def is_context_full(self, status, body):
        return status == 413


class ToyReading(Reading):
    def feed(self, frame):
        event = json.loads(frame)
        self.model, self.error = event.get("model", self.model), event.get("error")
        self.text_parts.append(event.get("text", ""))
        if call := event.get("call"):
            self.calls.append(PartialCall(call["id"], call["name"], [json.dumps(call["args"])]))
        if "stop" in event:
            self.stop, self.usage, self.whole = event["stop"], Usage(**event["usage"]), True


class ToyDialect(Dialect):
    protocol = ToyProtocol()
    root = "/toy/ask"

    def position(self, body):
        return 0, len(body["history"]) - 1

    def stream(self, reply, asked):
        def frame(**fields):
            return f"data: {json.dumps(fields)}\n\n".encode()

        calls = [{"id": secrets.token_hex(8), "name": n, "args": a} for n, a in reply.calls]
        usage = {
            "prompt": reply.prompt_tokens,
            "cache_read": reply.cache_read_tokens,
            "output": reply.output_tokens,
        }
        contents = [frame(text=reply.text), *(frame(call=call) for call in calls)]
        return Stream(
            opening=[frame(model=reply.model or asked.model)],
            blocks=[[b"", content, b""] for content in contents],
            closing=[frame(stop=reply.stop, usage=usage)],
            error=frame(error="Overloaded"),
        )

    def error_body(self, reply):
        return {"error": reply.text}
