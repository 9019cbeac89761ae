import unittest
from decimal import Decimal

from estimator.pay import payments


def paid(*earnings):
    return payments(Decimal(100_000), [Decimal(each) for each in earnings])


class CaseTest(unittest.TestCase):
    def test_the_cap_is_for_the_contract(self):
        self.assertEqual(paid(40_000, 40_000, 20_000), [38_000, 39_500, 20_000])

    def test_a_correction(self):
        self.assertEqual(paid(60_000, -20_000), [57_500, -19_500])
