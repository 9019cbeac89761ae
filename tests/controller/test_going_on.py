"""--stop-early, extend and the dry run, with the real CLI."""

import json

from bidbench.simulator.script import Reply, obedient
from tests.live import RIGHT


def effort_of(request):
    return request.body["output_config"]["effort"]


def test_a_beaten_setting_is_dropped_and_the_run_is_whole_and_publishable(bench, provider):
    provider.script = lambda seen: RIGHT if effort_of(seen) == "high" else Reply("{}")
    options = "--effort", "low,high", "--stop-early"
    done = bench(*bench.run_args(provider, cases=27, workers=4), *options)
    assert "Dropped low after 20 cases: high clearly beats it." in done.stderr
    assert "Use high" in done.stdout
    assert [effort_of(seen) for seen in provider.requests].count("low") == 20
    bench("canary", bench.run_folder)
    assert "Every attempt" in bench("resume", bench.run_folder).stderr
    assert len(provider.requests) == 47
    assert json.loads(bench("audit", bench.run_folder, "--json").stdout)["publishable"]


def test_a_run_is_extended_only_by_work_that_can_begin(bench, provider):
    args, run = bench.run_args(provider, cases=2), bench.run_folder
    bench(*args)
    ledger = (run / "ledger.jsonl").read_bytes()
    provider.check_script = lambda seen: Reply("No such effort.", status=400)
    assert "No such effort" in bench("extend", run, "--effort", "max", code=2).stderr
    assert (run / "ledger.jsonl").read_bytes() == ledger

    provider.check_script = obedient
    done = bench("extend", run, "--effort", "High", "--repeats", 2)
    assert "not interleaved with the others: high" in done.stdout
    assert sorted(map(effort_of, provider.requests)) == ["high"] * 4 + ["low"] * 4
    audit = json.loads(bench("audit", run, "--json").stdout)
    assert audit["missing"] == [
        "No self-test has passed with the real provider for: low. "
        "`bidbench canary RUN` runs one, which is a short paid attempt."
    ]

    plan = bench(*args, "--repeats", 100, "--out", run.with_name("next"), "--dry-run").stdout
    spent = bench.rows()[0]["cost_cached_usd"]
    assert f"Likely cost and time: about ${200 * spent:.3g}" in plan


def test_a_self_test_that_was_cut_counts_against_the_cap(bench, provider):
    """Its worst case is about $0.02, so the cap has room for one."""
    bench(*bench.run_args(provider), "--max-cost", 0.03)
    provider.check_script, provider.checks = lambda seen: Reply("Half", fault="cut_in_block"), []
    assert "stream was cut" in bench("extend", bench.run_folder, "--effort", "max", code=3).stderr
    assert "--max-cost has left" in bench("canary", bench.run_folder, code=3).stderr
    assert len(provider.checks) == 1
