"""The recommendation, in sentences."""

from collections.abc import Sequence

from bidbench.report.words import percent, points, signed, span, usd
from bidbench.stats.figures import Figures
from bidbench.stats.power import FEWEST_CASES, NextStep
from bidbench.stats.recommendation import Recommendation
from bidbench.text import count, some


def headline(found: Recommendation) -> str:
    if found.setting is None:
        undecided = some(found.undecided_by_lost)
        return f"Inconclusive: the lost attempts of {undecided} could change which setting to use."
    return f"Use {found.setting.label}: {standing(found.setting)}."


def standing(s: Figures) -> str:
    cost = f"costs {usd(s.cost_per_100_accepted_usd, s.cost_is_lower_bound)} per 100 passes"
    if s.cost_per_100_accepted_usd is None:
        cost = "its cost is unknown" if s.delivery.accepted else "no attempt passed"
    elif (billed := s.cached_cost_per_100_accepted_usd) not in (None, s.cost_per_100_accepted_usd):
        # For an agent that works on code, the bill is a small part of the uncached cost.
        cost += f" ({usd(billed, s.cached_cost_is_lower_bound)} with the prompt cache)"
    seen = f" on the {count(len(s.dropped.cases), 'case')} that it saw" if s.dropped else ""
    score = percent(s.delivery_score, s.delivery.lost)
    return f"it scores {score}{seen}, and {cost}"


def explanation(found: Recommendation) -> Sequence[str]:
    """What follows the headline: why, the runner-up, how sure it is, and what to do next."""
    lines = [_why(found), f"Runner-up {found.runner_up.label}: {standing(found.runner_up)}."]
    if found.setting and found.lead.difference is not None:
        lead = f"{signed(points)(found.lead.difference)} points"
        ends = span(found.lead.ci, signed(points))
        sure = "is real" if found.real else "could be chance"
        if found.lead.inconclusive:
            sure = "is inconclusive, as lost attempts could decide it"
        shared = found.setting.dropped or found.runner_up.dropped
        where = " on the attempts that both made" if shared else ""
        lines.append(f"The difference in score{where}, {lead} ({ends}), {sure}.")
    if found.setting and found.could_be_worse_by:
        worst = points(found.could_be_worse_by)
        lines.append(
            f"On other cases like these, {found.setting.label} could be up to {worst} points "
            "behind the best of the rest."
        )
    if found.next_step:
        has_lost = any(s and s.delivery.lost for s in (found.setting, found.runner_up))
        lines.append(next_step_text(found.next_step, has_lost))
    elif found.setting and not found.real and found.lead.cases < FEWEST_CASES:
        lines.append(f"Run at least {FEWEST_CASES} cases to learn how many would settle it.")
    return lines


def next_step_text(step: NextStep, has_lost: bool) -> str:
    def priced(work: str, cost: float | None) -> str:
        return work if cost is None else f"{work} ({usd(cost)})"

    ways = [priced(f"about {count(step.more_cases, 'more case')}", step.more_cases_usd)]
    if step.repeats:
        ways.append(priced(f"`bidbench extend RUN --repeats {step.repeats}`", step.repeats_usd))
    text = f"What would likely settle it: {', or '.join(ways)}."
    if has_lost:
        text += " Replace the lost attempts first, as they widen the interval."
    return text


def _why(found: Recommendation) -> str:
    if found.setting is None:
        return f"Highest so far is {found.best.label}: {standing(found.best)}."
    margin = f"{100 * found.margin:g} points"
    if found.cost_unknown:
        choice = "has the highest score" if found.setting is found.best else "is the cheapest known"
        return (
            f"Of the settings within {margin} of the best, it {choice}. Too little is known of the "
            f"cost of {some(found.cost_unknown)} to rank by it."
        )
    if found.setting is found.best and found.lead.difference:
        return f"It has the highest score, and no cheaper setting is within {margin} of it."
    return f"It is the cheapest setting within {margin} of the highest score."
