from dataclasses import replace

import pytest

from bidbench.report.tables import score_table
from bidbench.report.terminal.printing import print_summary
from bidbench.stats.figures import figures_of
from bidbench.stats.rows import rows_of
from tests.report.command import bidbench
from tests.runs import Play, make_run, make_suite


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`high` wins one case in forty, and costs far more."""

    def play(slot):
        if slot.setting == "high":
            return Play(output_tokens=900)
        return Play(right=slot.case != "c0")

    root = tmp_path_factory.mktemp("opening")
    suite = make_suite(root / "suite", {f"c{n}": {} for n in range(40)})
    return make_run(root / "run", suite, play, repeats=1)


def test_the_cheaper_setting_is_recommended_before_any_table(run, capsys):
    print_summary(run)
    outputs = [capsys.readouterr().out, bidbench("report", run.path).stdout]
    for text in (*outputs, (run.path / "report/report.md").read_text()):
        first = text.partition("With prompt cache")[0]
        assert all(words in first for words in ("Simulated", "Use low", "97.5%", "Runner-up high"))
    assert "Use high" in bidbench("report", run.path, "--markdown", "--margin", "1").stdout


@pytest.mark.parametrize(
    ("right", "efforts", "words"),
    [
        (True, ("low",), "Only low was run: it scores 100.0%"),
        (False, ("low", "high"), "No setting"),
    ],
)
def test_a_run_with_nothing_to_choose_says_so(tmp_path, right, efforts, words):
    suite = make_suite(tmp_path / "suite")
    run = make_run(tmp_path / "run", suite, lambda slot: Play(right=right), efforts=efforts)
    assert words in bidbench("report", run.path).stdout


def test_partial_credit_shows_as_a_mean_score_beside_the_pass_rate(run):
    rows = rows_of(run)
    assert score_table(figures_of(run, rows)).header[1:3] == ("Score", "Passed")
    table = score_table(figures_of(run, [replace(r, score=r.score or 0.6) for r in rows]))
    assert table.header[1:3] == ("Mean score", "Pass rate")
    assert [cell.text for cell in table.cells[0][1:3]] == ["99.0%", "97.5%"]


def test_the_headline_gives_the_cost_with_the_cache_where_that_differs(run, tmp_path):
    play = Play(prompt_tokens=50_000, cache_read_tokens=49_000)
    cached = make_run(tmp_path / "run", make_suite(tmp_path / "suite"), lambda slot: play)
    said = [" ".join(bidbench("report", one.path).stdout.split()) for one in (run, cached)]
    assert ["with the prompt cache)" in text for text in said] == [False, True]
