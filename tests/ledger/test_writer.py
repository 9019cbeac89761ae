import errno
import subprocess
import sys

import pytest

from bidbench.errors import InputError
from bidbench.ledger import writer
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Graded, Paused, Repaired, Started
from bidbench.ledger.writer import create_run, is_live, is_taken, take_run
from bidbench.reasons import quoted
from bidbench.suite.load import load_cases
from tests.runs import frozen_cases, make_manifest, make_suite

HOLDER = """
import sys
from pathlib import Path
from bidbench.ledger.writer import take_run
with take_run(Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def path(tmp_path):
    suite = make_suite(tmp_path / "suite")
    cases = load_cases(suite)
    create_run(tmp_path / "run", make_manifest(suite, cases), frozen_cases(cases))
    return tmp_path / "run"


def graded(file, digest):
    return Graded(file=file, sha256=digest)


def fail_after(monkeypatch, room):
    """The disk is full after `room` more bytes."""

    def write(file, data):
        nonlocal room
        file.write(data[:room])
        if (room := room - len(data)) < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, "_write_all", write)


def test_a_line_torn_at_any_byte_is_kept_and_the_run_goes_on(path):
    whole = (path / "ledger.jsonl").read_bytes()
    line = RunFolder(path).chain.line(Started(attempt="00001"))
    for length in range(1, len(line)):
        (path / "ledger.jsonl").write_bytes(whole + line[:length])
        with take_run(path) as (_, ledger):
            ledger.append(Started(attempt="00002"))
        run = RunFolder(path)
        assert [r.torn for r in run.of_kind(Repaired)] == [line[:length].decode()]
        assert (list(run.started), run.chain.torn) == (["00002"], b"")


def test_a_second_writer_is_refused_until_the_first_is_killed(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], **pipes) as holder:
        assert holder.stdout.readline() == b"held\n"
        assert is_taken(path)
        with pytest.raises(InputError, match="another bidbench"), take_run(path):
            pass
        holder.kill()
    assert not is_taken(path)
    with take_run(path):
        assert is_taken(path)


def test_a_run_that_grew_since_it_was_read_is_live(path):
    before = RunFolder(path)
    assert not is_live(before)
    with take_run(path) as (_, ledger):
        ledger.append(Started(attempt="00001"))
    assert is_live(before)


@pytest.mark.parametrize("room", [0, 1, 80, 400])
def test_a_failed_append_leaves_nothing_behind(path, monkeypatch, room):
    with take_run(path) as (_, ledger):
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            fail_after(patch, room)
            ledger.append(Paused(reason=quoted("x" * 500), wait_s=1))
        ledger.append(Started(attempt="00001"))
    run = RunFolder(path)
    assert ([r.kind for r in run.records], run.chain.torn) == (["created", "started"], b"")


@pytest.mark.parametrize("room", [0, 5, 10, 60])
def test_a_failed_seal_leaves_neither_file_nor_record(path, monkeypatch, room):
    with take_run(path) as (_, ledger), pytest.raises(OSError, match="No space"):
        fail_after(monkeypatch, room)
        ledger.seal("grades/{}.json", b"0123456789", graded)
    assert (len(RunFolder(path).records), list((path / "grades").iterdir())) == (1, [])


def test_sealed_files_are_numbered_and_never_replaced(path):
    with take_run(path) as (_, ledger):
        for data in (b"one", b"two"):
            ledger.seal("grades/{}.json", data, graded)
    run = RunFolder(path)
    sealed = {r.file: run.read(r.file, r.sha256) for r in run.of_kind(Graded)}
    assert sealed == {"grades/001.json": b"one", "grades/002.json": b"two"}


def test_a_crash_while_sealing_leaves_both_file_and_record_or_neither(path):
    with take_run(path) as (_, ledger):
        ledger.seal("grades/{}.json", b"recorded", graded)
    (path / "grades/001.json").rename(path / "grades/001.json.pending")
    (path / "grades/002.json.pending").write_bytes(b"never recorded")
    run = RunFolder(path)
    assert run.read(run.records[-1].file, run.records[-1].sha256) == b"recorded"
    with take_run(path):
        assert list((path / "grades").iterdir()) == [path / "grades/001.json"]


@pytest.mark.parametrize("taken", ["run", "suite", "run/manifest.json"])
def test_a_run_is_never_made_over_anything(path, taken):
    run = RunFolder(path)
    with pytest.raises(InputError, match="--out"):
        create_run(path.parent / taken, run.manifest, frozen_cases(run.cases.values()))
    assert RunFolder(path).chain.head == run.chain.head
