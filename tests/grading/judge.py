"""Grading a message against a case that is written to disk and loaded again."""

import json

from bidbench.authoring.draft import Draft
from bidbench.grading.key import load_key
from bidbench.grading.runner import open_grader
from bidbench.ledger.transcript import Replied, Transcript, Usage
from bidbench.suite.load import load_cases

PROMPT = "Answer with the keys bidder and total, or rows of item and tons."


def load(suite, **fields):
    Draft(**{"id": "case", "prompt": PROMPT} | fields).write(suite)
    (case,) = load_cases(suite)
    return case, load_key(suite, case)


def grade(suite, answer, **fields):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    reply = Replied(0, 0, text, "", (), Usage(), None, None, "end")
    with open_grader() as grader:
        return grader.grade(load(suite, **fields)[1], Transcript((reply,)))


def failed(verdict):
    return [check.name for check in verdict.checks if not check.passed]
