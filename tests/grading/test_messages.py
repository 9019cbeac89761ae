import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidbench.grading.objects import find_objects
from bidbench.grading.runner import open_grader
from tests.grading.judge import failed, grade, load

EXPECTED = {"bidder": "Alder Paving", "total": 1450.5}
RIGHT = json.dumps(EXPECTED)
WRONG = '{"bidder": "Birch Civil", "total": 1500}'
BLOCKED = '{"blocked": true, "missing": "the tab"}'
MARKS = st.text("a{}[]\",:'\\/#*\n \u201d\U0001f600", max_size=8)

ACCEPTED = {
    "fenced, with prose": f"Here you go:\n```json\n{RIGHT}\n```\nBirch was next, at 1500.",
    "braces and quotes in prose": f'Using {{x}} and a 12" pipe, {{"oops}}:\n{RIGHT} }}',
    "other spellings": '{"TOTAL": "$1,450.50", "Bidder ": "alder  paving", "why": [1, 2]}',
    "comments and a last comma": '{"bidder": "Alder Paving", // low\n "total": 1450.5,}',
    "words about limits": f"No 429 or rate limit here. {RIGHT}",
    "a lone surrogate": '{"bidder": "Alder Paving", "total": 1450.5, "n": "\ud800\0"}',
    "wrapped": f'{{"answer": {RIGHT}, "all_bids": [{RIGHT}, {WRONG}]}}',
    "in a list of one": f"[{RIGHT}]",
    "not blocked": f'{{"blocked": false, "result": {RIGHT}}}',
    "working under an extra key": f'{RIGHT[:-1]}, "runner_up": {WRONG}, "alternate_total": 9}}',
    "said twice": f'{RIGHT} or, if you prefer, {{"bidder": "ALDER PAVING", "total": "1450.50"}}',
    "a key repeated alike": f'{RIGHT[:-1]}, "total": 1450.5}}',
    "after a template": f'{{"bidder": "<name>", "total": 0}} {RIGHT}',
    "after a template of zeros": f'You want {{"bidder": "name", "total": 0}}. {RIGHT}',
    "after a template that is not JSON": f'{{"bidder": <name>, "total": <number>}} {RIGHT}',
    "before the blocked template": f'{RIGHT} No need for {{"blocked": true, "missing": "<fact>"}}',
    "after scratch work": f'Sums: {{"Alder": 1, "Birch": 2}}, {{"total": 3}}\n{RIGHT}',
    "after a draft": f"Draft: {WRONG}\n{RIGHT}",
    "marked final": f"Corrected extensions give {WRONG}\n**Final answer**\n{RIGHT}",
    "a correction": f"Final answer: {WRONG}\nWait, I misread the tab.\n{RIGHT}",
    "the only one fenced": f"Birch comes to {WRONG}.\n```json\n{RIGHT}\n```",
    "a comment after a last comma": f"{RIGHT[:-1]}, /* dollars */ # and cents\n}}",
    "a comment before the first key": f"{{ // the low bid\n{RIGHT[1:]}",
    "no-break spaces": RIGHT.replace(": ", ":\u00a0"),
    "working after a retraction": f'{WRONG}\nI missed one.\n{{"x": 1}}\nIt is lower.\n{RIGHT}',
    "an error owned up to": f"It gave {WRONG}, which double counted a row.\n\n{RIGHT}",
    "restated in prose": f"{RIGHT}\nOr, in words, Alder at $1,450.50.",
    "checked again": f"{RIGHT}\nWait, let me check: 1000 + 450.5. Yes.",
    "before working that is not JSON": f'{RIGHT}\nCorrected extensions: {{"Birch": 1,500}}',
    "a retraction, then two": f"{WRONG}\nI misread.\n{WRONG}\n{RIGHT}",
    "a doubt, then another": f"{WRONG}\nThat may be wrong.\nIf so:\n{RIGHT}",
    "a list of alternatives": f'{RIGHT[:-1]}, "alternatives": [{WRONG}]}}',
    "either, right last": f"Either {WRONG} or {RIGHT}",
    "side by side": f"{WRONG}\n{RIGHT}",
    "two fences": f"```json\n{WRONG}\n```\n```json\n{RIGHT}\n```",
    "two finals": f"Final answer: {WRONG}\nFinal answer: {RIGHT}",
    "a conditional final": f"{WRONG}\nIf the unit price governs, the final answer is {RIGHT}",
    "zero or": f'{{"bidder": "", "total": 0}} or {RIGHT}',
    "a list of two": f"[{WRONG}, {RIGHT}]",
    "two options": f'{{"a": {WRONG}, "b": {RIGHT}}}',
    "a wrapped alternative": f'{{"answer": {RIGHT}, "alternative": {WRONG}}}',
    "an alternative key": f'{RIGHT[:-1]}, "alternative_total": 1500}}',
    "a value offered after": f"{RIGHT} or possibly $1,500",
    "blocked beside": f"{BLOCKED} {RIGHT}",
    "withdrawn for the right one": f"It would be {WRONG}, but unit prices govern.\n{RIGHT}",
    "a correction with an if": f"{WRONG}\nWait, that is wrong. If unit prices govern:\n{RIGHT}",
    "a stray backslash": rf'{{"working": "\(85 \times 95.5\) \underline", {RIGHT[1:]}',
    "Markdown's backslashes": r'{"bidder": "Alder Paving", "total": "\$1,450.50"}',
    "single quotes": RIGHT.replace('"', "'"),
    "an apostrophe in single quotes": repr(EXPECTED)[:-1] + ", 'why': 'it's low', 'sure': True}",
    "smart quotes": "{\u201cbidder\u201d: \u201cAlder Paving\u201d, \u201ctotal\u201d: 1450.5}",
    "bare keys": '{bidder: "Alder Paving", total: 1450.5}',
    "a bare amount": '{"total": $1,450.50, "bidder": "Alder Paving"}',
    "a raw line break": f'{{"why": "one\n\ttwo", {RIGHT[1:]}',
    "quotes in a string": f'{{"why": "a 12" pipe, and f("a", "b")", {RIGHT[1:]}',
    "no comma": RIGHT.replace(", ", "\n"),
    "after a string that never closes": f'{{"bidder": "Bir... no.\n{RIGHT}',
    "before its code": f"{RIGHT}\nFrom `({{bidder: low.name, total: sum}})`.",
    "after much LaTeX": r"\frac{1}{2} \{x : x > 0\} " * 50 + RIGHT,
}
REJECTED = {
    "before an aside": f"Answer: {RIGHT}\nMy initial figure was {WRONG}",
    "before the runner-up": f"{RIGHT}\nFor reference, the next bid was {WRONG}",
    "scratched": f"{RIGHT}\nScratch that, the written extensions stand:\n{WRONG}",
    "taken back, cut short": f'{RIGHT}\n{{"bidder": "Birch Civil", "tot',
    "blocked after": f"{RIGHT} {BLOCKED}",
    "taken back in prose": f"{RIGHT}\nActually, the total should be 1500.",
    "disowned in prose": f"{RIGHT}\nWait, that's wrong. The total is 1500.",
    "empty": "",
    "prose only": "Alder Paving, at $1,450.50",
    "no keys": "{}",
    "a key missing": '{"total": 1450.5}',
    "cut short": RIGHT[:-1],
    "either, right first": f"Either {RIGHT} or {WRONG}",
    "a part offered after": f'{RIGHT} Or maybe {{"total": 1500}}',
    "a doubt after": f"{RIGHT}\nThe total could also be 1500.",
    "taken back": f"{RIGHT}\nCorrection: {WRONG}",
    "taken back in bad JSON": f'{RIGHT}\nFinal answer: {{"bidder": "Birch", "total": 1,500}}',
    "a key twice": f'{{"total": 1500, {RIGHT[1:]}',
    "a key in two spellings": f'{RIGHT[:-1]}, "Total": 1500}}',
    "right only in the working": f'{WRONG[:-1]}, "checked": {RIGHT}}}',
    "a wrapper that disagrees": f'{{"total": 1500, "answer": {RIGHT}}}',
    "blocked": BLOCKED,
    "blocked inside": f'{RIGHT[:-1]}, "blocked": true}}',
    "blocked around": f'{{"blocked": "yes", "answer": {RIGHT}}}',
    "not a number": '{"bidder": "Alder Paving", "total": NaN}',
    "5,000 digits": f'{{"bidder": "Alder Paving", "total": {"9" * 5000}}}',
}
HUGE = {
    "deep objects": '{"a":' * 100_000,
    "deep lists": '{"total":' + "[" * 100_000 + "]" * 100_000 + "}",
    "openings": '{"' * 200_000,
    "braces": "{ " * 200_000,
    "open comments": '{"a" /*' * 50_000,
    "commented openings": "{ //" * 100_000,
    "commas and comments": '{"a"' + ", /**/ #,\n" * 20_000,
    "escapes": '{"a": "' + '\\"' * 200_000,
    "commas and spaces": '{"a"' + ", " * 50_000 + " " * 200_000,
    "objects": WRONG * 10_000,
    "a long value": json.dumps({"bidder": "a-" * 200_000, "total": "1," * 200_000}),
    "a long key": json.dumps({"bidder" + " " * 200_000: 1, "total": 2}),
    "wrapped rivals": json.dumps({"x": [{"bidder": "", "total": n} for n in range(10_000)]}),
    "open strings": "{a:'" * 100_000,
    "quotes that end nothing": '{"a": "' + '" /*' * 100_000,
    "restated without end": RIGHT.replace("1450.5", "1") + " total is 1" * 80_000,
    "past the limit": RIGHT + " " * 1_000_000,
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_right_answer_is_accepted(tmp_path, name):
    assert failed(grade(tmp_path, ACCEPTED[name], expected=EXPECTED)) == []


@pytest.mark.parametrize("name", REJECTED)
def test_a_wrong_or_hedged_answer_is_rejected(tmp_path, name):
    verdict = grade(tmp_path, REJECTED[name], expected=EXPECTED)
    assert not verdict.accepted
    assert all(check.detail for check in verdict.checks if not check.passed)


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_answer_is_just_wrong_and_its_verdict_small(tmp_path, name):
    verdict = grade(tmp_path, HUGE[name], expected=EXPECTED)
    assert not verdict.accepted
    assert len(verdict.model_dump_json()) < 1000


def test_a_verdict_lists_what_passed_and_what_failed(tmp_path):
    verdict = grade(tmp_path, {"bidder": "Alder Paving", "total": 7}, expected=EXPECTED)
    assert [(check.name, check.passed, check.detail) for check in verdict.checks] == [
        ("gives one answer", True, ""),
        ("bidder", True, ""),
        ("total", False, "The value 7 is wrong."),
    ]


def test_no_jumble_of_fragments_crashes_the_grader_or_passes_without_the_total(tmp_path):
    _, key = load(tmp_path, expected=EXPECTED)
    fragments = [*'{}[]":,\\\n\ud800', "/*", "//", "```", " or ", "Final answer: ", "null", "1e999"]
    fragments += [WRONG, BLOCKED, '{"total": ', '{"answer": ', '"bidder": ', '"Alder Paving"']

    @settings(derandomize=True, deadline=None, database=None, max_examples=300)
    @given(st.lists(st.sampled_from(fragments), max_size=14))
    def check(pieces):
        verdict = grader.grade_text(key, "".join(pieces))
        assert not verdict.accepted
        assert verdict.model_dump_json()

    with open_grader() as grader:
        check()


def test_a_forecast_is_the_last_object_too(tmp_path):
    expected = {"forecasts": [{"id": "P1", "probability": 1, "baseline": 0.5}], "actual_bids": 1}
    case = {"kind": "bidder_forecast", "expected": expected}
    low, high = (json.dumps({"forecasts": [{"id": "P1", "probability": p}]}) for p in (0.5, 1))
    assert grade(tmp_path, f'{{"answer": {low}}}', **case).metrics["error"] == 0.25
    assert grade(tmp_path, f"{high} or {low}", **case).metrics["error"] == 0.25
    assert "no JSON object" in grade(tmp_path, "Even odds.", **case).checks[0].detail


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("{}", ["The key bidder is missing", "The key total is missing"]),
        ("It is Alder.", ['no JSON object. It ends "It is Alder."']),
        ('So:\n{"bidder": "Alder", "total": }', ["on line 2, near:"]),
        (f"{RIGHT} No, the total is 7990.", ['gives total another value: "total is 7990"']),
    ],
)
def test_a_finding_says_what_happened_and_where(tmp_path, message, told):
    details = [c.detail for c in grade(tmp_path, message, expected=EXPECTED).checks if c.detail]
    assert all(words in detail for words, detail in zip(told, details, strict=True))


def test_a_finding_gives_the_place_within_a_list(tmp_path):
    verdict = grade(
        tmp_path, {"rows": [{"tons": 1}, {"tons": 7}]}, expected={"rows": [{"tons": 1}] * 2}
    )
    assert verdict.checks[-1].detail == "In item 2, tons: The value 7 is wrong."


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    st.dictionaries(
        MARKS,
        st.recursive(
            st.none()
            | st.booleans()
            | st.integers()
            | st.floats(allow_nan=False, allow_infinity=False)
            | MARKS,
            lambda inner: st.lists(inner, max_size=3) | st.dictionaries(MARKS, inner, max_size=3),
            max_leaves=8,
        ),
    ),
    st.sampled_from([None, 2]),
    st.booleans(),
)
def test_valid_json_is_read_as_json(value, indent, in_ascii):
    text = json.dumps(value, indent=indent, ensure_ascii=in_ascii)
    assert [found.value for found in find_objects(f"So: {text}.")] == [value]
