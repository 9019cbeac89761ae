import csv
import io
import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.report.export.flat import flat_row
from bidbench.stats.rows import rows_of
from tests.runs import Play, make_run, make_suite

HOSTILE = ']]></failure>&\0\x1b[2J\ud800\uffff\r\n=cmd|"/c calc"!A1;=1+1\t@SUM(1) é'
WORKFLOWS = ["=1+1", "+1", "-1", "@a", '"=1', "a; =1", "\uff1d1"]
PROMISED = {
    *("setting", "case", "repeat", "outcome", "accepted", "responses", "tool_calls"),
    *("served_model", "prompt_tokens", "output_tokens", "cost_usd", "cost_is_lower_bound"),
    "elapsed_s",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A right answer, a hostile one, each other outcome, an unsealed attempt and two unstarted."""
    root = tmp_path_factory.mktemp("export")
    suite = make_suite(root / "suite", {f"c{n}": {"workflow": w} for n, w in enumerate(WORKFLOWS)})
    make_suite(suite, {"plain": {}})
    plays = iter(
        [
            Play(cache_read_tokens=400, thinking="Add them.", scripts=(("1 + 1", "2"),)),
            Play(text=json.dumps({"total": HOSTILE}), thinking=HOSTILE, scripts=((HOSTILE, "x"),)),
            *(
                Play(name, error=HOSTILE)
                for name in OUTCOMES
                if name not in ("completed", "tool_limit", "account_failed")
                and name not in ("cost_limit", "sandbox_limit", "machine_failed")
            ),
            Play(),
        ]
    )
    return make_run(root / "run", suite, lambda _: next(plays, None), repeats=1, unsealed=["00014"])


def invoke(run, *options):
    arguments = ["export", str(run.path), *map(str, options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def exported(run, form):
    result = invoke(run, "--format", form)
    assert result.exit_code == 0
    return result.stdout_bytes.decode()


def trajectories(run):
    return [json.loads(line) for line in exported(run, "atif").splitlines()]


def test_jsonl_is_the_default_and_has_a_row_for_each_scheduled_attempt(run):
    rows = [json.loads(line) for line in invoke(run).stdout.splitlines()]
    assert [(r["setting"], r["case"], r["repeat"]) for r in rows] == list(run.manifest.schedule)
    assert all(row.keys() >= PROMISED and row["simulated"] for row in rows)
    assert {rows[-1][name] for name in PROMISED - {"setting", "case", "repeat"}} == {None}


def test_csv_has_the_same_figures_and_leaves_unknown_empty(run):
    table = list(csv.DictReader(io.StringIO(exported(run, "csv"))))
    rows = [flat_row(row) for row in rows_of(run)]
    assert list(table[0]) == list(rows[0])
    assert [float(r["cost_usd"]) if r["cost_usd"] else None for r in table] == [
        row["cost_usd"] for row in rows
    ]
    assert [(r["accepted"], r["simulated"]) for r in (table[0], table[-1])] == [
        ("true", "true"),
        ("", "true"),
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(run, separator):
    text = exported(run, "csv")
    assert len(text.splitlines()) == 17
    assert "calc" in text
    for line in csv.reader(io.StringIO(text), delimiter=separator):
        assert not [cell for cell in line if cell.lstrip(' "').startswith(tuple("=+-@\uff1d"))]


def test_junit_is_valid_xml_whose_totals_add_up(run):
    root = ElementTree.fromstring(exported(run, "junit").encode())
    totals = [root.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert totals == ["16", "6", "7", "2"]
    assert [suite.get("name") for suite in root] == ["low (simulated)", "high (simulated)"]
    assert "]]></failure>" in root.find(".//error[@type='provider_error']").text


def test_atif_has_each_step_with_its_calls_results_and_usage(run):
    first, *others = trajectories(run)
    user, read, script, answer = first["steps"]
    assert (user["source"], script["tool_calls"][0]["arguments"]) == ("user", {"code": "1 + 1"})
    assert read["observation"]["results"][0]["content"] == run.cases["c0"].sources["tab"]
    assert (answer["message"], answer["reasoning_content"]) == ('{"total": 731000}', "Add them.")
    billed = 3 * (600 * 0.10 + 400 * 0.01 + 100 * 0.50) / 1e6
    assert first["final_metrics"] == {
        "total_prompt_tokens": 3000,
        "total_completion_tokens": 300,
        "total_cached_tokens": 1200,
        "total_cost_usd": pytest.approx(billed),
        "total_steps": 4,
    }
    assert len({t["trajectory_id"] for t in [first, *others] if "Simulated" in t["notes"]}) == 14


def test_atif_gives_no_total_that_is_only_a_lower_bound(run):
    partial = [t["final_metrics"] for t in trajectories(run) if t["extra"]["cost_is_lower_bound"]]
    assert partial
    assert not any("total_cost_usd" in metrics for metrics in partial)


@pytest.mark.parametrize("form", ["jsonl", "atif"])
def test_json_holds_nothing_that_a_strict_reader_refuses(run, form):
    values = [json.loads(line) for line in exported(run, form).splitlines()]
    assert b"calc" in json.dumps(values, ensure_ascii=False, allow_nan=False).encode()


def test_atif_files_go_only_into_an_empty_folder_outside_the_evidence(run, tmp_path):
    assert invoke(run, "--format", "atif", "--out", tmp_path).exit_code == 0
    assert [json.loads(f.read_text()) for f in sorted(tmp_path.iterdir())] == trajectories(run)
    for form, out in [("atif", tmp_path), ("atif", run.path / "atif"), ("csv", tmp_path / "x")]:
        assert invoke(run, "--format", form, "--out", out).exit_code == 2


# Set HARBOR_PYTHON to a Python 3.12 that has harbor==0.26.0.
@pytest.mark.skipif("HARBOR_PYTHON" not in os.environ, reason="needs a Python that has Harbor")
def test_harbors_own_validator_accepts_every_trajectory(run, tmp_path):
    invoke(run, "--format", "atif", "--out", tmp_path)
    code = (
        "import sys; from harbor.utils.trajectory_validator import validate_trajectory; "
        "print(sum(map(validate_trajectory, sys.argv[1:])))"
    )
    argv = [os.environ["HARBOR_PYTHON"], "-c", code, *tmp_path.iterdir()]
    assert subprocess.run(argv, capture_output=True, check=True).stdout == b"14\n"
