import unittest
from decimal import Decimal

from estimator.markup import bid_price


class CaseTest(unittest.TestCase):
    def test_the_bond_is_on_the_price(self):
        rates = Decimal("0.10"), Decimal("0.08"), Decimal("0.01")
        self.assertEqual(bid_price(Decimal(1_000_000), *rates), Decimal(1_200_000))
