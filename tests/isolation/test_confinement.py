import asyncio
import os
import platform
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from bidbench.isolation import Policy, landlock, open_sandboxes
from tests.isolation.helper import finish, programs, run, shell

pytestmark = pytest.mark.anyio

PERL = shutil.which("perl")
needs_perl = pytest.mark.skipif(not PERL, reason="perl makes the system calls")
CONNECT = "socket(S, 2, 1, 0) && connect(S, pack('SnC4x8', 2, {port}, 127, 0, 0, 1))"


def require_abi(backend, abi):
    if backend.name == "landlock" and backend.abi < abi:
        pytest.skip(f"a recorded gap before Landlock ABI {abi}")


async def succeeds(sandboxes, call):
    """Whether a Perl expression that holds outside the sandbox holds inside it."""
    argv = [PERL, "-e", f"print(({call}) ? 'yes' : 'no')"]
    assert subprocess.run(argv, capture_output=True, env={}).stdout == b"yes"
    result = await run(sandboxes, argv, programs("perl"))
    assert result.exit_code == 0, result.stderr
    return result.stdout == "yes"


async def test_only_the_policy_is_readable(sandboxes, tmp_path):
    (tmp_path / "program").mkdir()
    own, answer = tmp_path / "program" / "own file", tmp_path / "expected.json"
    own.write_text("")
    answer.write_text("42")
    link = tmp_path / "program" / "link"
    link.symlink_to(answer)
    async with sandboxes.new() as other:
        (other.home / "note").write_text("private")
        hidden = [answer, link, other.home / "note", Path("/etc/passwd"), Path(os.__file__)]
        hidden += [Path(f"/proc/{os.getpid()}/{name}") for name in ("environ", "cmdline")]
        assert all(path.read_bytes() for path in hidden)
        assert await sandboxes.readable(Policy((own.parent,)), [own, *hidden]) == {own}


async def test_readable_sees_a_file_once_the_policy_allows_it(sandboxes, tmp_path):
    answer = tmp_path / "expected.json"
    answer.write_text("42")
    assert await sandboxes.readable(Policy((answer,)), [answer]) == {answer}


async def test_the_sandboxs_first_process_is_not_taken_for_the_hosts(sandboxes):
    assert await sandboxes.readable(Policy(()), [Path("/proc/1/cmdline")]) == set()


async def test_other_homes_cannot_be_listed(sandboxes, homes):
    async with sandboxes.new() as other:
        assert other.home.name not in (await shell(sandboxes, f"echo {homes}/*")).stdout


async def test_only_the_home_is_writable(sandboxes, homes, tmp_path):
    program = tmp_path / "program"
    program.mkdir()
    (program / "file").write_text("kept")
    targets = ["mine", program / "file", program / "new", homes / "new", tmp_path / "new"]
    script = 'for file; do echo changed > "$file" && echo "$file"; done'
    argv = [shutil.which("sh"), "-c", script, "sh", *targets]
    result = await run(sandboxes, argv, Policy((program, *programs("sh").readable)))
    assert result.stdout == "mine\n"
    assert (program / "file").read_text() == "kept"


async def test_the_program_has_no_capabilities_and_can_gain_none(sandboxes):
    status = (await shell(sandboxes, "exec cat /proc/self/status", "cat")).stdout
    fields = dict(line.split(":\t") for line in status.splitlines() if ":\t" in line)
    assert [int(fields[key], 16) for key in ("CapEff", "CapPrm", "CapAmb")] == [0, 0, 0]
    assert (fields["NoNewPrivs"], fields["Seccomp"]) == ("1", "2")
    assert "Permission denied" in (await shell(sandboxes, "unshare -U", "unshare")).stderr


async def test_the_program_inherits_only_its_streams_and_the_given_environment(sandboxes):
    listing = await shell(sandboxes, "exec ls /proc/self/fd", "ls")
    assert listing.stdout.split() == ["0", "1", "2", "3"]
    result = await run(sandboxes, [shutil.which("env")], programs("env"), {"NAME": "é ✓"})
    assert [line for line in result.stdout.splitlines() if line[:4] != "PWD="] == ["NAME=é ✓"]


@needs_perl
async def test_the_program_reaches_its_listener_before_it_is_served(sandboxes):
    async def answer(reader, writer):
        writer.write((await reader.readline()).upper())
        writer.close()

    async with sandboxes.new() as box:
        script = CONNECT.format(port=box.port) + r' or die; syswrite(S, "hi\n"); warn; print <S>'
        child = await box.start([PERL, "-e", script], {}, programs("perl"))
        await child.stderr.readline()
        async with await asyncio.start_server(answer, sock=child.listener):
            assert (await finish(child)).stdout == "HI\n"


@needs_perl
async def test_other_tcp_ports_are_out_of_reach(sandboxes):
    require_abi(sandboxes.backend, 4)
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert not await succeeds(sandboxes, CONNECT.format(port=server.getsockname()[1]))


@needs_perl
async def test_another_attempts_listener_is_out_of_reach(sandboxes):
    require_abi(sandboxes.backend, 4)
    async with sandboxes.new() as other:
        await other.start([shutil.which("cat")], {}, programs("cat"))
        argv = [PERL, "-e", CONNECT.format(port=other.port) + " or print 'no'"]
        assert (await run(sandboxes, argv, programs("perl"))).stdout == "no"


@needs_perl
async def test_udp_is_out_of_reach(sandboxes):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        address = f"pack('SnC4x8', 2, {server.getsockname()[1]}, 127, 0, 0, 1)"
        assert not await succeeds(sandboxes, f"socket(S, 2, 2, 0) && send(S, 'x', 0, {address})")


@needs_perl
async def test_unix_sockets_are_out_of_reach(sandboxes, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind(str(tmp_path / "s"))
        send = f"send(S, 'x', 0, pack('SZ*', 1, '{tmp_path}/s'))"
        assert not await succeeds(sandboxes, f"socket(S, 1, 2, 0) && {send}")
        assert not await succeeds(sandboxes, f"socketpair(S, T, 1, 2, 0) && {send}")
        assert await succeeds(sandboxes, "socketpair(S, T, 1, 1, 0)")


@needs_perl
async def test_other_processes_cannot_be_signalled(sandboxes):
    require_abi(sandboxes.backend, 6)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert not await succeeds(sandboxes, f"kill(0, {other.pid})")


@needs_perl
@pytest.mark.parametrize(
    "call",
    [
        "socket(S, 2, 1, 262)",  # Multipath TCP
        "socket(S, 2, 1, 0) && listen(S, 1)",
        "socket(S, 2, 1, 0) && send(S, 'x', 0x20000000)",  # TCP Fast Open
        "syscall(425, 0, 0) >= 0",  # io_uring_setup
    ],
)
async def test_ways_round_the_port_rule_are_refused(sandboxes, call):
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("no filter for this processor")
    result = await run(sandboxes, [PERL, "-e", f"{call} or print $!"], programs("perl"))
    assert result.stdout == "Permission denied"


@pytest.mark.parametrize("backend", ["landlock"], indirect=True)
@pytest.mark.parametrize(("abi", "older_gaps"), [(1, 3), (3, 2), (4, 1), (6, 0)])
async def test_older_landlock_confines_files_and_names_what_it_lacks(backend, abi, older_gaps):
    require_abi(backend, abi)
    older = landlock.at_abi(abi)
    assert sum(gap.startswith("Before Linux") for gap in older.gaps) == older_gaps
    async with open_sandboxes(older) as sandboxes:
        assert await sandboxes.readable(Policy(()), [Path(__file__)]) == set()
