"""An answer, a spreadsheet's cell and prose agree on what a number or a date is."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidbench.grading.scenario.spoken import Prose
from bidbench.values.dates import read_cell_date, read_date
from bidbench.values.numbers import read_cell_number, read_number

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


@seeded
@given(st.integers(0, 10**13), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_the_same_number_wherever_it_is_written(cents, marks):
    amount = Decimal(cents) / 100
    text = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(text) == read_cell_number(text, marks[1]) == amount
    assert Prose(f"It comes to {text} in all.").has(float(amount))


@seeded
@given(
    st.dates(date(2000, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%d-%b-%y", "%A, %B %d, %Y"]),
    st.sampled_from(["", " 10:30 AM EST", " 14:00:00", ", 2 p.m.", " 09:00:00.000-05:00"]),
)
def test_a_day_is_the_same_in_an_answer_and_in_a_cell_with_a_time(day, form, clock):
    text = day.strftime(form)
    assert read_date(text) == read_cell_date(text + clock, day_first=False) == day


@pytest.mark.parametrize(
    ("text", "day_first", "day"),
    [
        ("05/04/2024", True, date(2024, 4, 5)),
        ("25/04/2024", False, None),
        ("45387", False, date(2024, 4, 5)),
        ("20240405", True, date(2024, 4, 5)),
        ("12AUG98", False, date(1998, 8, 12)),
        ("240405", False, None),
        ("April 2024", False, None),
    ],
)
def test_a_cell_is_read_in_the_order_of_its_file_and_never_guessed(text, day_first, day):
    assert read_cell_date(text, day_first) == day
