import unittest
from datetime import date

from estimator.contract_time import completion_date, is_working_day


class CaseTest(unittest.TestCase):
    def test_a_saturday(self):
        self.assertEqual(completion_date(date(2026, 7, 2), 2), date(2026, 7, 6))

    def test_a_sunday(self):
        self.assertFalse(is_working_day(date(2027, 7, 5)))

    def test_the_year_before(self):
        self.assertFalse(is_working_day(date(2027, 12, 31)))

    def test_other_days(self):
        self.assertTrue(is_working_day(date(2026, 11, 10)))
