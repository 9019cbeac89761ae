"""Made-up files with the habits of real agencies' files."""

import csv
from datetime import date
from pathlib import Path

import pytest

from bidbench.authoring.forecast.tabulations import FileOptions, read_contracts
from bidbench.errors import InputError
from tests.authoring.forecast.tabs import build, changed, save, texts

FILES = Path(__file__).parent / "files"
CUTOFF = date(2023, 12, 31)
COUNTY, VENDOR, DESCRIPTION, UNIT, QUANTITY, PRICE = range(2, 8)


def rows_of(name):
    return list(csv.reader((FILES / name).read_text().splitlines()))


ROWS = rows_of("clean.csv")
CLEAN = read_contracts([FILES / "clean.csv"], FileOptions({}))


@pytest.fixture
def read(tmp_path):
    def contracts(rows, name="tab.csv", mark=None, **dialect):
        path = save(tmp_path / name, rows, **dialect)
        return read_contracts([path], FileOptions({}, decimal_mark=mark))

    return contracts


def only(column, text):
    return [text if at == column else "" for at in range(8)]


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.iterdir()))
def test_each_file_gives_the_clean_files_figures(tmp_path, name):
    output = build(tmp_path, FILES / name, cutoff=CUTOFF).output
    assert "Read 8 bids on 4 contracts" in output
    assert "all contracts: Brier 0.333" in output
    assert "pooled WAPE 2.6% on 4 lines" in output
    suite = "\n".join(texts(tmp_path).values())
    assert not any(hidden in suite for hidden in ("76.62", "80.37", "250000", "K002"))


def test_a_bid_that_lacks_a_row_is_not_low(read):
    assert read(ROWS[:11] + ROWS[12:]) == CLEAN


def test_a_line_that_nobody_priced_spoils_no_bid(read):
    extra = [[*row[:DESCRIPTION], "Fence", "FT", "9", ""] for row in ROWS[1::2]]
    assert read(ROWS + extra) == CLEAN


def test_a_vendor_who_declines_every_line_is_no_bidder(read):
    extra = [[*row[:VENDOR], "Yew", *row[DESCRIPTION:PRICE], "No bid"] for row in ROWS[1:3]]
    assert read(ROWS + extra) == CLEAN


def test_a_contract_with_no_complete_bid_gives_no_prices_and_is_named(tmp_path):
    path = save(tmp_path / "tab.csv", [ROWS[0], *ROWS[2:4], *ROWS[5:]])
    assert read_contracts([path], FileOptions({}))[0].low_bid == ()
    assert "1 of them, such as 31-01" in build(tmp_path / "suite", path, cutoff=CUTOFF).output


def test_a_row_pasted_twice_does_not_make_its_bid_the_only_complete_one(read):
    with pytest.raises(InputError, match="row 18 repeats row 4"):
        read([*ROWS, ROWS[3]])


def estimated_by(name):
    return changed(rows_of("estimate.csv"), VENDOR, lambda v: name if "Fendot" in v else v)


@pytest.mark.parametrize(
    "name",
    [
        *("Estimate", "-- ENGINEER\u2019S EST. --", "Fen County Estimate", "Estimate (2024)"),
        *("Engineer's Opinion of Probable Cost", "EE", "FDOT", "State Estimate (Revised)"),
    ],
)
def test_the_estimate_is_known_by_its_name(read, name):
    assert read(estimated_by(name)) == CLEAN


@pytest.mark.parametrize(
    "name", ["WG Engineering", "Best Estimate, Inc.", "Fen Real Estate", "West"]
)
def test_a_company_with_a_like_name_is_a_bidder(read, name):
    assert len(read(estimated_by(name))[0].bidders) == 3


TEXAS = [
    "PROJECT ACTUAL LET DATE", "PROJECT ID", "COUNTY", "VENDOR NAME", "BID ITEM DESCRIPTION",
    "MEASUREMENT UNIT", "BID ITEM QUANTITY", "BID ITEM UNIT PRICE AMOUNT",
    "BID RANK SEQUENCE NUMBER",
]  # fmt: skip


@pytest.mark.parametrize("header", [TEXAS, [*ROWS[0], "Pos"]])
def test_the_estimate_is_known_by_its_rank(read, header):
    ranks = ["EE", 1, "EE", 1, 2, 2] * 4
    rows = [[*row, rank] for row, rank in zip(estimated_by("Fen")[1:], ranks, strict=True)]
    assert read([header, *rows]) == CLEAN


def test_the_agencys_rank_outweighs_the_totals(read):
    rows = [[*row, rank] for row, rank in zip(ROWS, ["Pos", 2, 2, 1, 1], strict=False)]
    assert read(rows)[0].low_bidder == "quincecivil"


@pytest.mark.parametrize(
    "unit", ["USD", "DOL", "Dollars", "US$", "\u20ac", "Allow.", "F.A.", "$/D"]
)
def test_an_allowance_is_left_out_under_any_unit_of_money(read, unit):
    rows = changed(rows_of("dollar-unit.csv"), DESCRIPTION, lambda d: d.replace("budget", ""))
    assert read(changed(rows, UNIT, lambda old: old.replace("$", unit))) == CLEAN


@pytest.mark.parametrize("at", [2, 5, len(ROWS)])
@pytest.mark.parametrize(
    "stray",
    [
        only(VENDOR, "Aggregates Ltd"),
        only(DESCRIPTION, "Section 2: Bridges"),
        ["Printed", "Page 1", "", "Unofficial results"],
        [*ROWS[1][:VENDOR], "Total", "", "", "", "41,811.64"],
    ],
)
def test_stray_text_changes_nothing_wherever_it_stands(read, stray, at):
    assert read([*ROWS[:at], stray, *ROWS[at:]]) == CLEAN


def test_stray_text_under_a_wrapped_name_is_no_part_of_it(read):
    rows = []
    for row in ROWS:
        short = [cell.removesuffix(" Roads") for cell in row]
        rows += [row] if short == row else [short, only(VENDOR, "Roads")]
    assert read([*rows, only(VENDOR, "Aggregates Ltd")]) == CLEAN


@pytest.mark.parametrize(
    ("spellings", "counties"),
    [
        (["St. Fen", "SAINT FEN COUNTY", "St Fen Co.", "County of St.Fen"], 1),
        (["De Fén", "DeFen", "de-fen", "DEFEN"], 1),
        (["Fen, Moor", "Moor & Fen", "FEN/MOOR", "Moor and Fen Counties"], 1),
        (["05", "5", "50", "Fen"], 3),
        (["Fen", "Fen City", "North Fen", "Fenn"], 4),
    ],
)
def test_spellings_of_a_county_are_folded_and_no_others(read, spellings, counties):
    rows = [[*r[:COUNTY], spellings[n // 4], *r[VENDOR:]] for n, r in enumerate(ROWS[1:])]
    assert len({contract.county for contract in read([ROWS[0], *rows])}) == counties


def stacked(*dropped):
    for first in (1, 5):
        yield [f"Contract {ROWS[first][1]}"]
        for row in (ROWS[0], *ROWS[first : first + 4]):
            yield [cell for at, cell in enumerate(row) if at not in dropped]


@pytest.mark.parametrize(
    "rows",
    [
        list(stacked(1)),
        list(stacked(0)),
        [*ROWS[:5], *(row[::-1] for row in (ROWS[0], *ROWS[5:]))],
        [*(row[:COUNTY] + row[VENDOR:] for row in ROWS[:5]), ROWS[0], *ROWS[5:]],
    ],
)
def test_stacked_tables_are_to_be_reshaped(read, rows):
    with pytest.raises(InputError, match=r"row \d+: another table .* Reshape") as refusal:
        read(rows)
    assert "--column" not in str(refusal.value)


@pytest.mark.parametrize("day", ["2023-03-01", "2023-01-03"])
def test_the_day_in_a_files_name_settles_the_order_of_its_dates(read, day):
    (contract,) = read(changed(ROWS[:5], 0, lambda _: "03/01/2023"), f"{day}.csv")
    assert contract.let_on == date.fromisoformat(day)


def test_a_point_before_three_digits_is_not_guessed(read):
    rows = changed(changed(ROWS, QUANTITY, "1.{}".format), PRICE, lambda price: price[:-3])
    with pytest.raises(InputError, match=r"row 2: quantity: '1.212' .*--decimal-mark"):
        read(rows, delimiter=";")
    assert read(rows, mark=",")[0].low_bid[0].quantity == 1212
    assert read(rows, mark=".")[0].low_bid[0].quantity == 1.212


def test_a_workbooks_numbers_keep_their_value_beside_text_with_decimal_commas(read):
    rows = changed(changed(ROWS, QUANTITY, lambda _: 1.212), PRICE, lambda p: p.replace(".", ","))
    assert read(rows, "tab.xlsx")[0].low_bid[0][1:] == (1.212, 95.77)
