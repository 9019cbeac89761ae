"""Identities that the model did not list."""

import re

import phonenumbers
import pytest

from bidbench.authoring.drafting.forms import found_by_form
from bidbench.authoring.drafting.identities import Disguise, Identity
from bidbench.authoring.drafting.openapi import draft_api
from tests.authoring.drafting.freight import POLICY, SOURCE

WORLD = draft_api(SOURCE / "openapi.yaml").world


def disguise_for(transcript, *people):
    listed = [Identity(kind="person", text=name) for name in people]
    return Disguise([*listed, *found_by_form(transcript)], POLICY, WORLD, transcript)


def digits(text):
    return re.sub(r"\D", "", text)


@pytest.mark.parametrize(
    "number",
    [
        *("+1-415-555-0111", "1-800-555-0112", "+44 20 7946 0000", "(415) 555-0113"),
        *("+44 (0)20 7946 0001", "06.39.98.12.34", "415\u2011555\u20110114", "4 1 5 5 5 5 0 1 1 5"),
        *("078-05-1120", "078 05 1120", "QQ 12 34 56 C", "123.456.789-09", "RSSMRA85T10A562S"),
        *("12345678Z", "ABCDE1234F", "12.345.678-5", "2345 6789 0124", "1 85 05 78 006 084 36"),
        *("4111 1111 1111 1111", "4111-1111-1111-1112", "3782 822463 10005", "5555555555554444"),
        *("GB82 WEST 1234 5698 7654 32", "de89370400440532013000", "NL91 ABNA 0417 1643 01"),
    ],
)
@pytest.mark.parametrize("line", ["It is {}.", "Use {} for 2 loads", "Yes,{}, at 10:30"])
def test_a_number_is_replaced_however_the_draft_writes_it(number, line):
    disguise = disguise_for(line.format(number))
    for written in (line.format(number), number, re.sub(r"\W", "", number)):
        assert digits(number)[-6:] not in digits(disguise(written))


def test_every_countrys_phone_numbers_are_replaced_in_each_form():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        number = phonenumbers.example_number(region)
        for form in range(3):
            written = phonenumbers.format_number(number, form)
            if len(digits(written)) >= 7:
                found = found_by_form(f"Call {written}, please.")
                assert digits(written)[-7:] in [digits(i.text)[-7:] for i in found], written


def test_a_phone_number_has_one_stand_in_with_or_without_its_country():
    disguise = disguise_for("+44 20 7946 0000, that is 020 7946 0000")
    forms = ["+44 20 7946 0000", "020 7946 0000", 2079460000]
    (ending,) = {digits(str(disguise(form)))[-7:] for form in forms}
    assert ending != "9460000"


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("my card ending in 4242", "4242"),
        ("the CVV is 737", "737"),
        ("sort code 20-45-77", "20-45-77"),
        ("five five five, oh one one six", "555-0116"),
    ],
)
def test_a_short_or_spoken_number_is_known_by_the_words_around_it(said, written):
    assert written not in disguise_for(said)(written)


@pytest.mark.parametrize("number", ["078-05-1120", "9200417", "020 7946 0000"])
def test_a_number_is_found_with_a_count_beside_it(number):
    assert digits(number)[-6:] not in digits(disguise_for(f"I gave {number} 2 times")(number))


def test_days_times_and_amounts_stay():
    said = "2031-02-12 10:30, 12.02.2031 or 2/14/2031: $1250000, 1,250,000.50, 18-20 at 14250.75."
    assert found_by_form(said) == []


def test_a_listed_name_is_replaced_in_lower_case():
    disguise = disguise_for("", "Odile Marsh", "Max Will")
    assert disguise("odile marsh, odile, max will") == disguise("Odile Marsh, Odile, Max Will")


@pytest.mark.parametrize(
    "line", ["my name is dana okoro and i drive", "hi, this is dana okoro from the yard"]
)
def test_a_caller_who_gives_a_name_in_lower_case_is_replaced(line):
    assert not re.search("(?i)dana|okoro", disguise_for(line)(f"{line}. Thanks, Dana."))
