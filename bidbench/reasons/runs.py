"""Why a run paused or stopped."""

SENTENCES = {
    "rate_limit": "the provider's rate limit",
    "rate_limit_far_reset": "the provider's rate limit was reached. It resets in {reset_s:,.0f} s",
    "rate_limit_held": "the rate limit held after {waits} waits",
    "attempt_ended": "{case} ({setting}, repeat {repeat}) ended as {outcome}: {cause}",
    "failures_in_a_row": "{failures} infrastructure failures in a row. {cause}",
    "max_cost": "another attempt could pass --max-cost {max_cost_usd:g}, with up to "
    "${spent_usd:.4g} spent. To go on, give a higher --max-cost",
    "no_usage": "the provider reports no usage, so --max-cost can't be kept",
    "user_stopped": "it was interrupted",
    "error": "{error}",
}
