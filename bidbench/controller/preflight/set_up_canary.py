"""Proves, against a scripted provider, that each part of a setting's set-up reaches the model."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from shlex import quote

from bidbench.agents.profiles import server_script
from bidbench.changes import side_by_side
from bidbench.controller.agent_process import LaunchError
from bidbench.controller.machine import Machine
from bidbench.controller.preflight.canary import CanaryResult, scripted_settings
from bidbench.controller.resolve import Installs, ResolvedSetting
from bidbench.environments import prompts_for
from bidbench.errors import first_error
from bidbench.ledger.events import Request
from bidbench.ledger.evidence import decode
from bidbench.ledger.records import CanaryCheck, now
from bidbench.ledger.transcript import Ran
from bidbench.paths import masked
from bidbench.reasons import Reason, because
from bidbench.replay.set_up import arrivals
from bidbench.simulator.script import CANARY_CALLS, SHELL
from bidbench.suite.case import LABELS, Case
from bidbench.suite.config import Config
from bidbench.suite.profile import McpServer

PLAIN_CASE = Case(id="canary", prompt="This is a check of your set-up.", answer="text")
# The rest of a workspace case decides which programs its sandbox has.
_OF_THE_TASK = {*LABELS, "prompt", "instructions", "workspace", "kind", "answer"}
_QUOTED_BYTES = 600


def samples_of(cases: Iterable[Case]) -> list[Case]:
    """One case for each kind of sandbox, with nothing to do in it."""
    samples = {}
    for case in cases:
        if case.workspace is None:
            samples[""] = PLAIN_CASE
        elif (kind := case.model_dump_json(exclude=_OF_THE_TASK)) not in samples:
            samples[kind] = case.model_copy(update={"prompt": PLAIN_CASE.prompt})
    return list(samples.values())


async def set_up_canaries(
    machine: Machine,
    config: Config,
    installs: Installs,
    variables: Mapping[str, str],
    samples: Sequence[Case],
) -> list[CanaryResult]:
    async with scripted_settings(config, installs, variables) as settings:
        set_up = [each for each in settings if each.setting.has_set_up]
        return await side_by_side(
            [partial(_canary, machine, each, case) for each in set_up for case in samples]
        )


async def _canary(machine: Machine, resolved: ResolvedSetting, case: Case) -> CanaryResult:
    checking, setting = resolved.for_checks("canary"), resolved.setting
    parts: Iterable[tuple[Reason, bool]] = ()
    try:
        answered = await machine.ask(checking, case, with_set_up=True)
    except* LaunchError as errors:
        evidence, fault = b"", because("error", error=masked(str(first_error(errors))))
    else:
        evidence, summary = answered.evidence, answered.played.summary
        fault = because("canary_ended", summary.reason, outcome=summary.outcome)
        sent = (entry.event for entry in decode(evidence) if isinstance(entry.event, Request))
        if first := next(sent, None):
            parts = list(arrivals(setting, resolved.protocol, first))
    servers = {server.name: server for server in setting.profile.servers} if setting.profile else {}
    if not evidence:
        # Codex does not start at all without a server, and names it.
        parts = [
            (because("part_server", name=n), False) for n in servers if f" {n}: " in str(fault)
        ]
    checks = []
    for part, arrived in parts:
        why = None if arrived else because("part_not_sent")
        if why and part.code == "part_server":
            why = await _started_alone(machine, checking, case, servers[str(part.facts["name"])])
        checks.append(CanaryCheck(claim=because("check_part", part), fault=why))
    if not evidence or (summary.outcome != "completed" and all(c.passed for c in checks)):
        checks.append(CanaryCheck(claim=because("check_set_up"), fault=fault))
    rules = prompts_for(case, resolved.budgets).rules
    return CanaryResult(setting.name, None, tuple(checks), evidence, now(), rules=rules)


async def _started_alone(
    machine: Machine, resolved: ResolvedSetting, case: Case, server: McpServer
) -> Reason:
    """No CLI passes on why a server failed."""
    script = f"timeout 20 sh -c {quote(server_script(server))} < /dev/null 2>&1"
    command = f"{script} | tail -c {_QUOTED_BYTES}"
    profile = resolved.setting.profile
    assert profile is not None
    idle = profile.model_copy(update={"servers": (), "skills": (), "agents": (), "memory": ""})
    setting = resolved.setting.model_copy(update={"profile": idle, "instructions": None})
    calls = json.dumps([{"tool": SHELL, "arguments": {"command": command}}])
    asking = case.model_copy(update={"prompt": CANARY_CALLS + calls})
    answered = await machine.ask(replace(resolved, setting=setting), asking, with_set_up=True)
    said = (step.text for step in answered.played.transcript.steps if isinstance(step, Ran))
    return because("server_said", text=" ".join(" ".join(said).split()))
