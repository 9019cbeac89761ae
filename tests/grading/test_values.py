import pytest

from bidbench.grading.pattern import pattern_of

# An expected value, what is accepted for it, and what is not.
TABLE = [
    (
        1450.5,
        [1450.50000000001, "$1,450.50", " USD 1450.5 ", "1 450.50", "1.450,50", "1.4505e3",
         "1,450.50 dollars", "1450.5 CY", "1450.5 sq. ft", "$1,450.50 per ton", "+1450.5"],
        [1450.51, 1450, -1450.5, "1450.5 or 1500", "1450.5-1500", "1450.5 million", "1450.5k",
         "about 1450.5", ">1450.5", "14,50.5", "(1450.5)", [1450.5], {"v": 1450.5}, None, "",
         float("nan"), float("inf"), "1e999", "1450.5 or more"],
    ),
    (11, [11.0, "11", "011", "11 days"], [711, "711", 110, "1 1", "11/2"]),
    (-5, ["\u22125", "(5)", "-$5", "$-5.00", "($5.00)", "$(5)"], [5, "5", "--5", "(-5)", "(5"]),
    (1, [1.0], [True, "yes"]),
    (0, [-0.0, 5.5e-17, "$0.00"], [False, None, "", 1e-6]),
    (9_876_543_210.12, ["9,876,543,210.12"], [9_876_543_210.13]),
    (10**15, [], [10**15 + 1]),
    (12.5, ["12.5%", "12.5 percent"], [0.125, "1250%"]),
    (0.125, ["12.5%", "12.5 percent", ".125"], [12.5]),
    (True, ["true", "Yes"], [1, "1", "no", False, "yes or no"]),
    (False, ["No"], [0, None, ""]),
    (None, ["null", "N/A"], [0, False, "", []]),
    ("yes", [True], [False, 1]),
    ("0010", [" 0010 "], [10, "10", "00100"]),
    ("1450", [1450], ["1450.0", 1451]),
    ("401.10", [401.1], ["401.1"]),
    ("$1,450.50", [1450.5, "1450.50"], [1450]),
    (
        "O'Neil & Sons, Inc.",
        ["o\u2019neil  and sons inc", "O'NEIL & SONS INC."],
        ["O'Neil", "O'Neil & Sons, Inc. or Birch", "not O'Neil & Sons, Inc."],
    ),
    ("non-responsive", ["Nonresponsive", "non_responsive"], ["responsive"]),
    ("Caf\u00e9", ["cafe\u0301"], []),
    ("A-1.5", ["a-1.5", "A 1.5", "A1.5"], ["A-15", "A -1.5"]),
    (227, ["227'", "227 LF"], ["227'6"]),
    ("12+50.00", ["Sta. 12+50"], ["12+05", "125+00"]),
    (
        "2031-01-02",
        ["January 2, 2031", "2 Jan 2031", "Jan. 2nd, 2031", "01/02/2031", "1/2/31", "2031/1/2",
         "02-Jan-2031", "Thursday, January 2, 2031", "2031-01-02T00:00:00Z"],
        ["02/01/2031", "01.02.2031", "2031-02-01", "January 2", "January 2031", 20310102,
         "Friday, January 2, 2031", "January 2 or 3, 2031", "January 2-3, 2031",
         "2031-01-02 14:00", "before January 2, 2031"],
    ),
    ("2031-03-25", ["25/03/2031", "25.03.2031", "3/25/2031"], ["2031-25-03"]),
    ("2031-03-05T14:00", ["March 5, 2031 at 2:00 p.m.", "3/5/2031 2 PM"], ["2031-03-05"]),
    ("2031-06", ["June 2031", "06/2031"], ["July 2031", "2031-06-01"]),
    ("14:00", ["2:00 PM", "2pm"], ["2:00", "14"]),
    ("00:30", ["12:30 a.m."], ["12:30 p.m."]),
]  # fmt: skip


@pytest.mark.parametrize(("expected", "right", "wrong"), TABLE, ids=[ascii(r[0]) for r in TABLE])
def test_a_value_is_judged_by_its_meaning(expected, right, wrong):
    pattern = pattern_of(expected)
    assert [given for given in [expected, *right] if pattern.differs(given)] == []
    assert [given for given in wrong if not pattern.differs(given)] == []


def test_a_key_s_name_settles_what_a_percentage_means():
    assert pattern_of(0.5, "grade_percent").differs("50%")
    assert not pattern_of(0.5, "grade_percent").differs("0.5%")
    assert pattern_of(0.5, "probability").differs("0.5%")
    assert not pattern_of(0.5, "probability").differs("50%")
