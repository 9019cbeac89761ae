"""What a fresh seed changes. An answer that it leaves alone could be recalled, not worked out."""

import json
from collections import Counter
from fnmatch import fnmatchcase

import pytest

from bidbench.authoring.generate import generate
from bidbench.paths import BUNDLED
from bidbench.suite.load import load_cases

CASES = [
    case.id for case in load_cases(BUNDLED) if case.kind == "delivery" and case.workflow != "apps"
]
SLOW = ("know-force-account", "tab-quote-leveling", "take-culvert-schedule", "take-storm-drain")
# Lists with a row for each thing that the question names, so that only their values are answers.
ASKED_FOR = {
    "doc-letting-awards": ["calls: *"],
    "doc-order-of-precedence": ["crossings: *"],
    "know-binder-adjustment": ["earned: length", "paid: length"],
    "know-contract-time": ["weekly_*: length"],
    "know-dbe-credit": ["credits: length"],
    "know-force-account": ["orders: *"],
    "know-mobilization": ["payments: length"],
    "tab-corrected-extensions": ["ranking: length"],
    "tab-price-history": ["prices: *"],
    "tab-quote-leveling": ["quotes: length", "awards: *"],
    "tab-unbalanced-bids": ["projected: length"],
    "take-culvert-schedule": ["sites: *", "sequence: length", "sequence: each site"],
}
# The keys that name a row, where the first is not enough.
ROW_NAMES = {"take-pavement-markings": 3, "take-storm-drain": 2}


def fields(draft):
    """Each value, and each list's length, columns, and rows by name and by place."""
    unordered = (draft.rules or {}).get("unordered", [])
    for key, value in draft.expected.items():
        if not isinstance(value, list):
            yield key, value
            continue
        yield f"{key}: length", len(value)
        rows = [row if isinstance(row, dict) else {"value": row} for row in value]
        for column in rows[0] if rows else ():
            yield f"{key}: each {column}", sorted(row[column] for row in rows)
        width = ROW_NAMES.get(draft.family, 1)
        for place, row in enumerate(rows):
            name = list(row.values())[:width] if key in unordered else place
            for column in list(row)[width if key in unordered else 0 :]:
                yield f"{key} {name} {column}", row[column]
            if key in unordered and len(row) == 1:
                yield f"{key}: holds {name}", True


def commonest_shares(case, count):
    seen = Counter(
        (name, json.dumps(value))
        for draft in generate(2, count, [case])
        for name, value in dict(fields(draft)).items()
        if not any(fnmatchcase(name, asked) for asked in ASKED_FOR.get(case, ()))
    )
    return {field: times / count for field, times in seen.items()}


@pytest.mark.parametrize("case", CASES)
def test_no_field_of_an_answer_is_nearly_always_the_same(case):
    shares = commonest_shares(case, 15 if case in SLOW else 30)
    assert [field for field, share in shares.items() if share >= 0.9] == []
