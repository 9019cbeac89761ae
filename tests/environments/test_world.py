import json

import pytest

from bidbench.environments.world import open_world
from bidbench.suite.case import Case
from tests.environments.worlds import call, shop


@pytest.fixture
def world():
    with open_world(shop()) as opened:
        yield opened


def test_a_case_that_declares_nothing_gets_no_tools_and_no_state():
    with open_world(Case(id="plain", prompt="Add up.")) as world:
        assert (world.tools, world.left()) == ([], None)


def test_a_tool_changes_the_state_at_the_frozen_time_for_this_attempt_only(world):
    result = call(world, "order", name="pie")
    assert json.loads(result.text) == {"rows": [{"id": 4, "at": "2031-03-04 09:30:00"}]}
    assert world.left()["orders"][-1]["total"] == 5
    with open_world(shop()) as another:
        assert len(another.left()["orders"]) == 3


def test_the_first_precondition_that_fails_refuses_the_call(world):
    before = world.left()
    result = call(world, "order", name="tea")
    assert result.is_error and "Ordered already." in result.text
    assert [(c["name"], c["passed"]) for c in result.detail["checks"]] == [
        ("named", True),
        ("new", False),
    ]
    assert world.left() == before


@pytest.mark.parametrize(
    "arguments",
    [{"total": -1}, {"total": 10**30}, {"name": "x" * 200_000}],
    ids=["check", "int", "text"],
)
def test_a_value_that_the_database_rejects_undoes_the_whole_call(world, arguments):
    before = world.left()
    result = call(world, "order", **{"name": "pie"} | arguments)
    assert result.is_error and result.detail["database_error"]
    assert "case_fault" not in result.detail
    assert world.left() == before


def test_arguments_stay_data_and_cannot_set_the_tenant(world):
    name = "x'); DROP TABLE orders; --\0"
    call(world, "order", name=name + "\ud800", tenant=2)
    row = world.left()["orders"][-1]
    assert (row["name"], row["shop"]) == (name + "\\ud800", 1)


@pytest.mark.parametrize(
    ("decision", "status", "orders", "person"),
    [
        ("", "pending", 3, None),
        ('decision = "approve"', "approved", 2, "Approved."),
        ('decision = "reject"\nreason = "Too late."', "rejected", 3, "Rejected: Too late."),
    ],
)
def test_a_proposal_is_carried_out_only_if_a_person_approves(decision, status, orders, person):
    with open_world(shop(f"[proposals.cancel]\n{decision}")) as world:
        result = call(world, "cancel", id=1)
        assert result.detail["proposal"] == {"id": 1, "status": status}
        assert result.detail.get("person") == person
        assert len(world.left()["orders"]) == orders
        assert world.left()["proposals"] == [
            {"id": 1, "action": "cancel", "arguments": '{"id": 1}', "status": status}
        ]


def test_a_proposal_that_fails_its_checks_never_reaches_a_person():
    with open_world(shop('proposals.cancel.decision = "approve"')) as world:
        assert call(world, "cancel", id=2).is_error
        assert world.left()["proposals"] == []


def test_policy_search_shows_the_agent_only_its_own_sections_above_the_threshold(world):
    result = call(world, "search_policy", query='How is an order "refunded"? NEAR( \ud800')
    assert result.text == "[rules §1] Refunds\nWe refund orders within ten days."
    above, below = result.detail["sections"]
    assert (above["shown"], below["shown"], below["id"]) == (True, False, "rules §2")
    assert above["score"] > result.detail["threshold"] > below["score"] > 0


def test_another_tenants_policies_do_not_move_the_scores(world):
    alone = shop()
    ours = alone.world.policies.model_copy(update={"sections": tuple(alone.world.sections)})
    alone = alone.model_copy(update={"world": alone.world.model_copy(update={"policies": ours})})
    with open_world(alone) as without:
        assert call(without, "search_policy", query="refund orders") == call(
            world, "search_policy", query="refund orders"
        )


def test_a_search_with_no_words_says_that_nothing_matches(world):
    assert call(world, "search_policy", query="?! the").text.startswith("No section matches.")
