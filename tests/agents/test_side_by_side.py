from html import unescape

from bidbench.agents import find_agent
from tests.agents.subject import settings_of


def test_three_agents_share_one_run_one_audit_and_one_report(bench):
    options = "--config", "three-agents", "--effort", "high", "--repeats", 1
    bench("run", "--simulate", *options, "--suite", bench.suite(), "--out", bench.run_folder)
    rows = bench.rows()
    assert {row["setting"] for row in rows} == {"claude-code/high", "codex/high", "gemini/high"}
    assert all(row["outcome"] == "completed" and row["cost_usd"] > 0 for row in rows)
    bench("audit", bench.run_folder)
    bench("report", bench.run_folder)
    pages = unescape("".join(p.read_text() for p in bench.run_folder.glob("report/*.html")))
    for name, setting in settings_of("three-agents").items():
        assert f"{name}/high" in pages
        assert all(text in pages for text in find_agent(name).traits(setting.version).departures)


def test_the_shared_config_has_the_versions_and_prices_of_the_single_ones():
    for name, shared in settings_of("three-agents").items():
        single = settings_of({"claude-code": "claude-haiku-5-5"}.get(name, name))[name]
        assert shared.model_copy(update={"name": single.name}) == single
