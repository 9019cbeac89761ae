"""`import commits`, on a real git repository and in real sandboxes."""

import subprocess
import tomllib

import pytest

CHECK = "import sums\nassert sums.add(2, {}) == {}\n"


@pytest.fixture
def repo(bench):
    def git(*arguments):
        options = "-c", "user.name=A", "-c", "user.email=a@example.com"
        subprocess.run(["git", *options, *arguments], cwd=folder, env=bench.env, check=True)

    def commit(message, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, newline="")
        git("add", "-A")
        git("commit", "-qm", message)

    (folder := bench.folder / "repo").mkdir()
    git("init", "-q")
    commit(
        "Start", {"sums.py": "add = lambda a, b: a * b\r\n", ".gitattributes": "* export-ignore\n"}
    )
    commit(
        "Add, don't multiply\n\nSigned-off-by: A <a@example.com>",
        {"sums.py": "add = lambda a, b: a + b\r\n", "tests/it's.py": CHECK.format(3, 5)},
    )
    commit("Already right", {"README": "Sums.\n", "tests/same.py": CHECK.format(2, 4)})
    commit("Never right", {"README": "More.\n", "tests/wrong.py": CHECK.format(2, 9)})
    commit("No test", {"later.py": "SECRET = 1\n", ".github/test.yml": "on: push\n"})
    return folder


def test_only_a_fix_that_its_tests_can_tell_is_kept_and_nothing_later_is_shown(bench, repo):
    command = "PYTHONPATH=. python3 {tests}"
    told = bench("import", "commits", repo / "tests", "--test", command, "--out", "suite").stderr
    verdicts = [line.partition(":")[0] for line in told.splitlines()]
    assert verdicts == [
        "Left out, as its tests fail with it",
        "Left out, as its tests pass without it",
        "Kept",
    ]
    [case] = (bench.folder / "suite/cases").iterdir()
    assert sorted(path.name for path in (case / "repo").rglob("*")) == [".gitattributes", "sums.py"]
    assert (case / "repo/sums.py").read_bytes() == b"add = lambda a, b: a * b\r\n"
    assert tomllib.loads((case / "case.toml").read_text())["prompt"].endswith("don't multiply")
    assert "No faults in 1 case" in bench("lint", "suite").stdout


def test_a_command_that_never_works_is_quoted_and_leaves_no_folder(bench, repo):
    failed = bench("import", "commits", repo, "--test", "no-such-runner", "--out", "suite", code=2)
    assert "no-such-runner: command not found" in failed.stderr
    assert not (bench.folder / "suite").exists()


def test_a_setup_that_fails_is_quoted_before_the_next_commit_is_tried(bench, repo):
    options = "--setup", "no-such-installer", "--test", "true", "--out", "suite"
    told = bench("import", "commits", repo, *options, code=2).stderr
    assert "no-such-installer: command not found" in told.split("Left out")[1]


def test_a_folder_that_is_no_repository_is_refused(bench):
    failed = bench("import", "commits", bench.folder, "--test", "true", "--out", "suite", code=2)
    assert "not a git repository" in failed.stderr
