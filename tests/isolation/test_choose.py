import errno
import sys

import pytest

from bidbench.errors import InputError
from bidbench.isolation import choose_backend, landlock
from bidbench.isolation.supervisor import linux
from bidbench.isolation.supervisor.messages import ConfinedCommand

with_landlock = pytest.mark.parametrize("backend", ["landlock"], indirect=True)


@pytest.fixture
def broken_bwrap(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no user namespaces' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.anyio
@pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)
async def test_bubblewrap_comes_first_even_inside_an_event_loop(backend):
    assert choose_backend() == backend
    assert backend.version[0].isdigit()


@with_landlock
def test_landlock_stands_in_for_a_bubblewrap_that_does_not_work(backend, broken_bwrap):
    assert choose_backend() == backend
    assert any("not by host" in gap for gap in backend.gaps)


@with_landlock
def test_a_backend_asked_for_by_name_has_no_stand_in(backend, broken_bwrap):
    with pytest.raises(InputError, match="bwrap: no user namespaces"):
        choose_backend("bubblewrap")


@pytest.mark.skipif(sys.platform != "linux", reason="names the Linux backends")
def test_with_no_backend_the_message_says_how_to_get_one(monkeypatch):
    def absent():
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(linux, "landlock_abi", absent)
    with pytest.raises(InputError, match=r"not on PATH.*not implemented.*apt install bubblewrap"):
        choose_backend()


@with_landlock
def test_a_backend_that_confines_nothing_is_refused(backend, monkeypatch):
    monkeypatch.setattr(
        landlock.Landlock, "render", lambda _, argv, grant: ConfinedCommand(list(argv))
    )
    with pytest.raises(InputError, match="outside its policy"):
        choose_backend("landlock")


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="auto, bubblewrap, landlock, seatbelt"):
        choose_backend("none")
