"""One CLI in one sandbox, with a gateway and a bridge of its own."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import anyio
from aiohttp import web

from bidbench.agents import find_agent
from bidbench.agents.base import Brief, Console, Notice, Program
from bidbench.environments.bridge import Bridge
from bidbench.environments.tool import Tool
from bidbench.errors import InputError
from bidbench.gateway.calls import ToolGate
from bidbench.gateway.checks import Rules
from bidbench.gateway.relay import MAX_REQUEST_BYTES, Relay
from bidbench.gateway.upstream import Endpoint, Upstream
from bidbench.gateway.wire import Wire
from bidbench.isolation import Box, Child, Policy, SandboxError, Sandboxes
from bidbench.ledger import events
from bidbench.ledger.transcript import Lane, Replied

# For a CLI to start, or to come to rest after a turn. Neither counts against the deadline.
_PATIENCE_S = 180
# A CLI can give a broken stream up just before the gateway sees how it ends.
_LAST_FRAMES_S = 2


class LaunchError(InputError):
    """A CLI never became ready for a prompt, so no attempt was started."""


@dataclass(frozen=True)
class Seat:
    """Who talks in a conversation, and to which provider."""

    rules: Rules
    program: Program
    endpoint: Endpoint


class Conversation:
    def __init__(self, seat: Seat, tools: Sequence[Tool], lane: Lane, upstream: Upstream) -> None:
        self.wire = Wire(seat.rules, lane)
        # Why the CLI can take no more prompts.
        self.gone: str | None = None
        self._seat = seat
        self._agent = agent = find_agent(seat.rules.setting.agent)
        self._tools = [tool.name for tool in tools]
        # Under Landlock the port is on the host's loopback, where only the CLI knows this path.
        self._root = f"/{secrets.token_hex(16)}"
        placeholder = agent.credentials.get(seat.endpoint.variable, "") + secrets.token_hex(32)
        self._relay = Relay(self.wire, upstream, seat.endpoint, placeholder)
        gate = ToolGate(self.wire, tools, agent.call_id_key)
        meta = agent.tool_meta(seat.rules.traits)
        self._bridge = Bridge(tools, meta, gate.call, agent.structured_content)
        self._child: Child
        self._console: Console
        self._idle = True
        # A one-shot CLI has made its first request, which is held until the attempt starts.
        self._held = False
        self._stderr = b""

    async def say(self, text: str) -> str | None:
        """Hand over a user turn. Returns what the model said in it, or None if it was cut short."""
        wire, referee = self.wire, self.wire.referee
        with anyio.move_on_after(_PATIENCE_S):
            await wire.changes.until(lambda: self._idle or self.gone or wire.over)
        if self.gone or not self._idle:
            wire.note(events.Stop("fault", self.gone or "the CLI never finished its last turn"))
        first_step, self._idle = len(referee.steps), False
        wire.note(events.Prompt(text, self._tools))
        if wire.over:
            return None
        if not referee.rules.traits.one_shot:
            self._child.stdin.write(self._console.prompt(text))
        budgets = referee.rules.budgets
        with anyio.move_on_after(budgets.deadline_s - referee.elapsed_s):
            await wire.changes.until(lambda: referee.turn_over or wire.over)
        if not referee.turn_over:
            wire.note(events.Stop("deadline", budgets.overdue))
            return None
        replies = (step for step in referee.steps[first_step:] if isinstance(step, Replied))
        return "\n\n".join(reply.text for reply in replies if reply.text)

    @asynccontextmanager
    async def launched(
        self, sandboxes: Sandboxes, system_prompt: str, first_prompt: str | None = None
    ) -> AsyncIterator[None]:
        """The CLI is running and has its tools. Afterwards nothing of it is left."""
        async with sandboxes.new() as box, anyio.create_task_group() as watchers:
            self._child = await self._start(box, system_prompt)
            self._greet(first_prompt)
            async with self._serving():
                watchers.start_soon(self._watch_output)
                watchers.start_soon(self._watch_errors)
                watchers.start_soon(self._watch_bridge)
                with anyio.move_on_after(_PATIENCE_S):
                    await self.wire.changes.until(lambda: self._ready or self.gone)
                if self.gone or not self._ready:
                    why = self.gone or f"it was not ready, with its tools, in {_PATIENCE_S} s"
                    raise LaunchError(f"{self._agent.name} did not start: {why}")
                yield
            watchers.cancel_scope.cancel()

    @property
    def _ready(self) -> bool:
        if self._seat.rules.traits.one_shot:
            return self._held
        return self._idle and self._bridge.listed.is_set()

    def _greet(self, first_prompt: str | None) -> None:
        stdin = self._child.stdin
        if not self._seat.rules.traits.one_shot:
            stdin.write(greeting := self._console.greeting())
            self._idle = not greeting
        elif first_prompt is None:
            raise LaunchError(
                f"caller: {self._agent.name} takes only one prompt, so it can't play a caller. "
                "Name another agent in the config's [caller]."
            )
        else:
            stdin.write(self._console.prompt(first_prompt))
            stdin.write_eof()

    async def _start(self, box: Box, system_prompt: str) -> Child:
        seat, url = self._seat, f"http://127.0.0.1:{box.port}{self._root}"
        brief = Brief(
            program=seat.program,
            setting=seat.rules.setting,
            budgets=seat.rules.budgets,
            system_prompt=system_prompt,
            tools=tuple(self._tools),
            home=box.home,
            gateway_url=f"{url}/api",
            bridge_url=f"{url}/mcp",
            credential_variable=seat.endpoint.variable,
            placeholder=self._relay.placeholder,
        )
        launch, self._console = self._agent.launch(brief), self._agent.console(brief)
        for name, text in launch.files.items():
            (box.home / name).parent.mkdir(parents=True, exist_ok=True)
            (box.home / name).write_text(text, encoding="utf-8")
        env = {"HOME": str(box.home), "TMPDIR": str(box.home), **launch.env}
        return await box.start(launch.argv, env, Policy(seat.program.readable))

    @asynccontextmanager
    async def _serving(self) -> AsyncIterator[None]:
        # A handler's faults become outcomes, so the server has nothing to say on the terminal.
        silent = logging.Logger("gateway", logging.CRITICAL)
        server = web.Server(self._route, access_log=None, logger=silent)
        listening = await asyncio.get_running_loop().create_server(
            server, sock=self._child.listener
        )
        try:
            yield
        finally:
            listening.close()
            await self.wire.quiet()
            for connection in server.connections:
                if connection.transport:
                    connection.transport.abort()

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.raw_path
        request = request.clone(client_max_size=MAX_REQUEST_BYTES)
        try:
            if path == f"{self._root}/mcp":
                return await self._bridge.handle(request)
            if path.startswith(gateway := f"{self._root}/api/"):
                return await self._to_provider(request, path[len(gateway) - 1 :])
        except ConnectionError:
            raise
        except Exception as error:
            self._fail(self._seat.endpoint.redact(f"the gateway failed: {error!r}")[:300])
            raise
        return web.Response(status=404)

    async def _to_provider(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        wire, rules = self.wire, self._seat.rules
        if rules.traits.one_shot and not wire.referee.turns and rules.protocol.is_inference(path):
            self._held = True
            wire.changes.announce()
            with wire.working():
                await wire.changes.until(lambda: wire.referee.turns)
        return await self._relay.handle(request, path)

    async def _watch_bridge(self) -> None:
        await self._bridge.listed.wait()
        self.wire.changes.announce()

    async def _watch_output(self) -> None:
        try:
            while line := await self._child.stdout.readline():
                if isinstance(heard := self._console.notice(line), bytes):
                    self._child.stdin.write(heard)
                elif heard:
                    await self._response_over()
                    self._heed(heard)
        except ValueError:
            return self._fail("the CLI wrote a line that is too long to read")
        except ConnectionError:
            pass
        try:
            code = await self._child.wait()
        except SandboxError as error:
            return self._fail(f"the sandbox was lost: {error}".rstrip("."))
        await self._response_over()
        said = self._stderr.decode(errors="replace").strip()
        return self._fail(f"the CLI exited with code {code}: {said}".rstrip(":. "))

    async def _response_over(self) -> None:
        with anyio.move_on_after(_LAST_FRAMES_S):
            await self.wire.changes.until(lambda: not self.wire.referee.responding)

    def _heed(self, notice: Notice) -> None:
        referee = self.wire.referee
        if not referee.turns:
            if notice.kind != "idle":
                self._fail(notice.detail)
        elif notice.kind == "context":
            self.wire.note(events.Stop("context", notice.detail))
        elif not referee.turn_over:
            self._fail(f"the CLI ended its turn early: {notice.detail}")
        self._idle = True
        self.wire.changes.announce()

    async def _watch_errors(self) -> None:
        with suppress(ConnectionError):
            while chunk := await self._child.stderr.read(1 << 16):
                self._stderr = (self._stderr + chunk)[-500:]

    def _fail(self, why: str) -> None:
        self.gone = self.gone or why
        if self.wire.live and not self.wire.referee.turn_over:
            self.wire.note(events.Stop("fault", why))
        self.wire.changes.announce()
