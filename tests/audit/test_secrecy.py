"""A run lets no guess be checked, and its suite still audits it on any machine."""

import json
import shutil
from hashlib import sha256
from itertools import count
from pathlib import Path

import pytest

from bidbench.audit import audit_run
from bidbench.errors import InputError
from bidbench.grading.run import grade_run
from bidbench.grading.salts import SALT_FILE, salt_for
from bidbench.grading.store import keep_key
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.suite_place import find_suite, note_suite
from bidbench.report.audited import audit_all, first_mismatch, unequal_terms
from bidbench.suite.load import load_case
from tests import runs
from tests.runs import Play, make_run, make_suite

ALPHA = "graders_private/alpha/expected.json"


@pytest.fixture
def suite(tmp_path):
    return make_suite(tmp_path / "suite")


@pytest.fixture
def salted_run(tmp_path, monkeypatch):
    """Makes a run whose graders are frozen as `run` freezes them."""
    numbers = count()

    def make(suite, right=True):
        salt = salt_for(suite)

        def frozen(suite, id):
            key = keep_key(suite, load_case(suite / "cases" / id), salt)
            return salt.applied(id, dict(key.digests))

        with monkeypatch.context() as patch:
            patch.setattr(runs, "key_digests", frozen)
            play = Play(right=right)
            return make_run(tmp_path / f"run{next(numbers)}", suite, lambda _: play, repeats=1).path

    return make


@pytest.fixture
def go_elsewhere(tmp_path):
    return lambda: shutil.rmtree(tmp_path / "cache")


def contents(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def reported(*paths):
    audited = audit_all([RunFolder(path) for path in paths])
    return first_mismatch(audited), unequal_terms(audited)


def test_a_run_holds_no_plain_digest_and_no_salt_even_after_a_correction(salted_run, suite):
    run, first = salted_run(suite, right=False), (suite / ALPHA).read_bytes()
    (suite / ALPHA).write_text('{"total": 5}')
    assert grade_run(run) == [f"{ALPHA} changed"]
    secrets = [sha256(data).hexdigest() for data in (first, b'{"total": 5}')]
    assert not [
        text for text in [*secrets, salt_for(suite).secret] if text.encode() in contents(run)
    ]
    assert audit_run(run).verdicts_checked


def test_equal_answers_have_unequal_digests(salted_run, tmp_path):
    same = {"expected": {"total": 1}}
    run = salted_run(make_suite(tmp_path / "twins", {"alpha": same, "beta": same}))
    graders = RunFolder(run).manifest.graders
    assert graders["alpha"] != graders["beta"]


def test_the_audit_does_not_tell_a_right_guess_from_a_wrong_one(salted_run, suite, go_elsewhere):
    run = salted_run(suite, right=False)
    go_elsewhere()
    (suite / SALT_FILE).unlink()
    with_right_guess = audit_run(run, suite)
    (suite / ALPHA).write_text('{"total": 123456}')
    assert audit_run(run, suite) == with_right_guess


def test_elsewhere_the_suite_audits_the_run_and_an_edit_is_named(salted_run, suite, go_elsewhere):
    run = salted_run(suite, right=False)
    go_elsewhere()
    audit = audit_run(run, suite)
    assert (audit.intact, audit.verdicts_checked, audit.notes) == (True, True, ())
    (suite / ALPHA).write_text('{"total": 123456}')
    (fault,) = audit_run(run, suite).faults
    assert f"{ALPHA} changed" in fault


def test_a_suite_that_cannot_take_a_salt_is_audited_here_and_elsewhere(
    salted_run, suite, go_elsewhere
):
    # Unlike a mode, this stops root too.
    (suite / SALT_FILE).mkdir()
    run, again = salted_run(suite), salted_run(suite)
    assert reported(run, again) == (None, [])
    right = (suite / ALPHA).read_text()
    (suite / ALPHA).write_text(right + "\n")
    assert f"{ALPHA} changed" in audit_run(run).faults[0]
    go_elsewhere()
    audit = audit_run(run, suite)
    assert audit.intact and audit.verdicts_checked and SALT_FILE in audit.notes[0]
    with pytest.raises(InputError, match="can't be told from edited"):
        grade_run(run, suite, frozen=True)
    (suite / ALPHA).write_text('{"total": 5}')
    assert "graders_private/alpha changed" in audit_run(run, suite).faults[0]
    grade_run(run, suite)
    assert audit_run(run, suite).intact


@pytest.mark.parametrize("edited", [False, True])
def test_runs_of_two_checkouts_compare_by_their_graders(salted_run, suite, tmp_path, edited):
    other = shutil.copytree(suite, tmp_path / "other")
    if edited:
        (other / ALPHA).write_text('{"total": 5}')
    unsalted = make_run(tmp_path / "unsalted", suite, repeats=1).path
    candidate = salted_run(other)
    for baseline in (unsalted, salted_run(suite)):
        why, notices = reported(baseline, candidate)
        assert (why and why.endswith("the graders differ for alpha"), notices) == (
            edited or None,
            [],
        )


def test_a_reader_is_told_when_graders_could_not_be_compared(
    salted_run, suite, tmp_path, go_elsewhere
):
    other = shutil.copytree(suite, tmp_path / "other")
    paths = salted_run(suite), salted_run(other)
    go_elsewhere()
    shutil.rmtree(other)
    assert "by file name only" in reported(*paths)[1][0]


def test_a_suite_is_found_by_the_cache_or_beside_its_run(run, tmp_path, go_elsewhere):
    def manifest(suite):
        way, note = note_suite(suite, run)
        return RunFolder(run).manifest.model_copy(update={"suite": way, "suite_note": note})

    far, near = tmp_path / "alice" / "suite", tmp_path / "suite"
    of_far, of_near = manifest(far), manifest(near)
    assert "alice" not in of_far.suite
    assert find_suite(of_far, run) == far
    go_elsewhere()
    assert find_suite(of_near, run) == near


def test_a_real_run_and_its_report_name_no_folder_of_the_machine(bench):
    suite = bench.suite(name="alice/suite")
    options = "--effort", "low", "--repeats", 1, "--out", bench.run_folder
    bench("run", "--simulate", "--suite", suite, *options)
    assert json.loads(bench("audit", bench.run_folder, "--json").stdout)["verdicts_checked"]
    answer = suite / "graders_private/c0/expected.json"
    digest = sha256(answer.read_bytes()).hexdigest()
    answer.write_text('{"total": 5}')
    bench.start("report", bench.run_folder).wait()
    held = contents(bench.run_folder).decode(errors="replace")
    assert "$TMPDIR/bidbench-" in held and "expected.json changed" in held
    for text in (bench.folder, bench.tmp, Path.home() / ".cache", "alice", digest):
        assert str(text) not in held
    assert (bench.run_folder / ".gitattributes").read_text() == "* -text\n"
