import unittest

from estimator.stations import feet, station


class CaseTest(unittest.TestCase):
    def test_reading(self):
        self.assertEqual([feet("-0+50"), feet("-2+25.5"), feet("3+05")], [-50, -225.5, 305])

    def test_writing(self):
        self.assertEqual([station(-50), station(-225.5)], ["-0+50.00", "-2+25.50"])

    def test_carrying(self):
        self.assertEqual(station(199.999), "2+00.00")
