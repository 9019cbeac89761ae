"""The recommendation, in sentences."""

from collections.abc import Sequence

from bidbench.report.words import percent, points, signed, span, usd
from bidbench.stats.figures import Figures
from bidbench.stats.recommendation import NextStep, Recommendation
from bidbench.text import count, some


def headline(found: Recommendation) -> str:
    if found.setting is None:
        return (
            f"Inconclusive: the lost attempts of {some(found.undecided_by_lost)} could decide it."
        )
    return f"Use {found.setting.label}: {standing(found.setting)}."


def standing(s: Figures) -> str:
    cost = usd(s.cost_per_100_accepted_usd, s.cost_is_lower_bound)
    return f"it scores {percent(s.delivery_score)}, and costs {cost} per 100 passes"


def explanation(found: Recommendation) -> Sequence[str]:
    """What follows the headline: why, the runner-up, how sure it is, and what to do next."""
    lines = [_why(found), f"Runner-up {found.runner_up.label}: {standing(found.runner_up)}."]
    if found.setting and found.lead.difference is not None:
        lead = f"{signed(points)(found.lead.difference)} points"
        ends = span(found.lead.ci, signed(points))
        sure = "is real" if found.real else "could be chance"
        lines.append(f"The difference in score, {lead} ({ends}), {sure}.")
    if found.setting and found.could_be_worse_by:
        worst = points(found.could_be_worse_by)
        lines.append(f"{found.setting.label} could really be up to {worst} points behind the best.")
    if found.next_step:
        lines.append(next_step_text(found.next_step))
    return lines


def next_step_text(step: NextStep) -> str:
    def priced(work: str, cost: float | None) -> str:
        return work if cost is None else f"{work} ({usd(cost)})"

    ways = [priced(count(step.more_cases, "more case"), step.more_cases_usd)]
    if step.repeats:
        ways.append(priced(f"`bidbench extend RUN --repeats {step.repeats}`", step.repeats_usd))
    return f"To settle it, it would take about {', or '.join(ways)}."


def _why(found: Recommendation) -> str:
    if found.setting is None:
        return "Run `bidbench resume RUN --replace-lost` to replace them."
    margin = f"{100 * found.margin:g} points"
    if found.setting is found.best:
        return f"It has the highest score, and no cheaper setting is within {margin} of it."
    return f"It is the cheapest setting within {margin} of the highest score."
