import json
import shutil

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main


def bidbench(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def suite(tmp_path):
    assert bidbench("new", tmp_path / "suite").exit_code == 0
    return tmp_path / "suite"


def test_a_new_suite_passes(suite):
    result = bidbench("lint", suite)
    assert result.exit_code == 0
    assert "No faults in 3 cases, 3 of them" in result.output


def test_new_overwrites_nothing(suite):
    (suite / "cases/low-bid/case.toml").write_text("mine")
    assert bidbench("new", suite).exit_code == 2
    assert (suite / "cases/low-bid/case.toml").read_text() == "mine"


def test_expected_json_alone_is_enough(suite):
    for name in ("rules.toml", "solution.js", "wrong.json"):
        (suite / "graders_private/low-bid" / name).unlink()
    assert bidbench("lint", "--suite", suite, "--case", "low-bid").exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_suite_saved_by_windows_passes(suite, encoding):
    for path in suite.glob("*/*/*"):
        path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert bidbench("lint", suite).exit_code == 0


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("low-bid/expected.json", '{"bidder": "Alder Paving", "total": 9}', "1450.5 is wrong"),
        ("low-bid/expected.json", '{"bidder": "Alder Paving", "total": 9, "gap": 1}', "key 'gap'"),
        ("low-bid/solution.js", "nope()", "solution.js failed: ReferenceError"),
        ("low-bid/solution.js", "new Uint8Array(1e8)", "32 MiB"),
        ("low-bid/solution.js", "let x;", "gives no value"),
        ("low-bid/solution.js", "({bidder: 'Alder', total: 1450.5})", "without the sources"),
        ("low-bid/rules.toml", "[tolerance]\ntotal = 600", "'leaves out mobilization' is accepted"),
        ("bid-bond/rules.toml", '[blocked]\nmissing = ["needed"]', "names no fact is accepted"),
        (
            "bid-total/tests.json",
            json.dumps({"function": "bidTotalCents", "tests": [{"args": [[]], "expected": 0}]}),
            "'does not round' is accepted",
        ),
    ],
)
def test_a_failed_check_exits_1(suite, file, text, message):
    (suite / "graders_private" / file).write_text(text)
    result = bidbench("lint", suite)
    assert result.exit_code == 1
    assert message in result.output


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("rules.toml", "[tolerance]\ntotal = 1", "Move it to"),
        ("case.toml", 'id = "other"\nprompt = "Go."', "its folder's name"),
        ("case.toml", 'prompt = "Go."\n[sources]\n\nkind = "blocked"', "above [sources]"),
        ("case.toml", 'prompt = "Go."\nsources = ["bid-tab.csv"]', "a [sources] table"),
        ("case.toml", 'prompt = "Go."\n[sources]\ntab.csv = "bid-tab.csv"', "quote an id"),
    ],
)
def test_a_slip_in_the_public_half_is_explained(suite, file, text, message):
    (suite / "cases/low-bid" / file).write_text(text)
    result = bidbench("lint", suite, "--case", "low-bid")
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize("how", ["symlink", "hard link", "copy", "resaved", "quoted", "another's"])
def test_a_private_file_as_a_source_is_found(suite, how):
    source = suite / "cases/low-bid/instructions.txt"
    private = suite / "graders_private/low-bid/expected.json"
    source.unlink()
    {
        "symlink": lambda: source.symlink_to(private),
        "hard link": lambda: source.hardlink_to(private),
        "copy": lambda: shutil.copy(private, source),
        "resaved": lambda: source.write_text(json.dumps(json.loads(private.read_text())), "utf-16"),
        "quoted": lambda: source.write_text(f"Notes\n{private.read_text()}"),
        "another's": lambda: shutil.copy(suite / "graders_private/bid-total/tests.json", source),
    }[how]()
    result = bidbench("lint", suite)
    assert result.exit_code == (2 if how == "symlink" else 1)
    assert "sources.instructions" in result.output


def test_every_faulty_case_is_reported_and_unreadable_input_exits_2(suite):
    (suite / "cases/bid-bond/case.toml").write_text("prompt =")
    (suite / "graders_private/bid-total/tests.json").write_text("[]")
    (suite / "graders_private/low-bid/solution.js").write_text("nope()")
    result = bidbench("lint", suite)
    assert result.exit_code == 2
    assert all(name in result.output for name in ("case.toml", "tests.json", "solution.js failed"))


@pytest.mark.parametrize("option", ["--case", "--tag"])
def test_an_unknown_choice_exits_2(suite, option):
    result = bidbench("lint", suite, option, "nope")
    assert (result.exit_code, option in result.output) == (2, True)
