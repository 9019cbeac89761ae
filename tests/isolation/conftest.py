import tempfile
from functools import cache

import pytest

from bidbench.errors import InputError
from bidbench.isolation import choose_backend, open_sandboxes

_choose_once = cache(choose_backend)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["bubblewrap", "landlock"])
def backend(request):
    try:
        return _choose_once(request.param)
    except InputError as error:
        # Only a missing feature is a reason to skip. A fault of ours must fail.
        absent = ("not on PATH", "does not offer", "part of Linux", "namespace", "uid map", "RTM_")
        if any(cause in str(error).partition("On Linux")[0] for cause in absent):
            pytest.skip(str(error))
        raise


@pytest.fixture
def homes(tmp_path, monkeypatch):
    folder = tmp_path / "homes"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
async def sandboxes(backend, homes):
    async with open_sandboxes(backend) as opened:
        yield opened
