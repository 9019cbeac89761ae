import pytest

from bidbench.agents import find_agent
from bidbench.simulator.script import Reply
from bidbench.suite.case import Case
from tests.agents.subject import READ, Subject, results, settings_of
from tests.live import RIGHT, js

SETTING = settings_of("gemini")["gemini"]


@pytest.fixture
def gemini(provider):
    return Subject(SETTING, provider)


def test_calls_without_ids_are_told_apart_and_its_added_argument_is_dropped(gemini):
    calls = (
        ("javascript", {"code": "'a'", "wait_for_previous": True}),
        ("javascript", {"code": 10**30 + 1}),
        js("Math.random()"),
        js("Math.random()"),
    )
    played = gemini.play(Reply(calls=calls), READ, RIGHT)
    ran = {step.call.id: step for step in results(played)}
    assert (played.summary.outcome, len(ran)) == ("completed", 5)
    assert (ran["call-1"].call.arguments, ran["call-1"].text) == ({"code": "'a'"}, "a")
    assert (ran["call-2"].is_error, ran["call-2"].detail) == (True, {"run_by": "cli"})


def test_a_request_to_summarise_never_reaches_the_provider(gemini, provider):
    replies = Reply("One."), Reply("Two.", prompt_tokens=990_000), RIGHT
    summary = gemini.converse(*replies, lines=("$45 a ton?", " /help")).summary
    assert (summary.outcome, len(provider.requests)) == ("client_limit", 2)
    assert "summary" in summary.detail


def test_a_model_name_that_it_rewrites_is_caught_before_any_request(provider):
    gemini = Subject(SETTING.model_copy(update={"model": "gemini-3-pro-preview"}), provider)
    summary = gemini.play(RIGHT).summary
    assert (summary.outcome, provider.requests) == ("violation", [])
    assert "gemini-3.1-pro-preview" in summary.detail


def test_a_case_whose_sources_it_would_mask_is_named_by_their_bytes():
    agent = find_agent("gemini")

    def why(letter):
        case = Case(id="case", prompt="Add.", sources={"a": letter * 50_000, "b": "x" * 120_000})
        return agent.cannot_show(case, agent.traits(SETTING.version))

    assert "262,144 bytes" in why("\u20ac")
    assert why("x") is None
