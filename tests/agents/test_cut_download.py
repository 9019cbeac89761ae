"""Downloads that go wrong, with a script in the place of npm."""

import os
import subprocess
import sys

import psutil
import pytest

from bidbench.agents import npm
from bidbench.agents.install import install
from bidbench.errors import InputError
from tests.live import eventually

BIN = "node_modules/@openai/codex-x/vendor/x/bin"
CUT = 'mkdir -p "$3/node_modules/@openai/codex"'
WHOLE = f"""mkdir -p "$3/{BIN}"; cd "$3/{BIN}"
printf '#!/bin/sh\\necho 1.2.3' > codex; chmod +x codex"""


@pytest.fixture
def npm_does(tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(script):
        (tmp_path / "npm").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        (tmp_path / "npm").chmod(0o755)

    return write


@pytest.fixture
def stalled(npm_does, tmp_path):
    """Makes npm hang. What it returns tells whether npm's own child has gone."""
    npm_does(f"sleep 200 & echo $! > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; wait")

    def has_gone():
        try:
            return psutil.Process(int((tmp_path / "pid").read_text())).status() == "zombie"
        except psutil.NoSuchProcess:
            return True

    return has_gone


def test_a_cut_download_is_not_kept(npm_does, tmp_path):
    npm_does(CUT)
    with pytest.raises(InputError, match="cut short, try again"):
        install("codex", "1.2.3", print)
    assert not list(tmp_path.rglob("node_modules"))


def test_a_broken_download_in_the_cache_is_replaced(npm_does, tmp_path):
    (tmp_path / "agents/codex-1.2.3/node_modules/@openai/codex").mkdir(parents=True)
    npm_does(WHOLE)
    assert install("codex", "1.2.3", print).build.version == "1.2.3"


def test_a_download_has_a_time_limit(stalled, monkeypatch):
    monkeypatch.setattr(npm, "FETCH_LIMIT_S", 5)
    with pytest.raises(InputError, match=r"did not fetch .* in 5 s"):
        install("codex", "1.2.3", print)
    eventually(stalled)


def test_npm_ends_when_bidbench_is_terminated(stalled, tmp_path):
    code = "from bidbench.agents.install import install; install('codex', '1.2.3', print)"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        eventually((tmp_path / "pid").exists)
        process.terminate()
    eventually(stalled)
