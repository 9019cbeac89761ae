import pytest

from bidbench.errors import InputError
from bidbench.isolation.shell import workplace_backend
from bidbench.paths import cache_dir


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Workspaces and what their tests print stay out of the user's cache. The CLIs are shared."""
    try:
        workplace_backend()
    except InputError as error:
        pytest.skip(str(error))
    cache, agents = tmp_path_factory.mktemp("cache"), cache_dir() / "agents"
    agents.mkdir(parents=True, exist_ok=True)
    (cache / "agents").symlink_to(agents)
    monkeypatch.setenv("BIDBENCH_CACHE", str(cache))
