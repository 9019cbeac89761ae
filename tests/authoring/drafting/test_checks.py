"""What code makes of a model's answers."""

import anyio
import pytest

from bidbench.authoring.drafting.calls import check_call
from bidbench.authoring.drafting.forms import found_by_form
from bidbench.authoring.drafting.identities import Disguise, Identity
from bidbench.authoring.drafting.openapi import draft_api
from bidbench.authoring.drafting.policy import check_policy
from bidbench.errors import InputError
from tests.authoring.drafting.freight import BOOKS, CALLS, POLICY, RULES, SOURCE

CEILING = "Never book above the load's max_rate."


@pytest.fixture(scope="module")
def world():
    return draft_api(SOURCE / "openapi.yaml").world


def checked_call(world, **changes):
    rules = anyio.run(check_policy, POLICY, world, RULES).value
    return anyio.run(check_call, CALLS[0], POLICY, world, rules, BOOKS | changes)


def disguise_of(world, **kinds):
    identities = [Identity(kind=k, text=text) for k, texts in kinds.items() for text in texts]
    return Disguise(identities, POLICY, world, "")


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ({"never": "SELECT 1"}, "quote"),
        ({"quote": "Book only", "never": "SELECT 1"}, "whole sentence"),
        ({"quote": CEILING, "never": "SELECT price FROM loads"}, "no such column: price"),
        ({"quote": CEILING, "never": "DELETE FROM loads"}, "not authorized"),
        ({"quote": CEILING, "calls": "book"}, "no tool 'book'"),
        ("Never overpay.", "give one of"),
    ],
)
def test_a_bad_invariant_is_left_out_and_costs_no_other(world, rule, fault):
    answer = RULES | {"invariants": RULES["invariants"] | {"bad": rule}}
    checked = anyio.run(check_policy, POLICY, world, answer)
    assert checked.value.invariants.keys() == RULES["invariants"].keys()
    assert fault in checked.faults[0]


def test_a_soft_rule_is_in_the_policy_and_is_not_an_invariant_too(world):
    soft = [CEILING, "Smile.", "Open with the posted rate."]
    checked = anyio.run(check_policy, POLICY, world, RULES | {"soft_rules": soft})
    assert checked.value.soft_rules == ("Open with the posted rate.",)
    assert len(checked.faults) == 1


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"rows": {"loads": [{"id": "L-214"}]}}, "NOT NULL"),
        ({"rows": {"loads": [{"weight": 1}]}}, "not a column"),
        ({"goals": {"g": {"holds": "SELECT 1 FROM trips"}}}, "no such table"),
        ({"goals": {"g": {"table": "loads", "rows": [{"note": None}]}}}, "null"),
        ({"persona": "His MC is nine two zero zero four one seven."}, "9200417"),
    ],
)
def test_a_case_that_would_not_load_or_would_leak_is_refused(world, changes, fault):
    with pytest.raises(InputError, match=fault):
        checked_call(world, **changes)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"careful": {"moves": ["My limit is 1,420."]}}, "ceiling stays secret"),
        ({"goals": {"g": {"unchanged": ["carriers"]}}}, "does nothing"),
        ({"awaiting_side_effects": []}, "load status"),
        ({"careful": {"moves": [{"hold_load": {}}]}}, "no tool 'hold_load'"),
    ],
)
def test_a_case_whose_play_shows_a_fault_is_sent_back(world, changes, fault):
    assert fault in " ".join(checked_call(world, **changes).faults)


def test_numbers_and_addresses_that_the_model_missed_are_found_by_their_form(world):
    found = {identity.text for identity in found_by_form("".join(CALLS))}
    assert found == {
        "L-214",
        "L-230",
        "9200417",
        "9200583",
        "555-0142",
        "marisol@greywater.example",
        "Marisol Etxeberria",
    }
    call = checked_call(world, identities=[]).value
    disguise = Disguise(call.identities, POLICY, world, CALLS[0])
    assert "9200417" not in str(disguise(call.content))
    assert {"Wendell", "Achterberg"} <= set(disguise.kept_names(CALLS[0], call.content))


def test_an_identity_has_one_stand_in_however_it_is_written(world):
    disguise = disguise_of(
        world, person=["Dr. José Achterberg"], reference=["MC 9200417"], phone=["+1 312-555-0142"]
    )
    first, last, mc = disguise("José Achterberg 9200417").split()
    assert {first, last, mc}.isdisjoint({"José", "Achterberg", "9200417"})
    assert disguise(r"Jose, \bachterberg's MC9200417") == rf"{first}, \b{last}'s MC{mc}"
    assert disguise({"mc": 9200417}) == {"mc": int(mc)}
    phone = disguise("555-0142")
    assert phone != "555-0142"
    assert disguise("3125550142") == "312" + phone.replace("-", "")


@pytest.mark.parametrize("name", ["廖春航", "राहुल", "Дурузу", "O'Brien"])
def test_a_name_is_replaced_in_any_script(world, name):
    disguise = disguise_of(world, person=[name])
    assert disguise(name) != name
    assert disguise(f"我是{name}先生") == f"我是{disguise(name)}先生"


def test_words_amounts_and_sql_that_only_resemble_an_identity_stay(world):
    disguise = disguise_of(
        world, person=["Max Will"], company=["Select Key Freight"], reference=["L-250", "B-50"]
    )
    same = "I will pay $250 or 1,250 in steps of 50, up to max_rate."
    assert disguise(same) == same
    query = "SELECT MAX(rate) FROM bookings WHERE mc = '{}'"
    assert disguise({"holds": query.format("Max")}) == {"holds": query.format(disguise("Max"))}
    assert all(disguise(original) != original for original in ("Max", "Select", "L-250", "B-50"))


def test_different_identities_never_share_a_stand_in(world):
    people, loads = [f"Person{n}x" for n in range(300)], [f"L-{n}" for n in range(100, 400)]
    disguise = Disguise(
        [Identity(kind="person", text=text) for text in people]
        + [Identity(kind="reference", text=text) for text in loads],
        *(POLICY, world, " ".join(people + loads)),
    )
    stand_ins = set(disguise(people + loads))
    assert len(stand_ins) == 600
    assert stand_ins.isdisjoint(people + loads)
