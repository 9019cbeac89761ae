"""One call for each completed attempt at a case with a rubric, unless it has had its reply."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

import anyio

from bidbench.controller.machine import Machine, open_machine
from bidbench.controller.resolve import (
    Endpoints,
    ResolvedSetting,
    check_builds,
    install_all,
    live_endpoints,
    resolve,
    scripted_endpoints,
)
from bidbench.controller.spending import cap_of, on_record, purse_of
from bidbench.errors import InputError
from bidbench.grading.graders.rubric import RubricGrader
from bidbench.grading.judgements import Judgements
from bidbench.grading.key import Key
from bidbench.isolation import choose_backend
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.outcomes import OUTCOMES, STRIKES_TO_STOP
from bidbench.ledger.records import Opened
from bidbench.ledger.transcript import Transcript
from bidbench.ledger.writer import Ledger
from bidbench.model import validate
from bidbench.replay.result import replay_attempt
from bidbench.simulator.judge import chance_judge
from bidbench.simulator.server import serve
from bidbench.suite.config import JUDGE, RUBRIC, Config, Setting
from bidbench.text import count

# A reply that can't be read is asked for once more.
_TRIES = 2


@dataclass(frozen=True)
class Unjudged:
    attempt: str
    grader: RubricGrader
    work: Transcript


@dataclass(frozen=True)
class Judge:
    """What the user allows the judge, for one `grade`."""

    say: Callable[[str], None]
    # By default, the cap that the run was last given.
    max_cost_usd: float | None = None
    base_url: str | None = None
    # The user's own `run` or `resume` has just used the run's addresses.
    trusts_run: bool = False

    def __call__(self, ledger: Ledger, keys: Mapping[str, Key], suite: Path | None) -> None:
        run = ledger.run
        judgements = Judgements(run, suite)
        if not (waiting := list(_unjudged(run, keys, judgements))):
            return
        config, cap_usd = self._config(run), self.max_cost_usd or cap_of(run)
        if cap_usd and not config.settings[0].prices:
            raise InputError("--max-cost: the run's config has no prices for its judge.")
        endpoints = self._endpoints(run, config)
        installs = install_all(config.settings, self.say)
        check_builds(run.manifest, installs)
        backend, simulated = choose_backend(config.sandbox), run.manifest.simulated
        who = "the simulated judge" if simulated else config.settings[0].model
        self.say(f"Asking {who} to judge {count(len(waiting), 'attempt')}.")

        async def ask_all() -> None:
            async with AsyncExitStack() as stack:
                reached = endpoints
                if simulated:
                    url = await stack.enter_async_context(serve(chance_judge))
                    reached = scripted_endpoints(config, url, {})
                purse = stack.enter_context(on_record(purse_of(run, cap_usd), ledger))
                machine = open_machine(backend, purse)
                judge = resolve(config, installs, reached)[JUDGE]
                asker = _Asker(await stack.enter_async_context(machine), judge, ledger, judgements)
                await asker.ask_all(iter(waiting), config.workers)

        anyio.run(ask_all)

    def _config(self, run: RunFolder) -> Config:
        """With the judge as its only setting."""
        config = run.manifest.config
        if config.judge is None:
            raise InputError(
                f"{run.path}: it began with no {RUBRIC}, so it has no judge. Run the suite again, "
                "or give --frozen."
            )
        url = self.base_url or (_address_of(run) if self.trusts_run else None)
        judge = validate(Setting, config.judge.model_dump() | {"base_url": url}, "--base-url")
        return config.model_copy(update={"settings": (judge,), "caller": None, "judge": None})

    def _endpoints(self, run: RunFolder, config: Config) -> Endpoints:
        """A run may be somebody else's, so its word alone never says where a credential goes."""
        if run.manifest.simulated and self.base_url:
            raise InputError(f"--base-url: {run.path} is simulated, and can't use a provider.")
        endpoints, used = live_endpoints(config, run.manifest.simulated), _address_of(run)
        if used and not self.base_url and endpoints and endpoints[JUDGE].url != used:
            raise InputError(
                f"{run.path}: its judge was at {used}. To send your credential and the rubric "
                f"there, give --base-url {used}"
            )
        return endpoints


@dataclass
class _Asker:
    machine: Machine
    judge: ResolvedSetting
    ledger: Ledger
    judgements: Judgements
    # Calls in a row that failed for a reason which the next would meet too.
    strikes: int = 0

    async def ask_all(self, waiting: Iterator[Unjudged], workers: int) -> None:
        async def work() -> None:
            while self.strikes < STRIKES_TO_STOP and (one := next(waiting, None)):
                await self._ask(one)

        async with anyio.create_task_group() as group:
            for _ in range(workers):
                group.start_soon(work)

    async def _ask(self, one: Unjudged) -> None:
        judge = self.judge.for_checks(f"{JUDGE}/{one.attempt}")
        for _ in range(_TRIES):
            answered = await self.machine.ask(judge, one.grader.question(one.work))
            summary = answered.played.summary
            self.judgements.seal(
                self.ledger, one.attempt, one.grader.text, answered.evidence, summary
            )
            is_general = OUTCOMES[summary.outcome].cause not in (None, "model", "budget")
            self.strikes = self.strikes + 1 if is_general else 0
            if summary.outcome != "completed" or one.grader.rulings(answered.played, one.work):
                return


def _unjudged(run: RunFolder, keys: Mapping[str, Key], judged: Judgements) -> Iterator[Unjudged]:
    for attempt, record in run.finished.items():
        slot = run.schedule.slots[attempt]
        for grader in keys[slot.case].graders:
            if isinstance(grader, RubricGrader) and record.summary.outcome == "completed":
                work = replay_attempt(run, slot).transcript
                if grader.verdict(work, judged.of(attempt)(grader.text)).ungraded:
                    yield Unjudged(attempt, grader, work)


def _address_of(run: RunFolder) -> str | None:
    return next((record.endpoints.get(JUDGE) for record in reversed(run.of_kind(Opened))), None)
