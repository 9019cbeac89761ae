import pytest

from bidbench.grading.pattern import pattern_of
from tests.grading.judge import grade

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
    ("a_b.py", ["A_B.py", "a_b.py.", "a\\_b.py"], ["ab.py", "a-b.py", "a_bpy", "a b py"]),
    (".env", [], ["env"]),
    ("env", [], [".env", "_env"]),
    ("src/my-app", ["src / my-app"], ["src/myapp", "src/my_app"]),
    ("user_id", ["user id", "userId"], ["userid"]),
    ("__init__", [], ["init"]),
    ("ann.lee@example.com", [], ["annlee@example.com"]),
    ("St. Louis Co., Inc.", ["St.Louis Co Inc"], []),
    ("C++", ["c++"], ["C"]),
    ("5%", ["5 percent", 5], ["$5"]),
    (1_200_000, ["$1.2 million", "1.2M", "$1.2m", "1,200k"], ["1.2", "1.2 m"]),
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


# A key, its expected value, what is accepted for it, and what is not.
UNITS = [
    ("speed", 45, ["45 mph", "45km/h", "45 knots", "45 m/s", "45 ft/s\u00b2"], ["45 lb", "45 max"]),
    ("speed_mph", 45, ["45 mph", "45 miles per hour", "45 mi/h", "45 m.p.h."],
     ["45 km/h", "45 knots"]),
    ("total", 1450.5, ["$1,450.50.", "1450.5 widgets", "1450.5 \u20ac", "1450.5 (USD)"],
     ["1450.5?"]),
    ("surface_tons", 1450.5, ["1450.5 T", "1450.5 short tons", "1450.5 tons of HMA"],
     ["1450.5 lb", "1450.5 metric tons", "$1,450.50", "1450.5 stone", "1450.5 CY"]),
    ("working_days", 30, ["30 days", "30 business days", "30 work-days"],
     ["30 calendar days", "30 days (calendar)", "30 h"]),
    ("calendarDays", 30, ["30 days"], ["30 working days"]),
    ("days_charged", 30, ["30 working days"], ["30 weeks"]),
    ("total_usd", 1450.5, ["$1,450.50", "1450.5 dollars"],
     ["1450.5%", "\u20ac1450.5", "$1450.5 CAD"]),
    ("total_cents", 1450, ["1450 cents"], ["$1450"]),
    ("total_cost", 12, ["$12", "12 pounds", "12 zloty"], ["12 tons", "12%"]),
    ("borrow_cy", 12, ["12 cu. yd.", "12 yd\u00b3", "12 bank cubic yards"],
     ["12 yd", "12 SY", "12 m3"]),
    ("length_ft", 12, ["12'", "12 LF", "12 linear feet"], ['12"', "12 sq ft", "12 m"]),
    ("size_in", 12, ['12"', "12 inches", "12-inch"], ["12 ft"]),
    ("length_m", 12, ["12 m", "12 metres"], ["12 ft"]),
    ("cost_per_ton", 95, ["$95/ton", "$95"], ["$95/lb", "95 tons"]),
    ("price_ton", 95, ["$95", "$95 per ton"], []),
    ("density_pcf", 130, ["130 lb/ft3", "130 pounds per cubic foot"], ["130 kg/m3"]),
    ("temperature_celsius", 20, ["20\u00b0C", "20 degrees"], ["20 \u00b0F"]),
    ("sales_last_month", 500, ["$500"], []),
    ("sales_last_30_days", 500, ["$500"], []),
    ("sales_millions", 1.2, ["$1.2 million"], ["$1.2 billion"]),
    ("bids_in", 3, ["3 bids"], []),
    ("share", 0.05, ["5%", "0.05"], ["0.05%"]),
    ("share", 35, ["35%"], ["3500%"]),
    ("ratio", 1.25, ["125%"], ["1.25%"]),
    ("pct_complete", 0.5, ["0.5%"], ["50%"]),
]  # fmt: skip


@pytest.mark.parametrize(("key", "expected", "right", "wrong"), UNITS, ids=[r[0] for r in UNITS])
def test_any_unit_is_read_unless_it_contradicts_the_key(key, expected, right, wrong):
    pattern = pattern_of(expected, key)
    assert [given for given in right if pattern.differs(given)] == []
    assert [given for given in wrong if not pattern.differs(given)] == []


@pytest.mark.parametrize(
    ("unit", "expected", "right", "wrong"),
    [
        ("mph", 45, "45 miles an hour", "45 km/h"),
        ("%", 0.5, "0.5%", "50%"),
        ("fraction", 1, "100%", "1%"),
        ("pallets", 3, "3 full pallets", "3 crates"),
    ],
)
def test_a_declared_unit_takes_the_place_of_the_key_s(tmp_path, unit, expected, right, wrong):
    case = {"expected": {"tons": expected}, "rules": {"units": {"tons": unit}}}
    assert grade(tmp_path / "a", {"tons": right}, **case).accepted
    assert not grade(tmp_path / "b", {"tons": wrong}, **case).accepted


def test_a_key_that_is_a_file_name_keeps_its_punctuation():
    assert pattern_of({"a_b.py": 1}).differs({"ab.py": 1})
