"""The copy that an agent works in, and what lies beyond it."""

import random
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from bidbench.environments.workspace import changes_in
from bidbench.environments.workspace.overlay import write_changes
from bidbench.environments.workspace.store import keep_workspace, workplace_of
from bidbench.errors import InputError
from bidbench.isolation import choose_backend
from bidbench.isolation.shell import open_shell, workplace_backend
from bidbench.isolation.workplace import Workplace
from bidbench.suite.load import load_case
from bidbench.suite.workspace import Limits
from tests.workspace.desk import kept_case, write_case

LISTING = "find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec md5sum {} + | sort"
EDITS = (
    "echo $RANDOM >> {}",
    "printf '\\377\\0' > {}",
    "rm -rf {}",
    "rm -rf {0}; mkdir -p {0}",
    "rm -rf {0}; touch {0}",
    "mv {} {}",
    "cp -r {} {}",
    "chmod 700 {}",
    "ln -s /etc/passwd {}",
    "touch {}",
)
PATHS = ("a", "a/b", "a/b/c", "a/d", "e", "f", "f/g", "new", "a/new", "a/b/new", "'s p'")


def run(script, place=None, hidden=()):
    with open_shell(place or Workplace(Limits()), hidden) as shell:
        return shell.run(script, 60)


@pytest.mark.parametrize("seed", range(12))
def test_the_tests_get_the_workspace_as_the_agent_left_it(tmp_path, seed):
    rng = random.Random(seed)
    files = dict.fromkeys(["a/b/c", "a/d", "e", "f/g"], "old\n")
    place = workplace_of(kept_case(tmp_path, files=files))
    edits = "\n".join(rng.choice(EDITS).format(*rng.sample(PATHS, 2)) for _ in range(14))
    with open_shell(place) as shell:
        left = shell.run(f"{{ {edits}\n}} 2> /dev/null; {LISTING}", 60).output
        changes = changes_in(shell.written(place.folder), place)
    with open_shell(place) as shell:
        write_changes(changes, shell.written(place.folder))
        assert shell.run(LISTING, 60).output == left
    assert changes


def test_a_private_folder_among_the_programs_is_hidden():
    folder = next(path for path in Path("/usr/share").iterdir() if any(path.glob("*")))
    assert run(f"ls {folder}").output
    assert not run(f"ls {folder}", hidden=[folder]).output


def test_only_setup_has_the_network_and_it_runs_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connecting = f": < /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        setup = f'setup = "{connecting}; echo $RANDOM$RANDOM | tee made ~/installed"'
        place = workplace_of(kept_case(tmp_path, toml=setup))
        first = run("cat made ~/installed; rm made ~/installed", place).output.split()
        kept_case(tmp_path, toml=setup)
        assert run("cat made ~/installed", place).output.split() == first == [first[0]] * 2
        assert run(connecting, place).exit_code == 1


def test_setup_gets_no_credential(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setenv("PIP_INDEX_URL", "file:///simple")
    seen = run("cat seen", workplace_of(kept_case(tmp_path, toml='setup = "env > seen"'))).output
    assert "PIP_INDEX_URL" in seen and "made-up" not in seen


def test_a_setup_that_the_suite_does_not_have_is_never_run(tmp_path):
    case = kept_case(tmp_path).model_copy(update={"setup": "true"})
    with pytest.raises(InputError, match="not the workspace and setup that the run froze"):
        keep_workspace(case, tmp_path, print)


def test_an_edit_changes_the_case_and_leaves_its_frozen_copy(tmp_path):
    case = kept_case(tmp_path)
    repo = tmp_path / "cases/fix/repo"
    (repo / "__pycache__").mkdir()
    (repo / "._total.sh").write_bytes(b"\0\5\26\7")
    assert load_case(repo.parent).digest == case.digest
    (repo / "total.sh").write_text("echo edited\n")
    assert load_case(repo.parent).digest != case.digest
    assert run("bash total.sh", workplace_of(case)).output == "1\n"


@pytest.mark.parametrize("name", [".", "..", "../../graders_private/fix", "/etc", "absent"])
def test_a_workspace_is_a_folder_within_its_case(tmp_path, name):
    write_case(tmp_path)
    (tmp_path / "cases/fix/case.toml").write_text(f'prompt = "Go."\nworkspace = "{name}"')
    with pytest.raises(InputError, match=r"case\.toml: workspace: "):
        load_case(tmp_path / "cases/fix")


@pytest.mark.parametrize(
    ("limit", "script", "code"),
    [
        ({"memory_mb": 20}, "text=$(head -c 40M /dev/zero | tr '\\0' x)", "memory_limit"),
        ({"disk_mb": 2}, "for n in 1 2 3; do head -c 1M /dev/zero > ~/$n; done", "disk_limit"),
    ],
)
def test_a_script_is_stopped_at_a_limit(limit, script, code):
    assert run(f"{script}; sleep 100; true", Workplace(Limits(**limit))).stopped.code == code


def test_processes_past_the_limit_are_refused_or_end_the_script():
    starting = "sh -c 'for n in $(seq 40); do sleep 100 & done' && sleep 100"
    result = run(starting, Workplace(Limits(processes=20)))
    assert "fork" in result.output or result.stopped.code == "process_limit"


def test_another_root_is_a_copy_that_uid_0_may_change(tmp_path):
    for name in ("bin", "lib", "lib64"):
        (tmp_path / name).symlink_to(f"usr/{name}")
    (tmp_path / "motd").write_text("old\n")
    place = replace(Workplace(Limits()), root=tmp_path, read_only={"/usr": Path("/usr")})
    assert run("id -u; echo new >> /motd; cat /motd", place).output == "0\nold\nnew\n"
    assert (tmp_path / "motd").read_text() == "old\n"


def test_a_sandbox_that_cannot_have_workspaces_says_what_to_install():
    try:
        landlock = choose_backend("landlock")
    except InputError as error:
        pytest.skip(str(error))
    with pytest.raises(InputError, match=r"landlock can't give .* bubblewrap 0\.11 or later"):
        workplace_backend(landlock)
