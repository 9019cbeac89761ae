import shutil

import pytest

from tests.runs import Play, make_run, make_suite


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A publishable run, in which 00002 is a wrong answer and 00003 a refusal."""
    root = tmp_path_factory.mktemp("original")
    plays = {"00002": Play(right=False), "00003": Play(outcome="refusal")}
    suite = make_suite(root / "suite")
    make_run(root / "run", suite, lambda slot: plays.get(slot.id, Play()), simulated=False)
    return root


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original / "run", tmp_path / "run")


@pytest.fixture
def suite(original, tmp_path):
    return shutil.copytree(original / "suite", tmp_path / "suite")
