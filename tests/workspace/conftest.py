import shutil

import pytest

from bidbench.errors import InputError
from bidbench.isolation.shell import workplace_backend
from bidbench.paths import cache_dir
from tests.workspace.tiny import build_base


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


@pytest.fixture(scope="session")
def image_store(tmp_path_factory):
    """The variables of a store of buildah's that holds the tiny image."""
    if shutil.which("buildah") is None:
        pytest.skip("buildah is not installed")
    folder = tmp_path_factory.mktemp("images")
    settings = f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/all"\nrunroot = "{folder}/run"\n'
    (folder / "storage.conf").write_text(f'{settings}rootless_storage_path = "{folder}/all"\n')
    env = {"CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"), "BUILDAH_ISOLATION": "chroot"}
    env["BIDBENCH_PULL"] = "0"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        build_base(tmp_path_factory.mktemp("base"))
    return env


@pytest.fixture
def images(image_store, own_cache, tmp_path_factory, monkeypatch):
    """Tests share a cache, so that each image is built once."""
    shared = tmp_path_factory.getbasetemp() / "built"
    shared.mkdir(exist_ok=True)
    (cache_dir() / "workspaces").symlink_to(shared)
    for name, value in image_store.items():
        monkeypatch.setenv(name, value)
