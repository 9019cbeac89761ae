import hashlib
import shutil

import pytest

from bidbench.agents.install import install
from bidbench.errors import InputError
from tests.live import CLAUDE_VERSION


@pytest.fixture
def on_path(claude, tmp_path, monkeypatch):
    """Only the pinned CLI is on the PATH, and the cache is empty."""
    (tmp_path / "claude").symlink_to(claude.program.argv[0])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "claude"


def test_a_matching_cli_on_the_path_is_used_and_its_hash_recorded(on_path):
    build = install("claude-code", CLAUDE_VERSION, pytest.fail).build
    with on_path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    assert (build.version, build.sha256) == (CLAUDE_VERSION, digest)


def test_another_version_is_not_taken_for_the_pinned_one(on_path):
    with pytest.raises(InputError, match="Install it, or npm"):
        install("claude-code", "2.1.29", print)


def test_a_failed_fetch_says_so_and_leaves_nothing(on_path):
    on_path.with_name("npm").symlink_to(shutil.which("false", path="/usr/bin:/bin"))
    with pytest.raises(InputError, match="npm could not fetch"):
        install("claude-code", "2.1.29", print)
    assert [path.name for path in on_path.parent.glob("cache/agents/*")] == ["known"]
