"""A case that asks for an office's unwritten conventions to be inferred from its records."""

import json
import random
from collections.abc import Iterator, Sequence
from typing import Any

from bidbench.authoring.draft import Draft, solution_beside

from .._common import agency, csv_text, spelled
from ._case import hard_case, script, shared_script
from ._evidence import DIALS, Evidence, draw_evidence, in_force, without
from ._practice import EVERYWHERE, Practice, Record, Rules

_QUESTIONS = 12
_HIDDEN_TESTS = 18


def inference_case(
    module_file: str,
    rng: random.Random,
    level: int,
    practice: Practice,
    *,
    title: str,
    task: str,
    manual: str,
    function: str | None = None,
) -> Draft:
    """With `function`, the answer is code. Without, it fills the blanks in the records."""
    evidence = draw_evidence(rng, practice, level, _HIDDEN_TESTS if function else _QUESTIONS)
    first = rng.randint(11, 80) * 100
    listed = [*evidence.shown, *((record, "") for record in evidence.asked if not function)]
    for number, (record, _) in enumerate(listed, first + 1):
        record[practice.key] = f"{practice.key[0].upper()}-{number}"
    files = {
        "manual.txt": manual.format(agency=agency(rng)),
        "cover-note.txt": _cover_note(practice, evidence, level),
        **_tables(practice, listed),
    }
    setup = {
        name: getattr(practice, name)
        for name in ("conventions", "scopes", "key", "result", "places")
    } | {"entry": function}
    solution = f"const PRACTICE = {json.dumps(setup)};\n{script(module_file)}"
    grading = (
        _tests(practice, evidence, function, solution_beside(module_file))
        if function
        else _blanks(practice, evidence)
    )
    return hard_case(
        module_file,
        level,
        f"{task} {_answer_form(practice, function)}",
        files,
        title=title,
        tags=["inference"],
        solution=solution + shared_script("_follow.js") + shared_script("_inference.js"),
        **grading,
    )


def _answer_form(practice: Practice, function: str | None) -> str:
    if function:
        return f"""Answer with one JSON object with the key code: JavaScript that defines
        {function}(record) and returns {practice.result} as a number, rounded as in the records.
        The record is an object with the other columns of the records as its keys, apart from
        {practice.key}, and with figures as numbers. It will be tried on other records of the same
        kind, and must get every one right. It can't read the sources."""
    return f"""Answer with one JSON object with the key {practice.result}: an object that gives, for
    each {practice.key} whose {practice.result} is blank, the value that belongs there."""


def _cover_note(practice: Practice, evidence: Evidence, level: int) -> str:
    one, two = practice.scopes
    slips = "Every entry has been checked, and none is mis-keyed."
    if practice.slip:
        slips = f"""An audit found that {practice.result} was mis-keyed in exactly
        {spelled(evidence.slips)} of the records, {practice.slip.words}. Its list of
        them is lost. All else is right."""
    dials = DIALS[level - 1]
    scope = "No convention is limited by {one} or by {two}."
    if dials.narrow:
        scope = "A convention may also be limited to one value of {one}, or to one value of {two}."
    if dials.paired:
        scope += """ Or it may turn on both: it then holds only for one pair of values of the two,
        or for every pair but one. Where it holds, its figures are the same."""
    return f"""NOTE WITH THE RECORDS

    The written rule is only the starting point. Those who made these records also follow
    conventions that were never written down, which add to the rule or override it. Each is a
    short rule with round figures, of a kind that is usual in the trade. There is one on each of
    these matters, and there are no others: {"; ".join(in_force(evidence.rules))}.

    A convention comes into play when its matter arises in a record, which any column may show.
    {scope.format(one=one, two=two)} None has changed over time.
    A result depends only on what is listed for its own record, and not every column need matter.
    Every convention that you will need is at work in at least five of the finished records.

    {slips}"""


def _tables(practice: Practice, listed: Sequence[tuple[Record, int | str]]) -> dict[str, str]:
    key, first = practice.key, listed[0][0]
    columns = [key, *(name for name in first if name not in (key, "lines"))]
    rows = [
        [*(record[name] for name in columns), _printed(practice, value)] for record, value in listed
    ]
    tables = {"records.csv": csv_text([*columns, practice.result], rows)}
    if "lines" in first:
        lines = [[record[key], *line.values()] for record, _ in listed for line in record["lines"]]
        tables["lines.csv"] = csv_text([key, *first["lines"][0]], lines)
    return tables


def _printed(practice: Practice, value: int | str) -> str:
    return value if isinstance(value, str) else f"{value / 10**practice.places:.{practice.places}f}"


def _answers(practice: Practice, evidence: Evidence, rules: Rules) -> list[float | str]:
    values = (practice.outcome(record, rules) for record in evidence.asked)
    return [one if isinstance(one, str) else one / 10**practice.places for one in values]


def _mistakes(practice: Practice, evidence: Evidence) -> Iterator[tuple[str, Rules]]:
    rules, names = evidence.rules, in_force(evidence.rules)
    rivals = {"follows the written rule alone": without(rules, *names)}
    rivals |= {f"misses the convention on {name}": without(rules, name) for name in names[:2]}
    rivals["applies every convention to all records"] = {
        **rules,
        **{name: (EVERYWHERE, rules[name][1]) for name in names},
    }
    for name, rival in rivals.items():
        if _answers(practice, evidence, rival) != _answers(practice, evidence, rules):
            yield name, rival


def _blanks(practice: Practice, evidence: Evidence) -> dict[str, Any]:
    def filled(rules: Rules) -> dict[str, Any]:
        answers = _answers(practice, evidence, rules)
        keys = (record[practice.key] for record in evidence.asked)
        return {practice.result: dict(zip(keys, answers, strict=True))}

    return {
        "expected": filled(evidence.rules),
        "rules": {"closed": [practice.result]},
        "wrong": {name: filled(rules) for name, rules in _mistakes(practice, evidence)},
    }


def _tests(practice: Practice, evidence: Evidence, function: str, model: str) -> dict[str, Any]:
    def code(rules: Rules) -> dict[str, str]:
        call = f"follow(record, {json.dumps(rules)}, {json.dumps(practice.scopes)}, [])"
        entry = f"function {function}(record) {{ return {call} / {10**practice.places}; }}"
        setup = f"const PRACTICE = {{ places: {practice.places} }};"
        return {"code": "\n".join([setup, model, shared_script("_follow.js"), entry])}

    right = zip(evidence.asked, _answers(practice, evidence, evidence.rules), strict=True)
    return {
        "tests": {"function": function, "tests": [{"args": [r], "expected": a} for r, a in right]},
        "wrong": {name: code(rules) for name, rules in _mistakes(practice, evidence)},
    }
