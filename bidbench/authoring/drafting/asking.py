"""Putting a question to the model, with one chance to mend its answer."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar

from bidbench.agents import find_agent
from bidbench.controller.machine import Machine
from bidbench.controller.resolve import ResolvedSetting
from bidbench.errors import BidbenchError, CheckFailedError, InputError, StoppedError
from bidbench.grading.objects import UnreadableError, find_objects
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.ledger.records import Summary
from bidbench.paths import cache_dir
from bidbench.replay.cost import total_usd
from bidbench.suite.case import Case
from bidbench.text import well_formed

T = TypeVar("T")

_MEND = """

You have answered this once, and that answer is the source `answer`. Code found the faults below \
in it. Mend them, keep the rest, and give the whole answer again.

"""


@dataclass(frozen=True)
class Checked(Generic[T]):
    # What can be used of an answer, in spite of its faults.
    value: T | None
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question(Generic[T]):
    # policy or call
    step: str
    # The file that it is about.
    origin: Path
    prompt: str
    sources: dict[str, str]
    # It may raise InputError for an answer of which nothing can be used.
    check: Callable[[dict[str, Any]], Awaitable[Checked[T]]]
    # Sources that an earlier step drafted. A kept answer is still of use if they change.
    drafted: dict[str, str] = field(default_factory=dict)


class Drafter:
    """Keeps each paid answer outside the draft, since answers name real people."""

    def __init__(
        self, machine: Machine, resolved: ResolvedSetting, say: Callable[[str], None]
    ) -> None:
        self._machine = machine
        self._resolved = resolved
        self._say = say
        self._halt: BidbenchError | None = None
        self.summaries: list[Summary] = []
        self.kept: set[Path] = set()

    async def ask(self, question: Question[T]) -> tuple[T, tuple[str, ...]]:
        """What can be used of the answer, and the faults that remain."""
        file = self._file_of(question)
        if file.exists() and not self._resolved.endpoint.scripted:
            self._say(f"{question.origin}: using the answer that was paid for earlier.")
            self.kept.add(file)
            text = file.read_text(encoding="utf-8")
        else:
            text = await self._answer(question, question.prompt, {})
            self._keep(file, text)
        checked = await _checked(question, text)
        if checked.faults:
            self._say(f"{question.origin}: asking the model to mend: {checked.faults[0]}")
            checked = await self._mended(question, text, checked)
        if checked.value is None:
            raise CheckFailedError(
                f"{question.origin}: the model's answer can't be used: {' '.join(checked.faults)}"
            )
        return checked.value, checked.faults

    async def _mended(self, question: Question[T], text: str, first: Checked[T]) -> Checked[T]:
        prompt = question.prompt + _MEND + "\n".join(f"- {f:.1000}" for f in first.faults[:40])
        text = await self._answer(question, prompt, {"answer": text.strip() or "(It was empty.)"})
        second = await _checked(question, text)
        if second.value is None and first.value is not None:
            return first
        self._keep(self._file_of(question), text)
        return second

    async def _answer(self, question: Question[T], prompt: str, more: dict[str, str]) -> str:
        if self._halt:
            raise type(self._halt)(f"{question.origin}: not asked, as the provider had failed.")
        case = Case(
            id=question.step, prompt=prompt, sources=question.sources | question.drafted | more
        )
        resolved = self._resolved
        if why := find_agent(resolved.setting.agent).cannot_show(case, resolved.traits):
            raise InputError(f"{question.origin}: the CLI can't show this step whole: {why}.")
        played = (await self._machine.ask(resolved.labelled(question.step), case)).played
        self.summaries.append(summary := played.summary)
        if summary.outcome != "completed":
            raise self._failure(question.origin, summary)
        return well_formed(played.transcript.answer)

    def _failure(self, origin: Path, summary: Summary) -> BidbenchError:
        told = f"{origin}: the model gave no answer ({summary.outcome}): {summary.detail}"
        cause, endpoint = OUTCOMES[summary.outcome].cause, self._resolved.endpoint
        if cause == "budget":
            return CheckFailedError(
                f"{told}\nRaise the config's [budgets], or give a shorter file."
            )
        if cause == "model":
            return CheckFailedError(told)
        self._halt = (
            StoppedError(told)
            if cause == "infrastructure" and summary.outcome != "account_failed"
            else InputError(f"{told}\nCheck {endpoint.variable}, the address and the model.")
        )
        return self._halt

    def _file_of(self, question: Question[T]) -> Path:
        asked = [self._resolved.setting.model, question.prompt, question.sources]
        return cache_dir() / "drafting" / f"{sha256(json.dumps(asked).encode()).hexdigest()}.txt"

    def _keep(self, file: Path, text: str) -> None:
        if not self._resolved.endpoint.scripted:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
            self.kept.add(file)

    def cost(self) -> str:
        if self._resolved.endpoint.scripted:
            return "Cost: nothing. The drafter was simulated."
        summaries = self.summaries
        costs = [summary.cost_usd for summary in summaries if summary.cost_usd is not None]
        responses = f"Responses: {sum(summary.responses for summary in summaries):,}."
        if summaries and not costs:
            return f"Cost: unknown, for want of prices or of reported usage. {responses}"
        bound = "at least " if any(summary.cost_is_lower_bound for summary in summaries) else ""
        return f"Cost: {bound}${total_usd(costs):,.4f} at uncached API prices. {responses}"


async def _checked(question: Question[T], text: str) -> Checked[T]:
    try:
        found = max(find_objects(text), key=lambda found: found.end - found.start, default=None)
        if found is None or found.value is None:
            return Checked(None, ("It is not one valid JSON object.",))
        if found.value.get("blocked") is True:
            return Checked(None, (f"It claims to be blocked: {found.value.get('missing')}",))
        return await question.check(found.value)
    except (InputError, UnreadableError) as error:
        return Checked(None, (str(error),))
