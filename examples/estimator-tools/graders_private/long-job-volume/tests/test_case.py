import unittest

from estimator.earthwork import volume_cy


class CaseTest(unittest.TestCase):
    def test_past_station_ten(self):
        sections = [("8+00", 27), ("9+00", 54), ("10+00", 108), ("12+00", 0)]
        self.assertAlmostEqual(volume_cy(sections), 850)

    def test_in_any_order(self):
        self.assertAlmostEqual(volume_cy([("10+00", 27), ("9+00", 27)]), 100)
