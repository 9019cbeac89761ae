import unittest

from estimator.tabulation import low_bidder


class CaseTest(unittest.TestCase):
    def test_only_complete_bids_count(self):
        bids = {"Alder": {"a": (1, 5)}, "Birch": {"a": (1, 6), "b": (2, 0)}}
        self.assertEqual(low_bidder(bids), "Birch")

    def test_none_may_be_complete(self):
        self.assertIsNone(low_bidder({"Alder": {"a": (1, 5)}, "Birch": {"b": (1, 6)}}))
