import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

from estimator.tabulation import read_bids

HEADER = "bidder,item,quantity,unit_price\r\n"


def read(text):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "tab.csv")).write_bytes(text.encode())
        return read_bids(path)


class CaseTest(unittest.TestCase):
    def test_byte_order_mark(self):
        self.assertEqual(read(f"\ufeff{HEADER}Alder,a,2,3\r\n"), {"Alder": {"a": (2, 3)}})

    def test_letter_case(self):
        self.assertEqual(read(f"{HEADER.upper()}Alder,a,2,3\r\n,,,\r\n"), {"Alder": {"a": (2, 3)}})

    def test_credits(self):
        self.assertEqual(read(f"{HEADER}Alder,a,2,($25.00)\r\n"), {"Alder": {"a": (2, -25)}})
