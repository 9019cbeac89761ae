"""Rows made by hand, for the tests of statistics."""

from dataclasses import replace

from bidbench.stats.rows import Row

_PLAIN = Row(
    attempt="00001",
    setting="low",
    case="a",
    repeat=1,
    kind="delivery",
    workflow="general",
    tier=None,
    cluster="a",
    simulated=True,
    outcome="completed",
    cost_usd=0.01,
    cost_is_lower_bound=False,
    elapsed_s=1.0,
)
_MARKS = {
    "1": {"accepted": True, "score": 1.0},
    "0": {"accepted": False, "score": 0.0, "cause": "wrong_answer"},
    "x": {
        "accepted": False,
        "score": 0.0,
        "outcome": "connection_failed",
        "cause": "infrastructure",
    },
    "?": {},
    "r": {"outcome": None, "running": True},
    "-": {"outcome": None},
}


def case(name, marks, **fields):
    """A mark for each repeat: accepted 1, wrong 0, reset x, ungraded ?, running r, unstarted -."""
    fields = {"case": name, "cluster": name} | fields
    return [replace(_PLAIN, repeat=n, **_MARKS[m] | fields) for n, m in enumerate(marks, 1)]


def cases(*marks, **fields):
    return [row for n, text in enumerate(marks) for row in case(f"c{n:02}", text, **fields)]


def scored(*scores, **fields):
    """A list of scores for each case. Only a full score is accepted."""
    return [
        replace(row, score=score)
        for n, repeats in enumerate(scores)
        for row, score in zip(
            case(f"c{n:02}", ["01"[s == 1] for s in repeats], **fields), repeats, strict=True
        )
    ]
