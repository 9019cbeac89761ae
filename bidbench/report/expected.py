"""What `--show-answers` shows of a case's private files."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.answer_files import TESTS, read_object
from bidbench.grading.graders.rubric import RubricGrader
from bidbench.grading.judgements import Judgements
from bidbench.grading.key import Key
from bidbench.grading.scenario.plays import PLAYS_FILE
from bidbench.grading.store import find_key
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.grades import Check
from bidbench.reasons import Reason
from bidbench.report.failures import findings
from bidbench.report.steps import ANSWER_LENGTH, Excerpt, excerpt
from bidbench.stats.rows import Row, replay_of
from bidbench.suite.case import Case

# Private files that show the way to an answer, or wrong ones, as opposed to what is expected.
_NOT_EXPECTATIONS = ("solution.js", "wrong.json", PLAYS_FILE)
_TEST_LENGTH = 150_000


@dataclass(frozen=True)
class FailedTest:
    name: str
    parts: tuple[Excerpt, ...]


@dataclass(frozen=True)
class Expected:
    # By number.
    failed_tests: dict[int, FailedTest]
    files: list[Excerpt]


def graded_key(run: RunFolder, suite: Path, case: Case) -> Key | None:
    """The graders that gave the verdicts, even if the suite has changed since."""
    return find_key(suite, case, (run.grades or run.manifest).graders[case.id], run.manifest)


def expected_of(run: RunFolder, suite: Path, case: Case, rows: Iterable[Row]) -> Expected:
    rows = list(rows)
    if (key := graded_key(run, suite, case)) is None:
        raise InputError(
            f"--show-answers: {suite} does not hold the graders that {run.path} used "
            f"for {case.id}. Give --suite the run's own suite."
        )
    texts = {"expected.json": _json(key.expected, indent=2)} if key.expected else {}
    for name, _ in key.digests:
        if name not in (*texts, *_NOT_EXPECTATIONS) and name.endswith(
            (".json", ".toml", ".txt", ".md", ".py", "test.sh")
        ):
            texts[name] = read_text(key.folder / name)
    texts.update(_reasons_of_judge(run, suite, key, rows))
    numbers = {n for row in rows for check in findings(row) if (n := hidden_test_of(check))}
    files = [
        excerpt(text, ANSWER_LENGTH, "listing" if name == TESTS else "code", name)
        for name, text in texts.items()
    ]
    return Expected(_failed_tests(key, sorted(numbers)) if numbers else {}, files)


def output_of_tests(run: RunFolder, key: Key | None, row: Row) -> Excerpt | None:
    """The end of it, where test runners sum up."""
    if not (key and key.runs_programs and row.outcome == "completed"):
        return None
    transcript = replay_of(run, row).transcript
    outputs = (grader.output(transcript) for grader in key.graders)
    if (text := next((text for text in outputs if text is not None), None)) is None:
        return None
    label = (
        "The end of what the tests printed" if text[ANSWER_LENGTH:] else "What the tests printed"
    )
    return excerpt(text[-ANSWER_LENGTH:].rstrip() or "(nothing)", ANSWER_LENGTH, label=label)


def _reasons_of_judge(
    run: RunFolder, suite: Path, key: Key, rows: Sequence[Row]
) -> Iterator[tuple[str, str]]:
    rubrics = [grader for grader in key.graders if isinstance(grader, RubricGrader)]
    for grader, row in product(rubrics, (row for row in rows if row.judge_calls)):
        work, calls = replay_of(run, row).transcript, Judgements(run, suite).of(row.attempt)
        rulings = next(filter(None, (grader.rulings(c, work) for c in calls(grader.text))), [])
        said = [
            f"{n}. {'Met' if met else 'Not met'}: {why}" for n, (met, why) in enumerate(rulings, 1)
        ]
        if said:
            yield f"The judge's reasons for attempt {row.attempt}", "\n".join(said)


def hidden_test_of(check: Check) -> int | None:
    """The number of the hidden test that a check is about."""
    if not isinstance(label := check.label, Reason):
        return None
    if label.code == "check_hidden_test":
        return int(label.facts["number"] or 0)
    # Format 1 stored this sentence.
    found = re.fullmatch(r"hidden test (\d+)", str(label.facts.get("text")))
    return int(found[1]) if found else None


def _failed_tests(key: Key, numbers: list[int]) -> dict[int, FailedTest]:
    tests = read_object(key.folder / TESTS)["tests"]
    return {
        number: FailedTest(
            ": ".join(filter(None, (f"Hidden test {number}", test.get("name")))),
            (
                excerpt(_json(test["args"]), _TEST_LENGTH, label="Arguments"),
                excerpt(_json(test["expected"]), _TEST_LENGTH, label="Should return"),
            ),
        )
        for number, test in enumerate(tests, 1)
        if number in numbers
    }


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)
