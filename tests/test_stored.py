"""Every run that a release stored must open, whole. Never rewrite what is in stored/.

These tests use only the command line and `load_run`, so that they hold while the inside changes.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from xml.etree import ElementTree

import pytest

import bidbench

STORED = Path(__file__).with_name("stored")
NAMES = sorted(path.relative_to(STORED).as_posix() for path in STORED.glob("format-*/*/"))
# A release may reword these fields of a row.
SENTENCES = {"detail", "failed_checks"}

every_run = pytest.mark.parametrize("name", NAMES)


class Copy:
    """A stored run and its suite in another place, for a user whose cache is empty."""

    def __init__(self, name, folder):
        self.folder = shutil.copytree(STORED / name, folder / "copy")
        self.run, self.suite = self.folder / "run", self.folder / "suite"
        self.released = json.loads((self.folder / "released.json").read_bytes())

    def __call__(self, *args, code=0):
        home = self.folder / "home"
        done = subprocess.run(
            [sys.executable, "-m", "bidbench", *map(str, args)],
            env={"PATH": os.defpath, "HOME": str(home), "BIDBENCH_CACHE": str(home / "cache")},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def audit(self, *args, code=0):
        return json.loads(
            self("audit", self.run, "--suite", self.suite, "--json", *args, code=code)
        )

    def export(self, form):
        return [
            json.loads(line) for line in self("export", self.run, "--format", form).splitlines()
        ]


@pytest.fixture
def stored(name, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "cache"))
    return Copy(name, tmp_path)


def assert_keeps(now, released, where):
    """Fields may be added. Sentences and intervals may change. Nothing else may."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in now, f"{where} has lost {key}"
            if key not in SENTENCES and key != "ci" and not key.endswith("_ci"):
                assert_keeps(now[key], value, f"{where}.{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for index, value in enumerate(released):
            assert_keeps(now[index], value, f"{where}[{index}]")
    elif isinstance(released, float):
        assert now == pytest.approx(released, rel=1e-9), where
    else:
        assert now == released, where


@every_run
def test_it_passes_its_audit_with_the_same_digest(stored):
    audit = stored.audit("--expect", stored.released["audit"]["digest"])
    assert_keeps(audit, stored.released["audit"], "audit")
    assert (audit["intact"], audit["faults"]) == (True, [])
    assert not any("system prompt" in reason for reason in audit["missing"])


@every_run
def test_a_changed_byte_of_evidence_fails_its_audit(stored):
    evidence = stored.run / "evidence" / "00001.jsonl"
    data = bytearray(evidence.read_bytes())
    data[1] ^= 1  # Another first digit for the first line's time, so that the file still parses.
    evidence.write_bytes(data)
    audit = stored.audit(code=1)
    assert not audit["intact"]
    assert "00001.jsonl" in json.dumps(audit["faults"])


@every_run
def test_it_exports_the_same_rows(stored):
    rows = stored.released["rows"]
    assert_keeps(stored.export("jsonl"), rows, "rows")
    junit = ElementTree.fromstring(stored("export", stored.run, "--format", "junit"))
    assert len(junit.findall(".//testcase")) == len(rows)
    assert len(stored.export("atif")) == sum(row["outcome"] is not None for row in rows)


@every_run
def test_it_reports_the_same_figures(stored):
    report = json.loads(stored("report", stored.run, "--suite", stored.suite, "--json"))
    assert_keeps(report["settings"], stored.released["settings"], "settings")
    pages = stored.folder / "pages"
    stored("report", stored.run, "--suite", stored.suite, "--out", pages)
    cases = {f"cases/{row['case']}.html" for row in stored.released["rows"]}
    assert all((pages / page).stat().st_size for page in {"index.html", "report.md", *cases})


@every_run
def test_every_transcript_opens(stored):
    run = bidbench.load_run(stored.run)
    for row, released in zip(run.rows, stored.released["rows"], strict=True):
        transcript = run.transcript(row)
        assert transcript.steps or not released["responses"], row.attempt
        assert transcript.answer or not released["accepted"], row.attempt


@every_run
def test_its_suite_passes_lint(stored):
    stored("lint", stored.suite)


@pytest.mark.parametrize("name", ["format-1/synthetic"])
def test_the_synthetic_run_has_twelve_outcomes(stored):
    rows = bidbench.load_run(stored.run).rows
    assert [row.accepted for row in rows[:3]] == [True, False, False]
    assert len({row.outcome for row in rows}) == 12


def wording(body):
    """What bidbench chose of a request. The CLI's own lines name the day and the machine."""
    said = [message["content"] for message in body["messages"] if message["role"] == "user"]
    return {
        "model": body["model"],
        "effort": body["output_config"]["effort"],
        "max_tokens": body["max_tokens"],
        "system": [b["text"] for b in body["system"] if not b["text"].startswith("x-anthropic-")],
        "said": [c if isinstance(c, str) else "".join(b["text"] for b in c) for c in said],
        "tools": body.get("tools", []),
    }


def stream_of(model, text):
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    events = {
        "message_start": {"message": message | {"usage": {"input_tokens": 90, "output_tokens": 1}}},
        "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
        "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": text}},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 10}},
        "message_stop": {},
    }
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
        for kind, fields in events.items()
    )


class Anthropic(BaseHTTPRequestHandler):
    """Is overloaded for the case `overloaded`, hangs up as a caller, and else names the low bid."""

    def do_POST(self):
        asked = wording(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.server.requests.append(asked)
        text = (
            '{"bidder": "Larch Paving", "total": 8120.25}' if asked["tools"] else "Bye. [HANG UP]"
        )
        status, kind, body = 200, "text/event-stream", stream_of(asked["model"], text)
        if asked["said"][0].startswith("Letting 5:"):
            error = {
                "type": "error",
                "error": {"type": "overloaded_error", "message": "Overloaded"},
            }
            status, kind, body = 529, "application/json", json.dumps(error)
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def listening():
    with ThreadingHTTPServer(("127.0.0.1", 0), Anthropic) as server:
        server.requests = []
        Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


def resume(stored, bench, *options):
    """The requests that reach the provider, in order, without the probes that come first."""
    bench.env["ANTHROPIC_API_KEY"] = "sk-ant-api03-made-up-for-tests-0123456789"
    with listening() as server:
        url = f"http://127.0.0.1:{server.server_port}"
        bench("resume", stored.run, "--suite", stored.suite, "--base-url", url, *options)
    return [asked for asked in server.requests if "connection check" not in asked["said"][0]]


same_build = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"),
    reason="A run resumes only with the build of the CLI that it began with.",
)


@same_build
@pytest.mark.parametrize("name", ["format-1/killed"])
def test_a_killed_run_resumes_under_the_rules_that_it_began_with(stored, bench):
    ledger = (stored.run / "ledger.jsonl").read_bytes()
    sent = resume(stored, bench)
    assert sum(asked["said"][0].startswith("Letting 5:") for asked in sent) == 1
    assert sent == stored.released["resumed"]["requests"]
    assert (stored.run / "ledger.jsonl").read_bytes().startswith(ledger)

    assert_keeps(stored.export("jsonl"), stored.released["resumed"]["rows"], "rows")
    audit = stored.audit()
    assert (audit["intact"], audit["faults"], audit["verdicts_checked"]) == (True, [], True)
    assert not any("system prompt" in reason for reason in audit["missing"])


@same_build
@pytest.mark.parametrize("name", ["format-2/killed"])
def test_an_attempt_that_was_killed_is_sealed_and_replaced(stored, bench):
    assert len(resume(stored, bench, "--replace-lost")) == 2
    rows = [(row["accepted"], row["replaces"]) for row in stored.export("jsonl")]
    assert rows == [(True, []), (True, ["00002"]), (True, [])]
    audit = stored.audit()
    assert (audit["intact"], audit["verdicts_checked"]) == (True, True)
