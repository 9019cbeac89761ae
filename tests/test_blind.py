import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from benchmarks.blind import main
from tests.live import eventually


def test_an_outside_solver_plays_a_real_run_from_a_desk_that_holds_nothing_private(tmp_path):
    desk, private, file = tmp_path / "desk", tmp_path / "private", tmp_path / "response.txt"
    start = ["start", "--seed", "3", "--level", "1", "--case", "take-rock-bounds"]
    command = [
        sys.executable,
        "-m",
        "benchmarks.blind",
        *start,
        "--desk",
        desk,
        "--private",
        private,
    ]

    def solver(*args):
        return subprocess.check_output([sys.executable, desk / "blind.py", *args], text=True)

    def reply(text):
        file.write_text(text)
        return solver("reply", "seat1", file)

    with subprocess.Popen(command, cwd=Path(__file__).parents[1]) as trial:
        try:
            eventually((desk / "seat1").is_dir)
            assert "8 responses and 32 tool calls" in solver("next", "seat1")
            assert {path.name for path in desk.rglob("*")} == {"blind.py", "seat1", "request.txt"}
            shown = reply("First.\n@@ read_source borings\n@@ javascript\nconst n = 6;\nn * 7")
            assert "top_of_rock" in shown and "CALL 2 =====\n42\n" in shown
            slow = "const end = Date.now() + 700; while (Date.now() < end); 'slow'"
            shown = reply(f"@@ javascript\n{slow}\n@@ read_source borings")
            assert 0 < shown.index("slow") < shown.index("CALL 2") < shown.index("top_of_rock")
            answer = (private / "suite/graders_private/take-rock-bounds/expected.json").read_text()
            assert "No cases are left." in reply(answer)
            assert trial.wait(60) == 0
        finally:
            trial.terminate()
    assert "level-1: 1 of 1 passed" in CliRunner().invoke(main, ["results", str(private)]).output
