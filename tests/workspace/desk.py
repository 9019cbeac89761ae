"""A small workspace case, and one attempt at it through a real CLI."""

from dataclasses import replace
from functools import cache

from bidbench.agents.install import install
from bidbench.environments.workspace.store import keep_workspace
from bidbench.ledger.evidence import Encoder, decode
from bidbench.ledger.file_changes import file_changes
from bidbench.ledger.transcript import Ran
from bidbench.replay.result import replay
from bidbench.replay.terms import SHIPPED, resending_of
from bidbench.simulator.script import SHELL, Reply
from bidbench.suite.config import WorkspaceBudgets, config_file, load_config
from bidbench.suite.load import load_case
from tests.live import job_for, on_machine, resolved_for

CONFIG = load_config(config_file("three-agents"))
SETTINGS = {setting.agent: setting for setting in CONFIG.settings if setting.effort == "low"}
TEST = '[ "$(bash total.sh)" = "$(cat "$TESTS/wanted")" ]\n'
SOLVE = "sed -i s/-/+/ total.sh\n"
DONE = Reply("Done.")


def write_case(suite, name="fix", toml="", test=TEST, solve=SOLVE, files=None, prompt="Fix it."):
    files = {"total.sh": "echo $((2 - 1))\n", **(files or {})}
    written = {
        f"cases/{name}/case.toml": f'prompt = "{prompt}"\nworkspace = "repo"\n{toml}',
        **{f"cases/{name}/repo/{path}": text for path, text in files.items()},
        f"graders_private/{name}/test.sh": test,
        f"graders_private/{name}/tests/wanted": "3\n",
        f"graders_private/{name}/solve.sh": solve,
    }
    for path, text in written.items():
        if text is not None:
            (suite / path).parent.mkdir(parents=True, exist_ok=True)
            (suite / path).write_bytes(text.encode())
    return load_case(suite / "cases" / name)


def kept_case(suite, **options):
    case = write_case(suite, **options)
    keep_workspace(case, suite, print)
    return case


def shell(command, **fields):
    return Reply(calls=((SHELL, {"command": command}),), **fields)


@cache
def installed(agent):
    return install(agent, SETTINGS[agent].version, print)


def work(provider, case, agent="claude-code", setting=None, **budgets):
    """Its evidence must replay to the same result."""
    resolved = replace(
        resolved_for(installed(agent), provider.url, setting or SETTINGS[agent]),
        workspace_budgets=WorkspaceBudgets(**budgets),
        resending=resending_of(CONFIG),
    )
    encoder, lines = Encoder(), []

    async def attempt(machine):
        async with machine.prepare(job_for(resolved, case)) as prepared:
            return await prepared.play_whole(lambda entry: lines.append(encoder.line(entry)))

    played = on_machine(attempt)
    assert replay(decode(b"".join(lines)), {"agent": resolved.terms(SHIPPED)}) == played
    return played


def outputs(played):
    return "\n".join(step.text for step in played.transcript.steps if isinstance(step, Ran))


def left(played):
    return {change.path: change for change in file_changes(played.transcript)}
