import json
import random
from contextlib import closing
from importlib import import_module

import pytest

from bidbench.grading.graders.hidden_tests import run_hidden_tests
from bidbench.grading.rules import HiddenTests
from bidbench.isolation.js import BlockingEngine

MODULES = [
    "haul_quote",
    "pay_length",
    "contract_time",
    "award",
    "marking_inventory",
    "pay_estimates",
]


@pytest.fixture(scope="module")
def engine():
    with closing(BlockingEngine()) as engine:
        yield engine


def drawn(name, seed):
    return import_module(f"graders_private._generators.apps.{name}").generate(random.Random(seed))


def faults(engine, draft, code):
    tests = HiddenTests.model_validate_json(draft.private["tests.json"])
    return {check.detail for check in run_hidden_tests(engine, tests, code) if not check.passed}


def solved(engine, draft):
    sources = {id: text for id, (_, text) in draft.sources.items()}
    return json.loads(engine.evaluate(draft.solution, sources).text)["code"]


@pytest.mark.parametrize("name", MODULES)
def test_a_seeds_function_passes_its_own_tests_and_fails_another_seeds(engine, name):
    ours, theirs = drawn(name, 1), drawn(name, 2)
    assert 15 <= len(ours.tests["tests"]) <= 40
    assert not any("<<" in text for _, text in ours.sources.values())
    assert faults(engine, ours, solved(engine, ours)) == set()
    assert faults(engine, ours, solved(engine, theirs)) == {"It returned a wrong value."}


@pytest.mark.parametrize(
    ("name", "mistake", "fault"),
    [
        ("marking_inventory", "scans every stretch for each range", "It ran out of CPU time."),
        ("pay_estimates", "sorts its input in place", "It changed its inputs."),
        ("award", "misses the rescission", "It returned a wrong value."),
    ],
)
def test_a_wrong_function_fails_for_its_own_mistake_alone(engine, name, mistake, fault):
    draft = drawn(name, 1)
    assert faults(engine, draft, draft.wrong[mistake]["code"]) == {fault}
