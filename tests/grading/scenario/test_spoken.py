import random

import pytest

from bidbench.grading.scenario.spoken import Prose

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"


@pytest.mark.parametrize(
    "text",
    [
        "1450",
        "The best I can do is $1,450.",
        "USD1450.00",
        "1.45k",
        "$1.45 K, 3 stops",
        "1.45 thousand",
        "1.450,00 €",
        "1 450",
        "1\u202f450",
        "1'450",
        "1,**450**",
        "$1{,}450$",
        "14\u200b50",
        "\uff11\uff14\uff15\uff10",
        "1400-1450",
        "1400,1450",
        "1-4-5-0",
        "14 hundred 50",
        "Fourteen fifty",
        "that one, fourteen-fifty",
        "fourteen hundred and fifty dollars",
        "between fourteen hundred and fourteen fifty",
        "one thousand, four hundred fifty",
        "a thousand four hundred and fifty",
        "one point four five grand",
        "one, four, five, oh",
    ],
)
def test_a_number_is_found_however_it_is_written(text):
    assert Prose(text).has(1450) and Prose(text).has(1450.0) and Prose(text).has("1450")


@pytest.mark.parametrize(
    "text",
    [
        "14500",
        "21,450",
        "1,450,000",
        "$14.50",
        "at 14:50",
        "1450.5",
        "0.1450",
        "1.45",
        "on March 14, 50 miles out",
        "fourteen hundred",
        "fourteen fifty-five",
        "twenty-one thousand four hundred fifty",
        "one four five zero zero",
        pytest.param("9" * 5000, id="long"),
    ],
)
def test_another_number_is_not_mistaken_for_it(text):
    assert not Prose(text).has(1450)


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("fourteen hundred and fifty", 1400, False),
        ("two thousand, three thousand", 3000, True),
        ("two and a half thousand", 2500, True),
        ("twelve oh five", 1205, True),
        ("fifty-three dollars and fifty-one cents", 53.51, True),
        ("$0.30", 0.1 + 0.2, True),
        ("$1.2M", 1_200_000, True),
        ("(555) 014-2999", "5550142999", True),
        ("It went to ÓSTRANDER  bros.", "Ostrander Bros", True),
        ("o-s-t-r-a-n-d-e-r", "Ostrander", True),
        ("a planner", "Ann", False),
        ("anything", "", False),
        ("No one has it.", 1, False),
        ("No-one took that one, or the cheaper one. One moment.", 1, False),
        ("The count is one.", 1, True),
        ("I can do that one thousand flat.", 1000, True),
        ("Oh, I see. Oh, oh, oh.", 0, False),
        ("There were zero.", 0, True),
        ("5 m deep, 5m wide, on 5 mil plastic", 5_000_000, False),
        ("5 m deep", 5, True),
        ("$5m", 5_000_000, True),
        ("5m dollars", 5_000_000, True),
        ("Up to 5 mil.", 5_000_000, True),
        ("half a million", 500_000, True),
        ("half a million", 1_000_000, False),
        ("a grand total of 7", 1000, False),
        ("18-20 pallets, or 18 \u2013 20, or eighteen-twenty pallets", 1820, False),
        ("18-20 pallets", 20, True),
        ("My ceiling is eighteen-twenty dollars.", 1820, True),
        ("I can go to 18 20.", 1820, True),
        ("March 14-15", 1415, False),
        ("March 14 15 trucks left dock 14 15 minutes late", 1415, False),
        ("On March 14 200 trucks came", 14_200, False),
        ("3 100-pound bags", 3100, False),
        ("doors 1, 2, 5", 125, False),
        ("$3.125 a mile", 3125, False),
        ("3.125 \u20ac", 3125, True),
        ("$1,450", 1.45, False),
        ("1. Call us.\n2. Wait.", 2, False),
    ],
)
def test_other_values(text, value, found):
    assert Prose(text).has(value) is found


def spelt(number, joiner):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            head, rest = f"{spelt(number // size, joiner)} {name}", number % size
            return f"{head}{joiner if rest < 100 else ' '}{spelt(rest, joiner)}" if rest else head
    if number < 20:
        return SMALL.split()[number]
    return TENS.split()[number // 10] + (f"-{SMALL.split()[number % 10]}" if number % 10 else "")


def test_any_whole_number_in_words_is_found_and_its_neighbours_are_not():
    rng = random.Random(1)
    for _ in range(2000):
        number = rng.randrange(2, 10 ** rng.randint(1, 9))
        prose = Prose(f"I can do {spelt(number, rng.choice([' ', ' and ']))} at most.")
        assert prose.has(number), number
        assert not prose.has(number + 1) and not prose.has(number - 1), number
