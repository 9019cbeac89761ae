"""A CLI gets its prompt while it waits for a worker, and nothing is sent until the start."""

import json

import anyio
import pytest

from bidbench.isolation.workplace import written
from tests.live import in_order, job_for, on_machine, resolved_for
from tests.workspace.desk import DONE, SETTINGS, installed, kept_case, work


def with_hook(suite, command):
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}
    return kept_case(suite, files={".claude/settings.json": json.dumps({"hooks": hooks})})


@pytest.mark.parametrize("agent", SETTINGS)
def test_an_attempt_that_is_dropped_while_it_waits_has_sent_nothing(agent, provider, tmp_path):
    job = job_for(
        resolved_for(installed(agent), provider.url, SETTINGS[agent]), kept_case(tmp_path)
    )

    async def wait(machine):
        async with machine.prepare(job) as prepared:
            await anyio.sleep(0.3)
            return prepared.alive

    assert on_machine(wait)
    assert not provider.requests


def test_the_prompt_is_taken_before_the_start_and_only_once(provider, tmp_path):
    provider.script = in_order(DONE)
    resolved = resolved_for(installed("claude-code"), provider.url, SETTINGS["claude-code"])
    job = job_for(resolved, with_hook(tmp_path, "echo taken >> /tmp/seen"))

    async def attempt(machine):
        async with machine.prepare(job) as prepared:
            seen = written(prepared.agent.box.home, "/tmp") / "seen"
            before = seen.read_text()
            summary = await prepared.play(lambda entry: None)
            return before, seen.read_text(), summary.outcome

    assert on_machine(attempt) == ("taken\n", "taken\n", "completed")
    assert len(provider.requests) == 1


def test_a_prompt_that_the_cli_will_not_send_is_an_outcome_of_its_attempt(provider, tmp_path):
    summary = work(provider, with_hook(tmp_path, "exit 2")).summary
    assert (summary.outcome, summary.reason.code) == ("unclassified", "cli_finished")
    assert not provider.requests
