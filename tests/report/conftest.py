import pytest


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    """Grading keeps copies of graders, which don't belong in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIDBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
