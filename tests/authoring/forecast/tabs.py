"""A small fictional bid tabulation, and ways to save and build it."""

import csv
import random
from datetime import date, timedelta

import xlsxwriter
from click.testing import CliRunner

from bidbench.cli.main import main

HEADER = [
    "Letting Date", "Proposal ID", "Ln Num", "Item Description", "Unit", "Quantity",
    "Vendor Name", "Bid Price", "Vend Rank",
]  # fmt: skip
DATE, CONTRACT, LINE, DESCRIPTION, UNIT, QUANTITY, VENDOR, PRICE, RANK = range(9)
VENDORS = ["Peña Paving, Inc.", "Oak & Elm Co.", "Birchwood LLC", "Dan's Digging", "Quillon Corp"]
ITEMS = [
    ("Asphalt, Top", "Ton", 90),
    ("Curb", "Ft", 12),
    ("Site Preparation, Max$77,123.00", "Acre", 4200),
    ("Mobilization, Max$88,123.00", "LSUM", 9000),
    ("_Water Main at Elm Street", "Ft", 200),
]
CUTOFF = date(2030, 12, 31)


def tabulation():
    """16 contracts, 10 of them before the cutoff, each with an estimate and three ranked bids."""
    rng, rows = random.Random(1), []
    for n in range(16):
        day, vendors = date(2030, 1, 20) + timedelta(days=36 * n), rng.sample(VENDORS, 3)
        for line, (description, unit, usual) in enumerate(ITEMS, 1):
            quantity, price = rng.randint(5, 4000) + 0.5, usual * rng.uniform(0.7, 1.3)
            item = [day, f"{11 + n % 2}000-7{n:05}", line, description, unit, quantity]
            for rank, vendor in enumerate(["Eng Est", *vendors]):
                rows.append([*item, vendor, round(price * (1 + rank / 10), 2), rank])
    return [HEADER, *rows]


def changed(rows, column, change):
    return [rows[0], *([*r[:column], change(r[column]), *r[column + 1 :]] for r in rows[1:])]


def without(rows, column):
    return [row[:column] + row[column + 1 :] for row in rows]


def save(path, rows, encoding="utf-8", **dialect):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            book.add_worksheet("Notes").write(0, 0, "Unofficial results")
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
    return path


def build(out, *arguments, cutoff=CUTOFF):
    command = ["forecast", "build", *arguments, "--cutoff", cutoff, "--out", out]
    return CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)


def texts(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text(encoding="utf-8") for path in files}
