import json
from dataclasses import replace

import pytest

from bidbench.agents.install import install
from bidbench.ledger.evidence import decode
from bidbench.replay.result import replay
from bidbench.simulator.script import SKILL, Reply
from bidbench.suite.profile.archive import kept_archive, unpack
from bidbench.suite.profile.load import load_profile
from tests.live import KEY, Bench, Provider, in_order, play, resolved_for
from tests.setups.team import FILES, SECRET, config, mcp, write
from tests.workspace.conftest import own_cache  # noqa: F401
from tests.workspace.desk import DONE, SETTINGS, kept_case, left, outputs, work, write_case

TOLD = 'Be brief, "please" & <thank you>.'
TASK = {"description": "Check", "prompt": "Look."}
CALLS = {
    "claude-code": [
        ("mcp__unit-rates__look", {}),
        ("Agent", {"subagent_type": "bid-checker", "run_in_background": False} | TASK),
    ],
    "codex": [
        ("exec", "text(JSON.stringify(await tools.mcp__unit_rates__look({})));"),
        ("spawn_agent", {"agent_type": "bid-checker", "task_name": "check", "message": "Look."}),
        ("wait_agent", {}),
    ],
    "gemini": [
        ("mcp_unit-rates_look", {}),
        ("invoke_agent", {"agent_name": "bid-checker", "prompt": "Look."}),
    ],
}


def is_checker(seen):
    return "You doubt every sum." in json.dumps(seen.body)


@pytest.mark.parametrize("agent", CALLS)
def test_each_cli_gets_and_can_use_every_part_of_a_profile(tmp_path, agent):
    profile = load_profile(write(tmp_path / "team", FILES), "profile")
    unpack(profile, kept_archive(profile.sha256))
    setting = SETTINGS[agent].model_copy(update={"profile": profile, "instructions": TOLD})
    calls = [(SKILL, {"name": "rounding"}), *CALLS[agent]]
    main = in_order(*(Reply(calls=(call,)) for call in calls), DONE)
    done = Reply(calls=(("complete_task", {"result": "Fine."}),)) if agent == "gemini" else DONE
    with Provider() as provider:
        provider.script = lambda seen: done if is_checker(seen) else main(seen)
        played = work(provider, kept_case(tmp_path / "suite"), agent, setting, responses=12)
    first, last = (json.dumps(provider.requests[n].body) for n in (0, -1))
    assert played.summary.outcome == "completed"
    assert json.dumps(TOLD)[1:-1] in first
    assert "Write cents in full." in first
    assert "Use a half cent." in last
    assert "Use a half cent." not in first
    assert any(map(is_checker, provider.requests))
    assert "rate=7 token=withheld user=withheld in /workspace keys=0 nets=1" in outputs(played)
    assert played.summary.uses == {
        "skill rounding": 1,
        "server unit-rates": 1,
        "agent bid-checker": 1,
    }
    assert not left(played)


@pytest.mark.parametrize("agent", CALLS)
def test_instructions_reach_a_case_without_a_workspace(agent):
    setting = SETTINGS[agent].model_copy(update={"instructions": TOLD})
    with Provider() as provider:
        resolved = resolved_for(install(agent, setting.version, print), provider.url, setting)
        played = play(resolved, evidence=(lines := []))
    assert played.summary.outcome == "completed"
    assert json.dumps(TOLD)[1:-1] in json.dumps(provider.requests[0].body)
    # As the audit would replay it, if the run claimed other instructions.
    claimed = replace(resolved, setting=setting.model_copy(update={"instructions": "Be slow."}))
    assert replay(decode(b"".join(lines)), {"agent": claimed.terms()}).impossible


def test_a_request_without_the_instructions_is_never_sent(monkeypatch):
    monkeypatch.setattr(type(SETTINGS["claude-code"]), "system_prompt", lambda self, text: text)
    setting = SETTINGS["claude-code"].model_copy(update={"instructions": TOLD})
    installed = install(setting.agent, setting.version, print)
    with Provider() as provider:
        summary = play(resolved_for(installed, provider.url, setting)).summary
    assert (summary.outcome, summary.reason.cause.code) == ("violation", "part_instructions")
    assert not provider.requests


def test_a_run_stops_before_any_request_if_a_server_does_not_start(tmp_path):
    write(tmp_path / "team", {".mcp.json": mcp(command="no-such-server")})
    write_case(tmp_path / "suite")
    file = config(tmp_path, top='profile = "team"')
    with Bench(tmp_path) as bench, Provider() as provider:
        bench.env["ANTHROPIC_API_KEY"] = KEY
        options = ("--config", file, "--base-url", provider.url, "--out", bench.run_folder)
        refused = bench("run", "--suite", bench.suite(name="plain"), *options, code=2).stderr
        stopped = bench("run", "--suite", "suite", *options, code=1).stderr
    assert "these cases have no workspace: c0" in refused
    assert "the MCP server unit-rates" in stopped
    assert "No such file" in stopped
    assert not (provider.checks or provider.requests)


def test_a_run_freezes_its_profile_and_reports_and_compares_its_use(tmp_path):
    write(tmp_path / "team", FILES)
    write_case(tmp_path / "suite")
    file = config(tmp_path, 'label = "with"\nprofile = "team"', 'label = "without"')
    with Bench(tmp_path) as bench:
        run = bench.run_folder
        options = ("--suite", "suite", "--config", file, "--repeats", 1, "--out", run)
        said = bench("run", "--simulate", *options).stdout
        assert "with/default never used the sub-agent bid-checker, the MCP server" in said
        given, bare = (
            s["set_up"] for s in json.loads(bench("report", run, "--json").stdout)["settings"]
        )
        assert bare is None
        assert given["parts"][0] == {"kind": "skill", "name": "rounding", "attempts": 1, "calls": 1}
        assert "skill rounding" in said
        (pair,) = json.loads(bench("compare", run, "--json").stdout)["differences"]
        assert (pair["baseline"], pair["candidate"]) == ("without/default", "with/default")
        plan = ("run", "--simulate", *options[:-1], run.with_name("next"), "--dry-run")
        assert "Likely cost and time: about" in bench(*plan).stdout
        write(tmp_path / "team", {"CLAUDE.md": "Check everything ten times."})
        assert "Likely cost and time: unknown" in bench(*plan).stdout
        stored = [path for path in run.rglob("*") if path.is_file()]
        assert not any(SECRET.encode() in path.read_bytes() for path in stored)
        (archive,) = (run / "profiles").iterdir()
        archive.write_bytes(archive.read_bytes().replace(b"half cent", b"full cent"))
        audit = bench("audit", run, code=1)
        assert f"{archive.name}: changed since it was recorded" in audit.stdout + audit.stderr
