import json
import os
import random
import shutil

import pytest
from click.testing import CliRunner

from bidbench.audit import audit_folder, audit_run
from bidbench.cli.main import main
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Started
from bidbench.ledger.writer import take_run
from bidbench.replay.result import Replay
from tests.runs import make_run, make_suite


def contents(root):
    return {path: path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}


def audit_command(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)], catch_exceptions=False)


def names_file(audit, file):
    return not audit.intact and not audit.publishable and str(file) in audit.faults[0]


def test_an_intact_run_passes_and_nothing_is_written(run, tmp_path):
    before = contents(tmp_path)
    result = audit_command(run)
    head = json.loads((run / "ledger.jsonl").read_text().splitlines()[-1])["hash"]
    assert result.exit_code == 0
    assert "\nPublishable.\n" in result.output
    assert result.output.endswith(f"Digest: {head}\n")
    assert contents(tmp_path) == before


def test_changing_any_byte_of_any_file_fails_and_names_the_file(run):
    rng = random.Random(4)
    for file, data in contents(run).items():
        draws = 150 if file.name == "ledger.jsonl" else 12
        for at in [0, len(data) - 1, *rng.sample(range(len(data)), draws)]:
            file.write_bytes(data[:at] + bytes([data[at] ^ rng.randrange(1, 256)]) + data[at + 1 :])
            assert not (audit := audit_run(run)).intact, (file, at)
            assert any(str(file) in fault for fault in audit.faults)
        file.write_bytes(data)
    assert audit_run(run).publishable


@pytest.mark.parametrize("change", ["remove", "empty", "extend", "shorten", "link", "folder"])
def test_a_file_that_is_missing_resized_or_replaced_fails(run, tmp_path, change):
    for file, data in contents(run).items():
        file.unlink()
        if change == "link":
            (tmp_path / "elsewhere").write_bytes(data)
            file.symlink_to(tmp_path / "elsewhere")
        elif change == "folder":
            file.mkdir()
        elif change != "remove":
            file.write_bytes({"empty": b"", "extend": data + b" ", "shorten": data[:-1]}[change])
        # A ledger that lost its last line no longer accounts for the grades.
        blamed = "grades/001.json" if (file.name, change) == ("ledger.jsonl", "shorten") else file
        assert names_file(audit_run(run), blamed), file
        file.rmdir() if change == "folder" else file.unlink(missing_ok=True)
        file.write_bytes(data)


@pytest.mark.parametrize(
    "name",
    [
        *("notes.txt", ".hidden", "evidence/00009.jsonl", "grades/002.json", "cases/x.json"),
        *("a/b/c", "evidence/report/x", "reports/x", "x.pending", "grades/001.json.pending"),
        "evidence/99999.jsonl.pending",
    ],
)
def test_an_added_file_fails(run, name):
    (run / name).parent.mkdir(parents=True, exist_ok=True)
    (run / name).write_text("{}")
    result = audit_command(run)
    assert result.exit_code == 1
    assert f"{name}: added" in result.output


def test_looking_at_a_run_in_a_file_manager_does_not_spoil_it(run):
    (run / ".DS_Store").write_bytes(b"\0")
    assert audit_command(run).exit_code == 0


def test_a_linked_folder_or_a_pipe_fails_without_being_waited_for(run, tmp_path):
    (run / "cases").rename(tmp_path / "cases")
    (run / "cases").symlink_to(tmp_path / "cases")
    (run / "evidence/00001.jsonl").unlink()
    os.mkfifo(run / "evidence/00001.jsonl")
    faults = "\n".join(audit_run(run).faults)
    assert "cases: a link" in faults
    assert "00001.jsonl: a link or special file" in faults


def test_the_report_folder_is_not_evidence(run):
    digest = audit_run(run).digest
    (run / "report").mkdir()
    (run / "report/index.html").write_text("anything")
    assert (audit_run(run).publishable, audit_run(run).digest) == (True, digest)


def test_a_file_name_cannot_print_a_line_of_its_own(run):
    (run / "x\nAudit passed\x1b[2J").touch()
    output = audit_command(run).output
    assert (output.count("\n"), output.count("\x1b")) == (2, 0)


def test_files_of_a_run_that_is_going_on_are_not_faults(run):
    with take_run(run) as (_, ledger):
        folder = RunFolder(run)
        ledger.append(Started(attempt="00009"))
        (run / "evidence/00009.jsonl").touch()
        audit = audit_folder(folder)
    assert (audit.intact, audit.publishable) == (True, False)


def test_a_visitor_gets_each_finished_attempt_once(run):
    seen = []
    audit_folder(
        RunFolder(run), visit=lambda slot, replayed: seen.append((slot.id, type(replayed)))
    )
    assert seen == [(f"{number:05}", Replay) for number in range(1, 9)]


def test_expect_checks_the_published_digest(run):
    digest = json.loads(audit_command(run, "--json").output)["digest"]
    assert audit_command(run, "--expect", f" {digest.upper()}\n").exit_code == 0
    for wrong in (digest[::-1], digest[:12], ""):
        result = audit_command(run, "--expect", wrong, "--json")
        assert (result.exit_code, json.loads(result.output)["publishable"]) == (1, False)


def test_a_read_only_copy_is_audited_with_its_suite_and_no_cache(tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    digest = make_run(here / "run", make_suite(here / "suite"), simulated=False).chain.head
    shutil.move(here, there)
    for file in contents(there):
        file.chmod(0o444)
    without = audit_command(there / "run")
    assert without.exit_code == 2
    assert "--suite" in without.output
    assert "Publishable" not in without.output
    result = audit_command(there / "run", "--suite", there / "suite", "--expect", digest)
    assert (result.exit_code, "Publishable." in result.output) == (0, True)
    assert not (tmp_path / "cache").exists()


def test_a_folder_that_is_no_run_is_bad_input(tmp_path):
    result = audit_command(tmp_path)
    assert (result.exit_code, "not a run" in result.output) == (2, True)
