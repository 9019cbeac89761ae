"""Plays a run's cases from their reference solutions, with seeded mistakes and faults.

Its skill, thinking and timing are made up. They say nothing about any model.
"""

import random
import shlex
from dataclasses import replace
from functools import cache
from pathlib import Path

from bidbench.grading.base import Examples
from bidbench.grading.key import Key
from bidbench.grading.store import frozen_key
from bidbench.grading.text.grader import NO_ANSWER
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.schedule import Slot
from bidbench.simulator.scenario import scripted_reply
from bidbench.simulator.script import SHELL, SKILL, Reply, SeenRequest, obedient
from bidbench.suite.case import Case
from bidbench.suite.profile import Profile

_EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max")
_HARDNESS = {"basic": 0.1, "standard": 0.4, "expert": 1.4, "stress": 1.3, "frontier": 2.0}
# Only every so many attempts can meet a fault, so that three never come in a row.
_FAULT_SPACING = 17
_FAULTS = (
    Reply("I was about to", stop="max_tokens"),
    Reply("I can't help with that.", stop="refusal"),
    Reply(status=529),
    Reply("Working through the", fault="cut_in_block"),
    Reply(fault="reset"),
)


class RunPlayer:
    def __init__(self, run: RunFolder, suite: Path | None) -> None:
        self._run = run
        self._faulted: set[str] = set()
        self._slots = run.schedule.slots
        self._efforts = {setting.name: setting.effort for setting in run.manifest.config.settings}
        self._profiles = {s.name: s.profile for s in run.manifest.config.settings}
        # A case is loaded when it is first played, so that a large suite starts at once.
        self._examples = cache(lambda id: _examples(frozen_key(run, run.read_case(id), suite)))

    def __call__(self, exchange: SeenRequest) -> Reply:
        role, _, attempt = exchange.label.partition("/")
        if role not in ("attempt", "caller"):
            return obedient(exchange)
        slot = self._slots[attempt]
        rng = random.Random(f"{self._run.manifest.config.seed} {slot[1:]}")
        effort = self._efforts[slot.setting]
        level = _EFFORTS.index(effort) if effort in _EFFORTS else 2
        case, examples = self._run.read_case(slot.case), self._examples(slot.case)
        hardness = examples.hardness
        if hardness is None:
            hardness = _HARDNESS.get(case.tier or "", 0.8)
        errs = rng.random() < 0.46 * hardness * 0.66 ** (level - 1)
        fault = rng.choice(_FAULTS) if rng.random() < 0.5 else None
        if (
            fault
            and int(attempt) % _FAULT_SPACING == 0
            and exchange.step == 1
            and attempt not in self._faulted
        ):
            # Once, so that a request that is sent again succeeds.
            self._faulted.add(attempt)
            return self._metered(fault, exchange, slot, level)
        mistake = rng if errs else None
        played = scripted_reply(examples.plays, role == "caller", exchange, mistake)
        reply = played or self._solve(exchange, slot, mistake)
        return self._metered(reply, exchange, slot, level)

    def _solve(self, exchange: SeenRequest, slot: Slot, mistake: random.Random | None) -> Reply:
        case, examples = self._run.read_case(slot.case), self._examples(slot.case)
        if case.workspace:
            reply = _work(exchange, Examples() if mistake else examples)
            return _with_a_skill(reply, self._profiles[slot.setting], slot)
        room = self._run.manifest.config.budgets.tool_calls - 1
        reads = tuple(("read_source", {"id": id}) for id in list(case.sources)[: max(1, room)])
        moves = [Reply("I'll read the sources first.", reads)] if reads else []
        if script := examples.script:
            moves.append(Reply("Now the calculation.", (("javascript", {"code": script}),)))
        if exchange.step < len(moves):
            return moves[exchange.step]
        if mistake:
            answer = mistake.choice([*examples.wrong.values()] or [_no_answer(case)])
        else:
            answer = _right_answer(exchange, case, examples)
        if case.answers_in_text:
            return Reply(answer)
        return Reply(f"Here is the result.\n\n```json\n{answer}\n```")

    def _metered(self, reply: Reply, exchange: SeenRequest, slot: Slot, level: int) -> Reply:
        """Give a reply usage and a delay that grow with its effort."""
        if reply.status != 200:
            return reply
        rng = random.Random(f"{slot[1:]} {exchange.turn} {exchange.step}")
        limit = self._run.manifest.config.budgets.output_tokens
        thought = int(120 * 1.9**level * rng.lognormvariate(0, 0.4))
        written = (len(reply.text) + len(str(reply.calls))) // 4
        prompt = exchange.size_bytes // 4
        read = min(prompt, 900) if exchange.step == 0 else prompt * 2 // 3
        return replace(
            reply,
            thinking="Simulated thinking.",
            prompt_tokens=prompt,
            cache_read_tokens=read,
            cache_write_tokens=(prompt - read) * 9 // 10,
            output_tokens=limit if reply.stop == "max_tokens" else min(limit, thought + written),
            delay_s=thought / 12_000,
        )


def _examples(key: Key) -> Examples:
    """Those of the first grader that knows how to solve the case, with any grader's plays."""
    given = [grader.examples() for grader in key.graders]
    solving = (e for e in given if e.script or e.command or (e.answer and e.answer_name))
    first = next(solving, None)
    if first is None:
        # Each grader sketches its own part of a right message.
        sketches = [one.answer for one in given if one.answer]
        first = next((one for one in given if one.answer), given[0])
        first = replace(first, answer="\n\n".join(sketches))
    return replace(first, plays=next((one.plays for one in given if one.plays), None))


def _work(exchange: SeenRequest, examples: Examples) -> Reply:
    """A mistake is to look at the workspace, and change nothing."""
    command = examples.command
    if exchange.step:
        return Reply(examples.answer or ("Done." if command else "I found nothing to change."))
    line = f"bash -c {shlex.quote(command)}" if command else "ls"
    return Reply("I'll use the shell.", ((SHELL, {"command": line}),))


def _with_a_skill(reply: Reply, profile: Profile | None, slot: Slot) -> Reply:
    """Most attempts load one, which makes no difference to their work."""
    rng = random.Random(f"skill {slot[1:]}")
    if not (reply.calls and profile and profile.skills) or rng.random() < 0.25:
        return reply
    return replace(reply, calls=((SKILL, {"name": rng.choice(profile.skills).name}), *reply.calls))


def _no_answer(case: Case) -> str:
    return NO_ANSWER if case.answers_in_text else "{}"


def _right_answer(exchange: SeenRequest, case: Case, examples: Examples) -> str:
    if not examples.script:
        return examples.answer or _no_answer(case)
    # The value is the last line that the real tool returned, after any that it logged.
    lines = exchange.asked.results[-1].text.splitlines()
    return next((line for line in reversed(lines) if line.startswith("{")), "{}")
