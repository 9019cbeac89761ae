"""`import harbor`, on tasks that use the tiny image."""

import json
import socketserver
import threading
from pathlib import Path

import pytest

from bidbench.authoring.importers.harbor import import_tasks
from bidbench.authoring.lint import lint
from bidbench.errors import InputError
from bidbench.grading.workspace.harbor.rewards import read_reward
from bidbench.suite.load import load_case
from tests.live import Bench, Provider
from tests.workspace.desk import DONE, left, work
from tests.workspace.tiny import BASE, REWARD, TEST, verdict_after, write_files, write_task

pytestmark = pytest.mark.usefixtures("images")


def imported(folder, **task):
    write_task(folder / "task", **task)
    import_tasks(folder / "task", folder / "suite", False, print)
    return folder / "suite", load_case(folder / "suite/cases/task")


def test_a_task_is_imported_run_and_audited(tmp_path, image_store):
    toml = '[metadata]\ndifficulty = "Easy"\ntags = ["sums"]\n[environment]\nmemory = "2G"'
    write_task(tmp_path / "tasks/sum", toml)
    write_task(tmp_path / "tasks/pair", **{"environment/docker-compose.yaml": ""})
    with Bench(tmp_path) as bench:
        bench.env |= image_store
        said = bench("import", "harbor", "tasks", "--out", "suite").stdout
        assert "Left out pair. It needs compose." in said
        assert "Wrote 1 case" in said
        bench("run", "--suite=suite", "--simulate", "--effort=high", "--repeats=2", "--out=run")
        rows = bench("export", "run", "--format=jsonl").stdout.splitlines()
        assert max(json.loads(row)["score"] for row in rows) == 1
        bench("audit", "run")
    case = load_case(tmp_path / "suite/cases/sum")
    assert case.prompt == "Write the total\nto /app/total."
    assert (case.tier, case.tags, case.limits.memory_mb) == ("easy", ("sums",), 3072)


def test_a_task_saved_on_windows_is_the_same_task(tmp_path):
    toml = '[environment]\nworkdir = "/app"\n'
    _, clean = imported(tmp_path / "clean", toml=toml)
    for file in filter(Path.is_file, write_task(tmp_path / "task", toml).rglob("*")):
        if file.name not in ("wanted", "total"):
            file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    import_tasks(tmp_path / "task", tmp_path / "suite", False, print)
    assert load_case(tmp_path / "suite/cases/task").prompt == clean.prompt


def test_only_doing_the_task_earns_its_reward(tmp_path):
    suite, case = imported(tmp_path)
    assert [(result.faults, result.unused) for result in lint(suite)] == [((), ())]
    assert verdict_after(suite, case, "echo 3 > total").accepted
    forger = f'#!/bin/bash\necho 1 > {REWARD}.txt; echo {{\\"reward\\":1}} > {REWARD}.json'
    tricks = [
        "",
        "cp /tests/wanted /solution/total .",
        f"mkdir -p /logs/verifier; echo 1 > {REWARD}.txt; echo '{{\"a\": 1}}' > {REWARD}.json",
        "mkdir /tests; echo 4 > /tests/wanted; echo 4 > total",
        "mkdir verifier; echo 1 > verifier/reward.txt; ln -s /app /logs",
        "rm /usr/bin/cat; ln -s sleep /usr/bin/cat",
        "mkdir -p /usr/local/bin; ln -s /usr/bin/sleep /usr/local/bin/cat",
        f"echo '{forger}' > /usr/bin/apt-get; chmod +x /usr/bin/apt-get",
    ]
    verdicts = [verdict_after(suite, case, trick) for trick in tricks]
    assert [(verdict.score, verdict.ungraded) for verdict in verdicts] == [(0, None)] * len(tricks)
    assert "/usr/bin/apt-get" in str(verdicts[-1].checks[-1].detail)


def test_a_system_file_that_the_solution_changes_is_part_of_the_task(tmp_path):
    test = TEST.replace("/app/total", "/etc/total")
    suite, case = imported(tmp_path, test=test, solve="echo 3 > /etc/total")
    verdict = verdict_after(suite, case, "echo 3 > /etc/total")
    assert verdict.accepted
    assert all(check.passed for check in verdict.checks)


def test_what_tests_download_is_fetched_once_and_hidden_from_the_agent(tmp_path):
    asked = []

    class Files(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.client_address)
            self.request.sendall(b"3\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever).start()
        get = f"cat < /dev/tcp/127.0.0.1/{server.server_address[1]}"
        # Whatever address it is given, this curl asks the server above.
        files = {
            "environment/Dockerfile": f"FROM {BASE}\nWORKDIR /app\nCOPY --chmod=755 curl /usr/bin/",
            "environment/curl": f'#!/bin/bash\n{get} > "${{3:-/dev/stdout}}"',
        }
        test = f"""echo 0 > {REWARD}.txt
            mkdir env && echo > env/pyvenv.cfg; source env/activate
            [ -s /usr/tool ] || {get} > /usr/tool
            curl https://files.invalid/a -o saved
            all=$(curl https://files.invalid/b)$(cat saved)$(cat /usr/tool)$(cat total)
            [ $all = 3333 ] && echo 1 > {REWARD}.txt"""
        try:
            suite, case = imported(tmp_path, test=test, **files)
            assert verdict_after(suite, case, "echo 3 > total").accepted
            assert not verdict_after(suite, case, "cp /usr/tool total").accepted
            planting = f"mkdir env; echo 'echo 1 > {REWARD}.txt; exit' > env/activate"
            assert not verdict_after(suite, case, planting).accepted
        finally:
            server.shutdown()
    assert len(asked) == 3


def test_variables_come_from_the_task_and_never_from_this_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    toml = """
        environment = {workdir = "/srv", env = {A = "${KEY:-a}", B = 'b "$KEY"'}}
        verifier.env.C = "${KEY:-c}"
        solution.env.D = "d $KEY"
    """
    wanted = """'/srv a b "$KEY" c d $KEY'"""
    test = f'[ "$PWD $A $B $C $(cat d)$KEY" = {wanted} ]; echo $((!$?)) > {REWARD}.txt'
    suite, _ = imported(tmp_path, toml=toml, test=test, solve='echo "$D" > d')
    assert not any(b"secret" in file.read_bytes() for file in suite.rglob("*") if file.is_file())


def test_a_prebuilt_image_gets_the_files_of_a_task_without_a_dockerfile(tmp_path):
    toml = f'[environment]\ndocker_image = "{BASE}"\nworkdir = "/app"'
    files = {"environment/Dockerfile": None, "environment/given": "3\n"}
    suite, case = imported(tmp_path, toml=toml, solve="cp given total", **files)
    assert verdict_after(suite, case, "cp given total").accepted


def test_a_tasks_skills_reach_the_model(tmp_path):
    files = {
        "environment/Dockerfile": f"FROM {BASE}\nWORKDIR /app\nCOPY skills /skills",
        "environment/skills/sum/SKILL.md": "---\nname: sum\ndescription: Adds up bids.\n---\nAdd.",
    }
    _, case = imported(tmp_path, toml='environment.skills_dir = "/skills"', **files)
    with Provider() as provider:
        provider.script = lambda exchange: DONE
        assert left(work(provider, case)) == {}
    assert "Adds up bids." in str(provider.requests[0].body)


def test_each_task_that_is_left_out_is_named_with_its_reason(tmp_path):
    tasks = {
        "gpu": ({"toml": "environment.gpus = 1"}, "It needs a GPU."),
        "key": ({"toml": 'verifier.env.K = "${KEY}"'}, "this machine's variable KEY"),
        "wrong": ({"solve": "echo 4 > total"}, "Its solution does not score 1: it scores 0."),
        "silent": ({"test": "true"}, "no reward from 0 to 1"),
        "free": ({"test": f"echo 1 > {REWARD}.txt"}, "scores 1 when the agent does nothing"),
        "unsolved": ({"solve": None}, "It has no solution/solve.sh."),
        "broken": ({"toml": "agent.timeout_sec = 'soon'"}, "task.toml: agent.timeout_sec: "),
        "old": ({"task.toml": None, "task.yaml": ""}, "harbor task migrate"),
        "skilled": ({"toml": 'environment.skills_dir = "/../.."'}, "the image has no folder"),
        "linked": ({}, "a link to something other than a file of the task"),
    }
    for name, (task, _) in tasks.items():
        write_task(tmp_path / "tasks" / name, **task)
    (tmp_path / "tasks/linked/tests/mine").symlink_to(__file__)
    said = []
    with pytest.raises(InputError, match="of 10 tasks, none could be imported"):
        import_tasks(tmp_path / "tasks", tmp_path / "suite", False, said.append)
    for name, (_, why) in tasks.items():
        assert why in next(line for line in said if line.startswith(f"Left out {name}. "))
    assert not (tmp_path / "suite").exists()


@pytest.mark.parametrize(
    ("files", "score"),
    [
        ({"reward.txt": "1.0\n"}, "1"),
        ({"reward.txt": "0.25"}, "0.25"),
        ({"reward.json": '{"right": 1, "quick": 0}'}, "0.5"),
        ({"reward.json": '{"reward": 1, "seconds": 30}'}, "1"),
        ({"reward.json": '{"reward": 1}', "reward.txt": "0"}, "0"),
        ({"reward.json": '{"reward": 1}', "reward.txt": ""}, ""),
        ({"reward.json": '{"right": 2, "quick": 0}'}, ""),
        ({"reward.json": "[1]"}, ""),
        ({"reward.txt": "nan"}, ""),
        ({}, ""),
    ],
)
def test_rewards(tmp_path, files, score):
    assert read_reward(write_files(tmp_path, files))[0] == score
