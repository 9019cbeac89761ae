"""What `run --dry-run` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from bidbench.controller import outlook
from bidbench.controller.plan import Plan
from bidbench.replay.set_up import usable_parts
from bidbench.replay.terms import SHIPPED
from bidbench.report.words import CASE_KINDS, about, usd
from bidbench.text import count, some


def describe(
    plan: Plan, simulated: bool, max_cost_usd: float | None, folders: Sequence[Path]
) -> Iterator[str]:
    """`folders` may hold earlier runs."""
    config = plan.config
    kinds = Counter(CASE_KINDS[case.kind] for case in plan.cases)
    sizes = {"case": len(plan.cases), "repeat": config.repeats, "setting": len(config.settings)}
    yield (
        f"{len(plan.schedule)} {'simulated ' if simulated else ''}attempts: "
        f"{' x '.join(count(amount, noun) for noun, amount in sizes.items())}, "
        f"{config.workers} at once, shuffled with seed {config.seed}."
    )
    yield (
        f"Cases of {plan.suite or 'the bundled suite'} "
        f"({', '.join(f'{amount} {kind}' for kind, amount in kinds.items())}): "
        f"{some([case.id for case in plan.cases])}."
    )
    yield "Settings:"
    for s in config.settings:
        unpriced = "" if s.prices else " (no prices, so its cost will be unknown)"
        yield f"  {s.name}: {s.model} at effort {s.effort} on {s.agent} {s.version}{unpriced}"
        if s.instructions:
            yield f"    with instructions of {count(len(s.instructions), 'character')}"
        if s.profile:
            memory = ["CLAUDE.md or AGENTS.md"] if s.profile.memory else []
            parts = memory + usable_parts(s.profile)
            yield f"    with the profile {s.profile.name}: {some(parts)}"
    for shipped in sorted({prompts.rules == SHIPPED for prompts in plan.prompts.values()}):
        most = config.workspace_budgets if shipped else config.budgets
        cost = f", {usd(config.workspace_budgets.cost_usd)} an attempt" if shipped else ""
        yield (
            f"Budgets{' in a workspace' if shipped else ''}: {most.deadline_s:g} s, "
            f"{most.responses} responses, {most.output_tokens} output tokens a response, "
            f"{most.tool_calls} tool calls{cost}."
        )
    yield _worst_case(plan, max_cost_usd)
    yield _likely(outlook.likely(plan, folders, simulated))
    if rule := plan.stop_early:
        yield (
            f"--stop-early reviews the scores {count(len(rule.rounds), 'time')}. "
            "The costs are those of a run that drops no setting."
        )
    if (gap := outlook.smallest_difference(plan)) is not None:
        yield (
            f"Smallest difference in score that it can show: about {100 * gap:.0f} points. "
            "If the scores are near 80%, a true difference of that size shows in 4 runs of 5."
            if gap < 1
            else "Smallest difference in score that it can show: none, as the cases are too few."
        )


def _worst_case(plan: Plan, max_cost_usd: float | None) -> str:
    if (worst := outlook.worst_case_usd(plan)) is None:
        return "Worst-case cost: unknown, without prices."
    judge = ", and without the judge" if plan.config.judge else ""
    cap = "--max-cost sets a ceiling"
    if max_cost_usd:
        cap = f"--max-cost holds it to {usd(max_cost_usd)}"
    return f"Worst-case cost: {usd(worst)}, with every budget used in full{judge}. {cap}."


def _likely(found: outlook.Likely | None) -> str:
    if found is None:
        return (
            "Likely cost and time: unknown, as no earlier run has these settings on these cases. "
            "A run with --limit 5 --repeats 1 would tell."
        )
    cost = "an unknown cost" if found.usd is None else f"about {usd(found.usd)}"
    runs = some(list(map(str, found.runs)))
    return f"Likely cost and time: {cost} and {about(found.time_s)}, going by {runs}."
