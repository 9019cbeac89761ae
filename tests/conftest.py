import pytest

from bidbench.agents.install import install
from tests.live import CLAUDE_VERSION, Bench, Provider


@pytest.fixture(scope="session")
def claude():
    """The real, pinned Claude Code, fetched once into the user's cache."""
    return install("claude-code", CLAUDE_VERSION, print)


@pytest.fixture
def provider():
    with Provider() as running:
        yield running


@pytest.fixture
def bench(tmp_path, claude):
    with Bench(tmp_path) as commands:
        yield commands
