"""No file of a case is passed over in silence."""

import pytest

from bidbench.authoring.lint import lint
from bidbench.errors import InputError
from bidbench.grading.key import key_digests, load_key
from bidbench.grading.store import find_key
from bidbench.ledger.folder import RunFolder
from bidbench.paths import BUNDLED
from bidbench.suite.load import load_cases
from tests.authoring.test_lint import bidbench
from tests.test_stored import STORED


@pytest.fixture
def suite(tmp_path):
    bidbench("new", tmp_path / "suite")
    return tmp_path / "suite"


def write(suite, name, text="1450"):
    (suite / name).parent.mkdir(parents=True, exist_ok=True)
    (suite / name).write_text(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("check.js", ""),
        ("Checker.rb", ""),
        ("test_total.py", ""),
        ("tests/a.py", ""),
        ("test.sh", "exit 1"),
        ("expected.yaml", ""),
        ("expected (1).json", ""),
        ("answers.csv", ""),
        ("old/check.py", ""),
        ("compare.py", "assert total > 0"),
    ],
)
def test_a_check_that_would_not_be_applied_is_refused(suite, name, text):
    write(suite, f"graders_private/low-bid/{name}", text)
    result = bidbench("lint", suite, "--case", "low-bid")
    assert (result.exit_code, name in result.output) == (2, True)


def test_run_refuses_it_before_any_attempt(suite, bench, tmp_path):
    write(suite, "graders_private/low-bid/verify.py")
    done = bench("run", "--suite", suite, "--simulate", "--out", tmp_path / "refused", code=2)
    assert "verify.py: it looks like a check" in done.stderr
    assert not (tmp_path / "refused").exists()


@pytest.mark.parametrize(
    "name",
    [
        "cases/low-bid/addendum-1.txt",
        "cases/low-bid/more/plans.txt",
        "cases/_shared/manual.txt",
        "cases/stray.csv",
        "graders_private/low-bid/workings.xlsx",
        "graders_private/low-bids/expected.json",
    ],
)
def test_lint_names_any_other_file_that_is_not_used(suite, name):
    write(suite, name)
    result = bidbench("lint", suite)
    assert (result.exit_code, name in result.output) == (0, True)
    assert "1 file is not used" in result.output


def test_notes_clutter_and_what_a_check_opens_are_not_named(suite):
    private = "graders_private/low-bid"
    for name in (f"{private}/notes/tests.md", "cases/low-bid/notes/a", "cases/low-bid/.DS_Store"):
        write(suite, name)
    write(suite, f"{private}/check.py", "from test_help import check")
    write(
        suite,
        f"{private}/test_help.py",
        "def check(a): return open('answers.csv').read() in a.answer",
    )
    write(suite, f"{private}/answers.csv")
    assert [(one.faults, one.unused) for one in lint(suite, ["low-bid"])] == [((), ())]


def test_what_a_shared_world_names_is_used():
    suite = BUNDLED / "examples/freight"
    assert [name for one in lint(suite) for name in one.unused] == []


@pytest.mark.parametrize("name", ["check.py", "verify.js", "test.sh", "expected.txt"])
def test_a_run_of_format_1_is_graded_by_the_files_that_it_read(suite, name):
    write(suite, f"graders_private/low-bid/{name}", "a note")
    (case,) = load_cases(suite, ["low-bid"])
    frozen = {case.id: key_digests(suite, case.id)}
    run = RunFolder(STORED / "format-1/graders/run").manifest.model_copy(update={"graders": frozen})
    assert [grader.name for grader in find_key(suite, case, frozen[case.id], run).graders] == [
        "json"
    ]
    write(suite, "graders_private/low-bid/added_check.js")
    with pytest.raises(InputError, match="added_check"):
        load_key(suite, case, run)
