import hashlib
import os

import pytest

from bidbench.agents.install import install
from bidbench.errors import InputError


@pytest.fixture
def binary(tmp_path, monkeypatch):
    """A cached CLI that leaves a mark each time that it is started."""
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    file = tmp_path / "agents/codex-1.2.3/node_modules/@openai/codex-x/vendor/x/bin/codex"
    file.parent.mkdir(parents=True)
    file.write_text(f"#!/bin/sh\necho >> '{tmp_path}/starts'\necho codex-cli 1.2.3\n")
    file.chmod(0o755)
    return file


def test_an_unchanged_cli_is_started_only_once(binary, tmp_path):
    first, second = install("codex", "1.2.3", print), install("codex", "1.2.3", print)
    assert first == second
    assert first.build.sha256 == hashlib.sha256(binary.read_bytes()).hexdigest()
    assert (tmp_path / "starts").read_text() == "\n"


def test_a_change_is_noticed_though_size_and_date_are_kept(binary):
    before, stat = install("codex", "1.2.3", print), binary.stat()

    def edit(old, new):
        changed = binary.stat().st_ctime_ns
        while binary.stat().st_ctime_ns == changed:
            binary.write_text(binary.read_text().replace(old, new))
        os.utime(binary, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    edit("codex-cli", "codex-CLI")
    assert install("codex", "1.2.3", print).build.sha256 != before.build.sha256
    edit("CLI 1.2.3", "CLI 1.2.4")
    with pytest.raises(InputError, match="is not installed"):
        install("codex", "1.2.3", print)
