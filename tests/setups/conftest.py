import pytest


@pytest.fixture
def spare_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "spare-cache"))
