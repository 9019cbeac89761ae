"""What a plan could cost, is likely to cost, and can show."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import ceil, fsum
from pathlib import Path
from statistics import fmean

import numpy as np

from bidbench.controller.plan import Plan
from bidbench.controller.spending import SHORT_PROMPT_TOKENS
from bidbench.errors import BidbenchError
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.records import Finished
from bidbench.replay.cost import worst_usd
from bidbench.replay.terms import SHIPPED
from bidbench.stats.critical import shared_tail
from bidbench.stats.power import USUAL_NOISE
from bidbench.stats.stopping import tail_at_end
from bidbench.suite.case import Case
from bidbench.suite.config import Setting
from bidbench.suite.prices import Prices
from bidbench.suite.set_up import SET_UP

_RUNS_READ = 10


@dataclass(frozen=True)
class Likely:
    # As billed, with the prompt cache and any caller. None if a cost was unknown.
    usd: float | None
    time_s: float
    # The earlier runs that it rests on.
    runs: list[Path]


def worst_case_usd(plan: Plan) -> float | None:
    """If each source is read once, and every response allowed is of the greatest length."""
    config, budgets = plan.config, plan.config.budgets
    if any(setting.prices is None for setting in config.all_settings):
        return None

    @cache
    def conversation(prompt_tokens: int, responses: int, prices: Prices | None) -> float:
        out = budgets.output_tokens
        return fsum(worst_usd(prompt_tokens + n * out, out, prices) for n in range(responses))

    def every_setting(case: Case) -> Iterator[float]:
        prompts, turns = plan.prompts[case.id], case.caller.max_turns if case.caller else 1
        # No token is shorter than a byte. Rounding up lets cases share the sum.
        size = sum(
            len(text.encode()) for text in (prompts.system, prompts.task, *case.sources.values())
        )
        prompt_tokens = SHORT_PROMPT_TOKENS + 1000 * ceil(size / 1000)
        for setting in config.settings:
            if prompts.rules == SHIPPED:
                # The response that reaches the limit is paid for.
                most = config.workspace_budgets
                yield most.cost_usd + worst_usd(prompt_tokens, most.output_tokens, setting.prices)
                continue
            yield conversation(prompt_tokens, turns * budgets.responses, setting.prices)
            if config.caller and case.has_model_caller:
                yield conversation(prompt_tokens, turns, config.caller.prices)

    return config.repeats * fsum(usd for case in plan.cases for usd in every_setting(case))


def likely(plan: Plan, folders: Iterable[Path], simulated: bool) -> Likely | None:
    """From the newest run in `folders` in which each setting attempted some of these cases."""
    digests, found = {case.id: case.digest for case in plan.cases}, {}
    for run in _newest_runs(folders):
        past = _attempts(run, digests) if run.manifest.simulated == simulated else {}
        for setting in plan.config.settings:
            if setting.name not in found and (records := past.get(_who(setting))):
                found[setting.name] = run.path, records
        if len(found) == len(plan.config.settings):
            attempts = len(plan.cases) * plan.config.repeats
            usd, time_s = (
                attempts * fsum(fmean(map(measure, records)) for _, records in found.values())
                for measure in (_billed_usd, _taken_s)
            )
            workers = min(plan.config.workers, len(plan.schedule))
            runs = list(dict.fromkeys(path for path, _ in found.values()))
            return Likely(None if np.isnan(usd) else usd, time_s / workers, runs)
    return None


def smallest_difference(plan: Plan) -> float | None:
    """In score, between one setting and each of the others. None without delivery cases."""
    cases = [case for case in plan.cases if case.kind == "delivery"]
    if not cases:
        return None
    sizes, weights = Counter(case.workflow for case in cases), defaultdict[str, float](float)
    for case in cases:
        weights[case.cluster] += 1 / (sizes[case.workflow] * len(sizes))
    settings = np.eye(max(len(plan.config.settings), 2))
    tail = shared_tail(settings[1:] - settings[0])
    if plan.stop_early and plan.stop_early.rounds:
        tail = tail_at_end(plan.stop_early, len(settings), dropped=False)
    worth = 1 / fsum(weight**2 for weight in weights.values())
    repeats = plan.config.repeats * len(cases) / len(weights)
    return USUAL_NOISE.smallest_difference(worth, repeats, tail)


def _newest_runs(folders: Iterable[Path]) -> Iterator[RunFolder]:
    ledgers = {path.resolve(): path for folder in folders for path in folder.glob(f"*/{LEDGER}")}
    for ledger in sorted(ledgers.values(), key=lambda path: -path.stat().st_mtime)[:_RUNS_READ]:
        with suppress(BidbenchError, OSError):
            yield RunFolder(ledger.parent)


def _attempts(run: RunFolder, digests: dict[str, str]) -> dict[tuple[str, ...], list[Finished]]:
    who, found = {s.name: _who(s) for s in run.manifest.config.settings}, defaultdict(list)
    for id, record in run.finished.items():
        slot = run.schedule.slots[id]
        if run.manifest.cases[slot.case] == digests.get(slot.case) and not record.summary.is_lost:
            found[who[slot.setting]].append(record)
    return found


def _who(setting: Setting) -> tuple[str, ...]:
    set_up = setting.model_dump_json(include=set(SET_UP))
    return setting.agent, setting.model, setting.effort, set_up


def _billed_usd(record: Finished) -> float:
    costs = (
        part.cost_usd if part.cost_cached_usd is None else part.cost_cached_usd
        for part in (record.summary, record.summary.caller)
        if part
    )
    return fsum(np.nan if usd is None else usd for usd in costs)


def _taken_s(record: Finished) -> float:
    parts = (record.summary, record.summary.caller)
    return (record.startup_s or 0) + fsum(part.elapsed_s or 0 for part in parts if part)
