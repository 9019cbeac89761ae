import unittest

from estimator.earthwork import borrow_cy


class CaseTest(unittest.TestCase):
    def test_a_bank_yard_shrinks(self):
        self.assertAlmostEqual(borrow_cy(2000, 8000, 0.2), 8000)

    def test_a_surplus_needs_none(self):
        self.assertEqual(borrow_cy(11000, 8000, 0.2), 0)
