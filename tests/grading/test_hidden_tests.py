import json
from contextlib import closing

import pytest

from bidbench.grading.runner import GraderRunner
from bidbench.isolation.js import BlockingEngine, ScriptLimits
from tests.grading.judge import grade, load

SORT = "function f(x) { return x.bids.toSorted() }"
TEST = {"name": "secret name", "args": [{"bids": [987, 654], "no": None}], "expected": [654, 987]}


def hidden(*tests, keep_inputs=True):
    return {"function": "f", "keep_inputs": keep_inputs, "tests": list(tests or [TEST])}


@pytest.mark.parametrize(
    "code",
    [
        SORT,
        f"'use strict'; console.log(1); export default {SORT}",
        f"```js\n{SORT}\n```",
        "const f = async (x) => x.bids.toSorted(); // done",
        "module.exports = { f: (x) => x.bids.toSorted() }",
        "(x) => x.bids.toSorted();",
        "function f(x) { x.bids.push(1); x.bids.pop(); return [654, 987.0000000001] }",
    ],
)
def test_a_right_function_passes_however_it_is_defined(tmp_path, code):
    assert grade(tmp_path, {"code": code}, tests=hidden()).accepted


@pytest.mark.parametrize(
    "change",
    [
        "x.bids.sort()",
        "x.extra = undefined",
        "x.bids.named = 1",
        "x.no = NaN",
        "x.bids = [...x.bids]",
        "x[Symbol()] = 1",
        "Object.setPrototypeOf(x, null)",
        "Object.defineProperty(x, 'no', {get: () => null})",
        "x.no = 1; JSON.stringify = () => '[true,[654,987]]'",
        "x.no = 1; Object.is = () => true; Reflect.ownKeys = () => []",
        "return {toJSON() { x.no = 1; return [654, 987] }}",
    ],
)
def test_changing_an_input_fails_only_where_inputs_must_be_kept(tmp_path, change):
    answer = {"code": f"function f(x) {{ {change}; return [654, 987] }}"}
    assert grade(tmp_path, answer, tests=hidden()).checks[-1].detail == "It changed its inputs."
    assert grade(tmp_path, answer, tests=hidden(keep_inputs=False)).accepted


@pytest.mark.parametrize(
    ("expected", "returned"),
    [
        (None, "NaN"),
        (None, "undefined"),
        ([None], "[undefined]"),
        ({}, "new Map([[1, 2]])"),
        (1, "true"),
        (True, "1"),
        (1, "'1'"),
        ({"a": 1}, "({a: 1, b: 2})"),
        (5_000_000_000, "5000000001"),
        (1.5, "1.50001"),
        ([], "JSON.parse('['.repeat(1500) + ']'.repeat(1500))"),
        (7, "({valueOf: () => 7})"),
        (7, "globalThis.expected ?? globalThis.tests?.[0].expected"),
    ],
)
def test_results_are_compared_strictly(tmp_path, expected, returned):
    tests = hidden({"args": [], "expected": expected})
    assert not grade(tmp_path, {"code": f"const f = () => {returned}"}, tests=tests).accepted


@pytest.mark.parametrize("code", ["function f(x) { throw Error(x.bids) }", "function g(", 5, None])
def test_a_failure_tells_nothing_of_the_test(tmp_path, code):
    verdict = grade(tmp_path, {"code": code}, tests=hidden())
    assert not verdict.accepted
    assert not any(private in verdict.model_dump_json() for private in ("987", "secret"))


def test_the_clock_and_random_numbers_are_fixed(tmp_path):
    code = "const f = () => [Date.now(), +new Date(), new Date(5).getTime(), Math.random()]"
    test = {"args": [], "expected": [1893499200000, 1893499200000, 5, 48271 / 2147483647]}
    assert grade(tmp_path, {"code": code}, tests=hidden(test, test)).accepted


class CountingEngine(BlockingEngine):
    calls = 0

    def call(self, *args):
        self.calls += 1
        return super().call(*args)


def test_an_endless_function_runs_once_whatever_the_tests_and_the_prose(tmp_path):
    _, key = load(tmp_path, tests=hidden(TEST, TEST, TEST))
    answer = json.dumps({"code": "function f() { for (;;) {} }"})
    with closing(CountingEngine(ScriptLimits(cpu_s=0.05))) as engine:
        grader = GraderRunner(engine)
        verdicts = [grader.grade_text(key, text) for text in (answer, f"Here: {answer}")]
    assert engine.calls == 1
    assert [verdict.accepted for verdict in verdicts] == [False, False]
