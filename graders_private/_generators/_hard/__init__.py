"""The generators of the suite `hard`. Each has `generate(rng, level)`, for a level from 1 to 5."""

# Each case's level in the bundled suite. A case's module has its id, with underscores.
LEVELS = {
    "app-greatest-float": 4,
    "app-infer-haul-bills": 4,
    "app-infer-pay-estimates": 4,
    "doc-deciding-facts": 4,
    "doc-infer-review-dates": 4,
    "doc-infer-rulings": 4,
    "know-delay-shares": 4,
    "know-infer-lot-pay": 4,
    "know-infer-time-charges": 4,
    "tab-infer-rival": 4,
    "tab-letting-policy": 4,
    "tab-tied-bids": 4,
    "take-borrow-search": 4,
    "take-infer-trench": 4,
    "take-rock-bounds": 4,
}
