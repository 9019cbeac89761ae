import asyncio
import dataclasses
import os
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from bidbench.isolation import Policy, SandboxError, open_sandboxes
from bidbench.isolation.policy import resolve
from tests.isolation.helper import finish, programs, run, shell

pytestmark = pytest.mark.anyio

SH, CAT = shutil.which("sh"), shutil.which("cat")


async def test_the_home_is_fresh_private_and_the_working_directory(sandboxes):
    async with sandboxes.new() as box:
        assert stat.S_IMODE(box.home.stat().st_mode) == 0o700
        assert list(box.home.iterdir()) == []
        (box.home / "config").write_text("given\n")
        child = await box.start([SH, "-c", "read x < config; echo $x; pwd"], {}, programs("sh"))
        assert (await finish(child)).stdout == f"given\n{box.home}\n"


async def test_streams_and_exit_codes_arrive(sandboxes):
    assert await shell(sandboxes, "echo out; echo err >&2; exit 7") == (7, "out\n", "err\n")
    assert (await shell(sandboxes, "kill -TERM $$")).exit_code == 128 + 15


async def test_a_line_of_several_megabytes_passes_both_ways(sandboxes):
    line = b"x" * (4 << 20) + b"\n"
    async with sandboxes.new() as box:
        child = await box.start([CAT], {}, programs("cat"))
        child.stdin.write(line)
        assert await child.stdout.readline() == line
        child.stdin.close()
        assert await asyncio.gather(child.wait(), child.wait()) == [0, 0]


async def test_64_boxes_run_at_once_and_leave_nothing_open(sandboxes, homes):
    everyone = asyncio.Barrier(64)
    policy = programs("cat")

    async def attempt(number):
        async with sandboxes.new() as box:
            child = await box.start([CAT], {}, policy)
            await everyone.wait()
            child.stdin.write(b"%d" % number)
            return (await finish(child)).stdout, box.home

    before = psutil.Process().num_fds()
    said, used = zip(*await asyncio.gather(*map(attempt, range(64))), strict=True)
    assert said == tuple(map(str, range(64)))
    assert len(set(used)) == 64
    assert list(homes.iterdir()) == []
    await sandboxes.close()
    assert psutil.Process().num_fds() <= before


async def test_a_linked_script_finds_its_interpreter_and_its_folder(sandboxes, tmp_path):
    folder = tmp_path / "my agent é"
    folder.mkdir()
    (folder / "data").write_text("beside\n")
    (folder / "cli").write_text('#!/bin/sh\nread x < "$1"; echo $x\n')
    (folder / "cli").chmod(0o755)
    (tmp_path / "agent").symlink_to("my agent é/cli")
    policy = Policy((tmp_path / "agent", folder))
    result = await run(sandboxes, [tmp_path / "agent", folder / "data"], policy)
    assert result == (0, "beside\n", "")


async def test_node_runs_a_folder_of_javascript(sandboxes, tmp_path):
    node = shutil.which("node")
    if not node or Path(node).resolve().name != "node":
        pytest.skip("needs node itself on PATH")
    app = tmp_path / "app"
    app.mkdir()
    (app / "main.js").write_text("console.log(require('./other.js'))")
    (app / "other.js").write_text("module.exports = 6 * 7")
    assert await run(sandboxes, [node, app / "main.js"], Policy((Path(node), app))) == (
        0,
        "42\n",
        "",
    )


async def test_a_static_program_runs(sandboxes):
    static = Path("/sbin/ldconfig")
    if not static.exists() or static.read_bytes()[:4] != b"\x7fELF":
        pytest.skip("needs glibc's static ldconfig")
    assert "ldconfig" in (await run(sandboxes, [static, "--version"], Policy((static,)))).stdout


def test_system_libraries_are_allowed_file_by_file_and_looked_up_once(backend, monkeypatch):
    entries = resolve(programs("cat"))
    assert len(entries) > 1
    assert all(entry.real.is_file() for entry in entries)
    monkeypatch.delattr(subprocess, "run")
    assert resolve(programs("cat")) == entries


@pytest.mark.parametrize(
    ("argv", "policy", "message"),
    [
        ([CAT], Policy((Path("/no/such/agent"),)), "/no.*No such file"),
        (["cat"], programs("cat"), "not the absolute path"),
        ([CAT], programs("sh"), "not among the files"),
        ([CAT], Policy((Path("/"),)), "holds the homes of all attempts"),
        ([CAT, "a\0b"], programs("cat"), "null byte"),
        ([CAT, "x" * (8 << 20)], programs("cat"), "too long"),
    ],
    ids=["missing", "relative", "unlisted", "too wide", "NUL", "too long"],
)
async def test_a_launch_that_cannot_work_says_why(sandboxes, homes, argv, policy, message):
    with pytest.raises(SandboxError, match=message):
        await run(sandboxes, argv, policy)
    assert list(homes.iterdir()) == []


async def test_a_file_that_vanishes_from_the_policy_fails_the_launch(sandboxes, tmp_path):
    helper = tmp_path / "helper"
    helper.touch()
    policy = Policy((Path(CAT), helper))
    assert (await run(sandboxes, [CAT], policy)).exit_code == 0
    helper.unlink()
    with pytest.raises(SandboxError, match="helper"):
        await run(sandboxes, [CAT], policy)


async def test_a_box_runs_one_program(sandboxes):
    async with sandboxes.new() as box:
        await box.start([CAT], {}, programs("cat"))
        with pytest.raises(SandboxError, match="one program"):
            await box.start([CAT], {}, programs("cat"))


async def test_a_missing_temporary_folder_is_named(backend, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    async with open_sandboxes(backend) as sandboxes:
        with pytest.raises(SandboxError, match=r"Could not make a home.*absent"):
            await shell(sandboxes, "true")


async def test_readable_fails_when_its_control_cannot_be_read(backend, tmp_path):
    class Homeless(type(backend)):
        def render(self, argv, grant):
            return super().render(argv, dataclasses.replace(grant, home=tmp_path))

    async with open_sandboxes(Homeless(**vars(backend))) as sandboxes:
        with pytest.raises(SandboxError, match="own home"):
            await sandboxes.readable(Policy(()), [Path(os.__file__)])
