import socket
import subprocess
import sys

import pytest

from bidbench.controller.cluster.address import checked_address, means_this_machine
from bidbench.errors import InputError


@pytest.mark.parametrize(
    "address",
    [
        "",
        "local",
        "auto",
        "127.0.0.1",
        "127.0.0.1:x",
        "127.0.0.1:70000",
        "ray://127.0.0.1:1",
        "[:1",
    ],
)
def test_only_a_host_and_port_is_an_address(address):
    with pytest.raises(InputError, match="is not HOST:PORT"):
        checked_address(address)


def test_a_dead_address_is_refused_before_a_run_is_made(bench, provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        refused = bench(*bench.run_args(provider), "--ray", address, code=2)
    assert f"nothing answers at {address}" in refused.stderr
    assert not bench.run_folder.exists()


def test_the_commands_and_a_node_import_without_ray_and_the_option_names_the_extra():
    script = """
import sys
sys.modules["ray"] = None
import bidbench.cli.resume, bidbench.cli.canary, bidbench.controller.cluster.node
from bidbench.cli.main import main
main(["run", "--simulate", "--ray", "127.0.0.1:1"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env={})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert ".[ray]" in done.stderr


def test_every_spelling_of_loopback_is_known():
    local = ["127.0.0.1", "127.8.0.2", "::1", "0.0.0.0", "localhost", "localhost.", "a.localhost"]
    assert list(filter(means_this_machine, [*local, "10.0.0.5", "notlocalhost"])) == local
