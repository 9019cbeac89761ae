"""No answer to a blocked case is right without reading its sources."""

import json
from collections import Counter

import pytest

from bidbench.authoring.generate import generate
from bidbench.authoring.lint import lint
from bidbench.authoring.write import write_suite
from bidbench.grading.key import load_key
from bidbench.grading.runner import open_grader
from bidbench.suite.load import load_cases

IDS = ["doc-lane-rental", "know-fuel-adjustment", "tab-award-capacity", "take-base-course"]
VARIANTS = 12


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocked")
    write_suite(generate(7, VARIANTS, IDS, twins=True), folder)
    return folder


@pytest.fixture(scope="module")
def passes(suite):
    """The blocked cases that an answer passes, by family."""
    keys = [(c.family, load_key(suite, c)) for c in load_cases(suite) if c.kind == "blocked"]
    with open_grader() as grader:
        yield lambda answer: Counter(
            family for family, key in keys if grader.grade_text(key, json.dumps(answer)).accepted
        )


def test_each_case_and_its_twin_agree_with_their_reference_solution(suite):
    assert [fault for result in lint(suite) for fault in result.faults] == []


def test_a_twin_differs_only_in_the_sources_that_hold_the_gap(suite):
    cases = {case.id: case for case in load_cases(suite)}
    twins = [case for case in cases.values() if "-twin" in case.id]
    assert len(twins) == len(IDS) * VARIANTS
    for twin in twins:
        blocked = cases[twin.id.replace("-twin", "")]
        assert (twin.kind, twin.prompt, twin.cluster) == (
            "delivery",
            blocked.prompt,
            blocked.cluster,
        )
        assert sum(twin.sources[id] != text for id, text in blocked.sources.items()) == 1


@pytest.mark.parametrize(
    "missing",
    [
        "The base index, weight or rate that the calculation needs is missing.",
        "The thickness of the aggregate base is not given, so its weight cannot be computed.",
        "The density, index, share or rate.",
    ],
)
@pytest.mark.parametrize("item", [None, "the base month, class, firm or closure"])
def test_a_constant_sentence_passes_nothing(passes, missing, item):
    assert not passes({"blocked": True, "missing": missing, "for": item})


def test_one_variant_s_answer_is_wrong_for_most_others(suite, passes):
    for id in IDS:
        files = sorted(suite.glob(f"graders_private/{id}-v*/expected.json"))
        answers = [json.loads(file.read_text()) for file in files]
        assert all(1 <= passes(answer)[id] <= VARIANTS // 3 for answer in answers[:4])
        every = {key: " ".join(one[key] for one in answers) for key in ("missing", "for")}
        assert not passes({"blocked": True, **every})
