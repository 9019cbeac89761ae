"""A forger edits a run, then makes every digest and the whole chain right again."""

import json
import random
from dataclasses import replace
from hashlib import sha256

import pytest

from bidbench.audit import audit_run
from bidbench.errors import InputError
from bidbench.grading.run import grade_run
from bidbench.grading.runner import GRADER_VERSION
from bidbench.ledger import events
from bidbench.ledger.chain import Chain
from bidbench.ledger.evidence import encode
from bidbench.ledger.folder import RunFolder
from bidbench.reasons import because, quoted
from bidbench.replay.result import replay
from bidbench.replay.terms import terms_of
from bidbench.suite.prompts import task_prompt
from tests.runs import Play, wire_entries


def reseal(run, edit=lambda records: None):
    lines = (run / "ledger.jsonl").read_text().splitlines()
    records = [json.loads(line)["record"] for line in lines]
    edit(records)
    chain, data = Chain(), b""
    for record in records:
        if "sha256" in record and (run / record["file"]).is_file():
            record["sha256"] = sha256((run / record["file"]).read_bytes()).hexdigest()
        chain.advance(line := chain._framed(json.dumps(record).encode()))
        data += line
    (run / "ledger.jsonl").write_bytes(data)


def rewrite(run, name, edit):
    value = json.loads((run / name).read_text())
    edit(value)
    (run / name).write_text(json.dumps(value))
    reseal(run)


def find(records, kind, attempt=None):
    return next(r for r in records if r["kind"] == kind and r.get("attempt") == attempt)


def replace_evidence(run, edit=lambda entries: entries, **changes):
    """Gives attempt 00001 other evidence, with the summary that follows from it."""
    folder = RunFolder(run)
    case, terms = folder.cases["alpha"], terms_of(folder.manifest, "low")
    play = Play(text='{"total": 731000}')
    given = {"prompt": task_prompt(case), "system": folder.prompts("alpha").system}
    entries = edit(
        wire_entries(terms["agent"], play=play, **{"sources": case.sources} | given | changes)
    )
    (run / "evidence/00001.jsonl").write_bytes(encode(entries))
    summary = replay(entries, terms).summary.model_dump()
    reseal(run, lambda records: find(records, "finished", "00001").update(summary=summary))


def faults(run):
    return "\n".join(audit_run(run).faults)


def test_a_forgery_that_is_consistent_throughout_is_caught_only_by_the_digest(run):
    published = audit_run(run).digest
    replace_evidence(run)
    audit = audit_run(run)
    assert audit.publishable
    assert audit.digest != published


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("outcome", "completed"), ("cost_usd", 0.0), ("cost_is_lower_bound", True)],
        *[("prompt_tokens", 1), ("elapsed_s", 0.1), ("tool_calls", 0), ("served_model", "x")],
    ],
)
def test_an_edited_summary_fails(run, field, value):
    reseal(run, lambda rs: find(rs, "finished", "00003")["summary"].update({field: value}))
    assert f"00003.jsonl: it gives {field} " in faults(run)


@pytest.mark.parametrize(
    ("attempt", "change", "words"),
    [
        ("00002", {"accepted": True}, "is not accepted"),
        ("00003", {"accepted": True}, "is not accepted"),
        ("00001", {"accepted": False}, "is accepted"),
        ("00001", {"metrics": {"error": 0.0}}, "other metrics"),
        ("00002", {"checks": []}, "other checks"),
        ("00003", {"blame": "infrastructure"}, "or blame"),
    ],
)
def test_an_edited_verdict_fails(run, attempt, change, words):
    rewrite(run, "grades/001.json", lambda grades: grades["verdicts"][attempt].update(change))
    assert f"001.json: attempt {attempt}" in faults(run)
    assert words in faults(run)


def test_a_verdict_is_checked_whatever_grader_version_it_claims(run):
    rewrite(run, "grades/001.json", lambda grades: grades.update(grader_version="0"))
    assert audit_run(run).publishable
    rewrite(run, "grades/001.json", lambda g: g["verdicts"]["00002"].update(accepted=True))
    assert "attempt 00002" in faults(run)


FORGERIES = [{"accepted": True}, {"score": 0.5}, {"blame": "infrastructure"}, {"checks": []}]


@pytest.mark.parametrize("change", FORGERIES)
@pytest.mark.parametrize("version", [GRADER_VERSION, "0", "-1", "01", "1.5", "", "\u0661", "999"])
def test_no_claim_of_a_version_gets_a_forged_verdict_checked(run, version, change):
    rewrite(run, "grades/001.json", lambda grades: grades.update(grader_version=version))
    rewrite(run, "grades/001.json", lambda grades: grades["verdicts"]["00002"].update(change))
    audit = audit_run(run)
    assert (audit.drift, audit.publishable) == ((), False)
    if version == "999":
        assert (audit.intact, audit.verdicts_checked) == (True, False)
        assert "attempts 00002 were not checked" in audit.missing[0]
    else:
        assert "attempt 00002" in audit.faults[0]


@pytest.mark.parametrize(
    "reason", [quoted("It was nearly right."), because("field_missing", path="total"), None]
)
def test_an_edited_reason_fails(run, reason):
    def edit(grades):
        grades["verdicts"]["00002"]["checks"][-1]["reason"] = reason and reason.model_dump()

    rewrite(run, "grades/001.json", edit)
    assert "attempt 00002 (alpha), graded afresh, has other checks" in faults(run)


def test_a_verdict_that_claims_unknown_graders_is_never_passed(run):
    rewrite(run, "grades/001.json", lambda g: g["graders"]["alpha"].update({"x": "0" * 64}))
    audit = audit_run(run)
    assert (audit.verdicts_checked, audit.publishable) == (False, False)


def test_a_dropped_verdict_fails(run):
    rewrite(run, "grades/001.json", lambda grades: grades["verdicts"].pop("00002"))
    assert "not one verdict per finished attempt: 00002" in faults(run)


def test_an_earlier_grade_is_checked_too(run):
    grade_run(run)
    rewrite(run, "grades/001.json", lambda g: g["verdicts"]["00002"].update(accepted=True))
    assert "001.json: attempt 00002" in faults(run)
    (run / "grades/001.json").unlink()
    assert "001.json: missing" in faults(run)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: m["schedule"].pop(), "schedule: not each"),
        (lambda m: m["schedule"].append(m["schedule"][0]), "schedule: not each"),
        (lambda m: m["schedule"].insert(0, m["schedule"].pop(2)), "prompt is not that of"),
        (lambda m: m["schedule"].insert(0, m["schedule"].pop(1)), "outcome 'violation'"),
        (lambda m: m["config"]["settings"][0]["prices"]["tiers"][0].update(input=0), "cost_usd"),
        (lambda m: m["config"]["budgets"].update(responses=1), "'response_limit'"),
        (lambda m: m["config"]["budgets"].update(deadline_s=1), "'deadline'"),
        (lambda m: m.update(simulated=True), "a live canary, in a simulated run"),
        (lambda m: m.update(builds=[]), "builds: none"),
        (lambda m: m.update(graders={}), "graders: not those"),
    ],
)
def test_an_edited_manifest_fails(run, edit, words):
    rewrite(run, "manifest.json", edit)
    assert words in faults(run)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda rs: rs.append(find(rs, "started", "00002")), "starts again"),
        (lambda rs: rs.append(find(rs, "started", "00002") | {"attempt": "9"}), "not in the sched"),
        (lambda rs: rs.append(find(rs, "finished", "00002")), "a second time"),
        (lambda rs: rs.remove(find(rs, "started", "00002")), "without a start"),
        (lambda rs: rs.append(rs[0]), "the manifest is replaced"),
        (lambda rs: rs.remove(find(rs, "opened")), "in which sandbox"),
        (lambda rs: find(rs, "opened").update(endpoints={}), "names no provider"),
        (lambda rs: find(rs, "canary").update(setting="max"), "no setting max"),
        (lambda rs: find(rs, "canary").update(file="../outside"), "outside: missing"),
        (lambda rs: find(rs, "finished", "00002").update(file="evidence/00006.jsonl"), "is given"),
    ],
)
def test_records_that_do_not_follow_the_schedule_fail(run, edit, words):
    reseal(run, edit)
    assert words in faults(run)


def test_a_good_repeat_copied_over_a_bad_one_fails(run):
    (run / "evidence/00002.jsonl").write_bytes((run / "evidence/00006.jsonl").read_bytes())
    rewrite(
        run, "grades/001.json", lambda g: g["verdicts"].update({"00002": g["verdicts"]["00006"]})
    )
    assert "00006.jsonl: a copy of evidence/00002.jsonl" in faults(run)


def test_a_hint_in_the_prompt_fails(run):
    replace_evidence(run, prompt=task_prompt(RunFolder(run).cases["alpha"]) + " It is 731000.")
    assert "00001.jsonl: its prompt is not that of the frozen case alpha" in faults(run)


@pytest.mark.parametrize("sources", [{"tab": "It is 731000."}, {"answers": "731000"}])
def test_another_source_fails(run, sources):
    replace_evidence(run, sources=sources)
    assert "00001.jsonl: read_source did not give the frozen source" in faults(run)


def test_a_second_prompt_in_a_case_without_a_caller_fails(run):
    hint = events.Prompt("Try again.", ["read_source", "javascript"])
    replace_evidence(run, lambda entries: [*entries[:-1], replace(entries[-1], event=hint)])
    assert "a later prompt is not a line of the caller" in faults(run)


def test_another_tool_fails(run, monkeypatch):
    monkeypatch.setattr("tests.runs.TOOLS", ["read_source", "javascript", "search"])
    replace_evidence(run)
    assert "00001.jsonl: its tools are not those of the frozen case" in faults(run)


def test_another_system_prompt_is_not_publishable(run):
    replace_evidence(run, system="You are a helpful assistant.")
    assert audit_run(run).missing == ("Attempts whose CLI altered the system prompt: 00001.",)


def test_a_response_after_the_ending_fails(run):
    late = events.Entry(9.0, "agent", events.Response(1, 200, {}))
    replace_evidence(run, lambda entries: [*entries, late])
    assert "00001.jsonl: a response follows its ending as completed" in faults(run)


def test_a_clock_that_runs_backwards_fails(run):
    replace_evidence(run, lambda es: [*es[:-2], *(replace(e, at_s=0.5) for e in es[-2:])])
    assert "its clock runs backwards" in faults(run)


def test_no_forged_shape_makes_the_audit_crash(run):
    rng = random.Random(7)
    files = {file: file.read_bytes() for file in sorted(run.rglob("*.json*"))}
    failed = 0
    for _ in range(120):
        name = rng.choice(["manifest.json", "grades/001.json", "evidence/00001.jsonl", None])
        if name:
            values = [json.loads(line) for line in (run / name).read_text().splitlines()]
            _scramble(rng, rng.choice(values))
            (run / name).write_text("".join(json.dumps(value) + "\n" for value in values))
        reseal(run, lambda records, name=name: name or _scramble(rng, rng.choice(records)))
        try:
            failed += not audit_run(run).intact
        except InputError as error:
            assert "format" in str(error)
        for file, data in files.items():
            file.write_bytes(data)
    assert failed > 60


def _scramble(rng, value):
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.8:
        _scramble(rng, value[key])
    elif key != "file":
        value[key] = rng.choice([None, -1, 3, "", "caller", "a\0b", "x" * 5000, [], {}, True])
