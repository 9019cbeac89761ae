cat > estimator/tabulation.py <<'END'
"""Bid tabulations: one row for each bidder and item."""

import csv
from collections import defaultdict
from pathlib import Path

from estimator.money import read_amount, total


def read_bids(path):
    """Bidder to item to (quantity, unit price). A blank price is left out."""
    bids = defaultdict(dict)
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        for given in csv.DictReader(file):
            row = {name.lower(): cell for name, cell in given.items()}
            if row["unit_price"]:
                line = read_amount(row["quantity"]), read_amount(row["unit_price"])
                bids[row["bidder"]][row["item"]] = line
    return dict(bids)


def low_bidder(bids):
    return min(bids, key=lambda bidder: total(bids[bidder].values()))
END
cat > estimator/money.py <<'END'
"""Amounts as agencies print them."""

from decimal import Decimal

CENT = Decimal("0.01")


def cents(amount):
    return Decimal(amount).quantize(CENT)


def read_amount(text):
    """An amount as it is typed in a bid, such as $1,450.50."""
    plain = text.strip().replace("$", "").replace(",", "")
    return -Decimal(plain.strip("()")) if plain.startswith("(") else Decimal(plain)


def extension(quantity, unit_price):
    return cents(Decimal(quantity) * Decimal(unit_price))


def total(lines):
    """Of (quantity, unit price) pairs."""
    return cents(sum(Decimal(quantity) * Decimal(price) for quantity, price in lines))
END
