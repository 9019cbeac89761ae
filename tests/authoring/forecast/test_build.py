import json
import re
from datetime import date
from pathlib import Path

import pytest

from bidbench.authoring.forecast.sources import MAX_SOURCE_BYTES, table
from bidbench.authoring.lint import lint
from tests.authoring.forecast import tabs
from tests.authoring.forecast.tabs import CUTOFF, build, save, tabulation, texts

ROWS = tabulation()
MICHIGAN = Path(__file__).parents[4] / "shared" / "data" / "michigan"
needs_real_data = pytest.mark.skipif(not MICHIGAN.is_dir(), reason="no real tabulations here")


def built(folder, rows, *others):
    folder.mkdir()
    result = build(folder / "suite", save(folder / "tab.csv", rows), *others)
    assert result.exit_code == 0, result.output
    return folder / "suite"


def test_the_suite_has_eight_batches_that_pass_lint(tmp_path):
    findings = list(lint(built(tmp_path / "a", ROWS)))
    assert [(finding.faults, finding.has_solution) for finding in findings] == [((), True)] * 8


def test_baselines_match_a_worked_example(tmp_path):
    rows = [
        ["date", "contract", "vendor", "item", "unit", "qty", "price", "rank"],
        ["2030-03-01", "A", "Oak", "Curb", "Ft", 100, 10, 1],
        ["2030-03-01", "A", "Elm", "Curb", "Ft", 100, 99, 2],
        ["2030-12-31", "B", "Oak", "Curb", "Ft", 100, 14, 1],
        ["2031-01-01", "C", "Ash", "Curb", "Ft", 50, 16, 1],
        ["2031-01-01", "C", "Oak", "Curb", "Ft", 50, 17, 2],
    ]
    output = build(tmp_path / "suite", save(tmp_path / "tab.csv", rows)).output
    assert "Brier 0.125 on 2 entries; panels cover 1 of 2 bids" in output
    assert "pooled WAPE 25.0%" in output
    assert "Wrote 1 bidder and 1 price batches" in output


def test_nothing_learnt_after_the_cutoff_changes_a_public_file(tmp_path):
    def rewritten(row):
        rank = {1: 3, 3: 1}.get(row[tabs.RANK], row[tabs.RANK])
        vendor = f"Aaa New {rank}" if rank else "Eng Est"
        return [*row[: tabs.VENDOR], vendor, row[tabs.PRICE] * (7 + row[tabs.LINE]), rank]

    other = [ROWS[0], *(rewritten(row) if row[tabs.DATE] > CUTOFF else row for row in ROWS[1:])]
    one, two = built(tmp_path / "a", ROWS), built(tmp_path / "b", other)
    assert texts(one / "cases") == texts(two / "cases")
    assert texts(one / "graders_private") != texts(two / "graders_private")


def test_no_name_number_or_estimate_reaches_the_suite(tmp_path):
    header = ["letting_date", "proposal_id", "net_classification", "dbe_percent", "description"]
    adverts = [[*row[:2], "66123 Cb or 66123 N9-3A", "3.00", "Elm Street"] for row in ROWS[1::20]]
    suite = built(tmp_path / "a", ROWS, save(tmp_path / "ads.csv", [header, *adverts]))
    everything = "\n".join(texts(suite).values())
    assert "Cb or N9-3A,3.00" in everything
    secrets = r"peña|oak|birchwood|digging|quillon|elm|000-7|77,?123|88,?123|66123"
    assert not re.search(secrets, everything, re.IGNORECASE)


def test_pseudonyms_do_not_follow_from_the_names(tmp_path):
    dearer = tabs.changed(ROWS, tabs.PRICE, lambda price: price + 0.01)
    panels = [
        texts(built(tmp_path / name, rows))["cases/forecast-bidders-1/vendors.csv"]
        for name, rows in (("a", ROWS), ("b", dearer))
    ]
    records = [[row.split(",")[1:4] for row in panel.splitlines()] for panel in panels]
    assert records[0] != records[1]
    assert sorted(records[0]) == sorted(records[1])


def test_a_list_of_bidders_gives_bidder_batches_alone(tmp_path):
    columns = (tabs.DATE, tabs.CONTRACT, tabs.VENDOR, tabs.RANK)
    rows = [[row[c] for c in columns] for row in ROWS if row[tabs.LINE] in (1, "Ln Num")]
    output = build(tmp_path / "suite", save(tmp_path / "tab.csv", rows)).output
    assert "No price batches" in output
    assert "Wrote 4 bidder and 0 price batches" in output


@pytest.mark.parametrize("cutoff", [date(2029, 1, 1), date(2040, 1, 1)])
def test_a_cutoff_outside_the_lettings_gives_their_range_and_writes_nothing(tmp_path, cutoff):
    result = build(tmp_path / "suite", save(tmp_path / "tab.csv", ROWS), cutoff=cutoff)
    assert result.exit_code == 2
    assert "from 2030-01-20 to 2031-07-14" in result.output
    assert not (tmp_path / "suite").exists()


def test_a_folder_in_use_is_left_alone(tmp_path):
    assert build(tmp_path, save(tmp_path / "tab.csv", ROWS)).exit_code == 2
    assert list(texts(tmp_path)) == ["tab.csv"]


def test_a_long_table_is_split_with_no_row_lost_and_no_formula_left():
    parts = table("history", ["n", "text"], ([n, "=é" * 30] for n in range(2000)))
    assert list(parts) == [f"history-{n}" for n in range(1, 5)]
    assert all(len(text.encode()) <= MAX_SOURCE_BYTES for _, text in parts.values())
    rows = [row for _, text in parts.values() for row in text.splitlines()[1:]]
    assert rows == [f"{n},'{'=é' * 30}" for n in range(2000)]


@needs_real_data
def test_the_agencys_own_workbooks_make_a_suite(tmp_path):
    result = build(tmp_path, *sorted(MICHIGAN.glob("lettings/*")), cutoff=date(2023, 12, 31))
    assert "Read 155 bids on 53 contracts" in result.output
    assert json.loads(texts(tmp_path)["graders_private/forecast-prices-4/expected.json"])


@needs_real_data
def test_a_million_rows_and_overlapping_files_give_the_known_baselines(tmp_path):
    files = [*sorted(MICHIGAN.glob("tidy/*")), *sorted(MICHIGAN.glob("lettings/*"))]
    output = build(tmp_path, *files, cutoff=date(2023, 12, 31)).output
    assert "Read 9,614 bids on 2,851 contracts" in output
    assert float(re.search(r"Brier ([\d.]+)", output)[1]) == pytest.approx(0.162, abs=0.005)
    assert float(re.search(r"pooled WAPE ([\d.]+)", output)[1]) == pytest.approx(40.7, abs=1)
