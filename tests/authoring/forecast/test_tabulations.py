import lzma
import unicodedata
from datetime import date

import pytest

from bidbench.authoring.forecast.columns import parse_overrides
from bidbench.authoring.forecast.market import Item, PricedLine
from bidbench.authoring.forecast.tabulations import FileOptions, read_contracts
from bidbench.errors import InputError
from tests.authoring.forecast import tabs
from tests.authoring.forecast.tabs import changed, save, tabulation, without

ROWS = tabulation()


def read(*paths, columns=(), date_order=None):
    return read_contracts(paths, FileOptions(parse_overrides(columns), date_order))


@pytest.fixture
def clean(tmp_path):
    return read(save(tmp_path / "clean.csv", ROWS))


def test_a_contract_has_its_bidders_and_the_low_bids_measured_items(clean):
    first = clean[0]
    assert (len(clean), first.let_on, first.county) == (16, date(2030, 1, 20), "11")
    assert len(first.bidders) == 3
    assert first.low_bid[0] == PricedLine(
        Item("ASPHALT, TOP", "TON"), ROWS[2][tabs.QUANTITY], ROWS[2][tabs.PRICE]
    )
    assert [line.item.description for line in first.scope] == [
        "ASPHALT, TOP",
        "CURB",
        "SITE PREPARATION, MAX [MASKED]",
    ]


def wrapped(rows):
    for row in rows:
        if row[tabs.VENDOR] == "Dan's Digging":
            yield [*row[: tabs.VENDOR], "Dan's ", *row[tabs.PRICE :]]
            yield [""] * tabs.VENDOR + ["Digging"]
        else:
            yield row


SPELLINGS = {
    "plain": ROWS,
    "titles and totals": [["Bid results"], [], *ROWS, [], ["Total", *[""] * 6, "9,999.00"]],
    "a repeated header": [*ROWS[:40], ROWS[0], *ROWS[40:]],
    "repeated rows": [*ROWS, *ROWS[1:30]],
    "reversed rows": [ROWS[0], *ROWS[:0:-1]],
    "wrapped names": list(wrapped(ROWS)),
    "dollar text": changed(ROWS, tabs.PRICE, lambda price: f"${price:,.2f}"),
    "month first": changed(ROWS, tabs.DATE, lambda day: f"{day:%m/%d/%Y}"),
    "day first": changed(ROWS, tabs.DATE, lambda day: f"{day:%d.%m.%Y}"),
    "other vendor spellings": changed(
        ROWS,
        tabs.VENDOR,
        lambda name: unicodedata.normalize("NFD", name).upper().replace("&", "and") + ", Inc",
    ),
    "no ranks": without(ROWS, tabs.RANK),
    "no line numbers": without(ROWS, tabs.LINE),
}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_is_written(tmp_path, clean, spelling, suffix):
    assert read(save(tmp_path / f"tab.{suffix}", SPELLINGS[spelling])) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_european_export_reads_the_same(tmp_path, clean, encoding):
    rows = ROWS
    for column in (tabs.QUANTITY, tabs.PRICE):
        rows = changed(rows, column, lambda n: f"{n:_.2f}".replace(".", ",").replace("_", "."))
    assert read(save(tmp_path / "tab.csv", rows, encoding, delimiter=";")) == clean


def test_overlapping_files_count_each_bid_once(tmp_path, clean):
    packed = tmp_path / "early.csv.xz"
    packed.write_bytes(lzma.compress(save(tmp_path / "early.csv", ROWS[:150]).read_bytes()))
    late = save(tmp_path / "late.xlsx", without([ROWS[0], *ROWS[110:]], tabs.LINE))
    first = save(tmp_path / "letting 2030-01-20.csv", without(ROWS[:21], tabs.DATE))
    assert read(packed, late, first) == clean


def test_files_that_disagree_are_both_named(tmp_path):
    dearer = changed(ROWS, tabs.PRICE, lambda price: price + 1)
    with pytest.raises(InputError, match=r"b\.csv: contract 11000-700000 .* in .*a\.csv"):
        read(save(tmp_path / "a.csv", ROWS), save(tmp_path / "b.csv", dearer))


def test_an_unknown_header_is_named_and_can_be_mapped(tmp_path, clean):
    header = [name.replace("Bid Price", "Rate") for name in ROWS[0]]
    path = save(tmp_path / "tab.csv", [header, *ROWS[1:]])
    with pytest.raises(InputError, match=r"`--column unit_price=HEADER`.*'Rate'"):
        read(path)
    assert read(path, columns=["unit_price=rate"]) == clean
    with pytest.raises(InputError, match="no file has the header 'Area'"):
        read(path, columns=["unit_price=Rate", "county=Area"])


def test_an_ambiguous_date_is_not_guessed(tmp_path):
    path = save(tmp_path / "tab.csv", changed(ROWS[:21], tabs.DATE, lambda _: "01/02/2030"))
    with pytest.raises(InputError, match="--date-order"):
        read(path)
    assert read(path, date_order="dmy")[0].let_on == date(2030, 2, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (without(ROWS, tabs.DATE), "no date column.*file's name"),
        (changed(ROWS, tabs.DATE, lambda _: "March 2030"), "'March 2030' is not a date"),
        (changed(ROWS, tabs.PRICE, lambda _: "TBD"), "row 3: unit_price: 'TBD'"),
        (changed(ROWS, tabs.CONTRACT, lambda _: ""), "row 2: the contract is empty"),
        ([ROWS[0], [*ROWS[1], "extra"]], "row 2: more cells"),
        ([[*ROWS[0], "Bid Price"], *ROWS[1:]], "two columns are headed 'Bid Price'"),
        ([[*ROWS[0][:3], *"ABC", "Vendor", "D", "Rank"], *ROWS[1:]], "no unit_price column"),
        (ROWS[:1], "no bids"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path / "tab.csv", rows))


@pytest.mark.parametrize("name", ["tab.xlsx", "tab.csv.xz", "tab.csv.gz", "tab.xls"])
def test_a_damaged_file_is_refused_by_name(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0\0\0\0\0")
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)
