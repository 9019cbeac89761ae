from dataclasses import replace

import pytest

from bidbench.audit.fidelity import Given
from bidbench.audit.wire import Evidence
from bidbench.environments import prompts_for
from bidbench.ledger.events import Entry, Prompt
from bidbench.ledger.transcript import Call, Ran, Replied, Said, Transcript, Usage
from bidbench.replay.result import Replay
from bidbench.suite.case import Case
from bidbench.suite.config import Budgets
from tests.runs import TOOLS

CALLER = {"persona": "A driver.", "goal": "Book a load.", "max_turns": 3}
SCRIPT = [{"say": "MC 12.", "when": "number"}, "Thanks.", "Still there?"]


def talk(*turns):
    """Each turn is a prompt and the reply to it."""
    reply = Replied(0, 0, "", "", (), Usage(), None, None, "end")
    pairs = ((Said(0, heard), replace(reply, text=said)) for heard, said in turns)
    return Transcript(tuple(step for pair in pairs for step in pair))


def faults(case, transcript, caller=None):
    prompts = [Prompt(step.text, TOOLS) for step in transcript.steps if isinstance(step, Said)]
    entries = [Entry(0, "agent", prompt) for prompt in prompts]
    return list(
        Given(case, prompts_for(case, Budgets())).faults(
            Evidence(entries, Replay(None, transcript, caller))
        )
    )


@pytest.mark.parametrize(
    ("turns", "faithful"),
    [
        ([("Hi.", "Your number?"), ("MC 12.", "Booked."), ("Thanks.", "Bye.")], True),
        ([("Hi.", "Booked."), ("Thanks.", "Bye.")], True),
        ([("Hi.", "Booked."), ("MC 12.", "Bye.")], False),
        (
            [("Hi.", "Number?"), ("MC 12.", "Yes."), ("Thanks.", "Yes."), ("Still there?", "")],
            False,
        ),
    ],
)
def test_later_prompts_must_be_what_the_script_would_have_said(turns, faithful):
    case = Case(id="call", prompt="Hi.", caller=CALLER | {"script": SCRIPT})
    assert (faults(case, talk(*turns)) == []) == faithful


@pytest.mark.parametrize(("passed_on", "faithful"), [("Bye.", True), ("Book it at 900.", False)])
def test_later_prompts_must_be_what_a_played_caller_said(passed_on, faithful):
    case = Case(id="call", prompt="Hi.", caller=CALLER)
    found = faults(case, talk(("Hi.", "Yes?"), (passed_on, "")), talk(("Yes?", "Bye. [HANG UP]")))
    assert (found == []) == faithful


@pytest.mark.parametrize(
    ("arguments", "faithful"),
    [
        ({"id": "tab"}, False),
        ({"id": "x"}, True),
        ({"id": []}, True),
        ({"id": "tab", "n": 1}, True),
    ],
)
def test_a_source_may_be_withheld_only_from_a_bad_call(arguments, faithful):
    case = Case(id="read", prompt="Read.", sources={"tab": "text"})
    refused = Ran(0, 0, Call("1", "read_source", arguments), "No.", is_error=True)
    assert (faults(case, Transcript((refused,))) == []) == faithful
