"""bidbench beside the Claude Agent SDK and a shell loop: one CLI, one provider, the same work."""

import asyncio
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import mean, median

import click
import psutil
from aiohttp import web
from anyio.from_thread import start_blocking_portal

from benchmarks.stage import Work, claude, stage
from bidbench.agents.base import Brief
from bidbench.agents.claude_code import TUNING, ClaudeCode
from bidbench.environments.mcp.bridge import Bridge
from bidbench.environments.sources.read_source import read_source
from bidbench.environments.tool import Tool
from bidbench.suite.config import Budgets
from bidbench.suite.prompts import ToolSpec
from tests.live import KEY, LOW, eventually

WORKERS = 4
SOURCE = "a,b\n1,2\n"


def launch_for(url, bridge_url=""):
    """bidbench's own flags and variables, which the peers share."""
    tools = ("read_source", "javascript")
    brief = Brief(
        *(claude().program, LOW, Budgets(), "Complete the task.", tools, Path()),
        *(url, bridge_url, "ANTHROPIC_API_KEY", KEY),
    )
    return ClaudeCode().launch(brief)


def peer_env(bench, launch, tuned):
    env = {name: value for name, value in launch.env.items() if tuned or name not in TUNING}
    return bench.env | env | {"CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK": "1"}


def with_bidbench(bench, provider, attempts):
    args = bench.run_args(provider, repeats=attempts, workers=WORKERS)
    return lambda: bench(*args)


def with_sdk(bench, provider, attempts, tuned=False):
    launch, driver = launch_for(provider.url), Path(__file__).with_name("sdk_driver.py")
    argv = [sys.executable, "-P", driver, launch.argv[0], str(attempts), str(WORKERS)]
    return lambda: subprocess.run(argv, env=peer_env(bench, launch, tuned), check=True)


@asynccontextmanager
async def shared_bridge():
    reader = read_source({"tab": SOURCE})
    spec = ToolSpec(
        name="javascript", description="Run JavaScript.", input_schema={"type": "object"}
    )
    tools = [reader, Tool(spec, reader.call)]
    bridge = Bridge(tools, None, lambda name, arguments, meta: reader.call(arguments))
    loop = asyncio.get_running_loop()
    async with await loop.create_server(web.Server(bridge.handle), "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/mcp"


def with_shell(bench, provider, attempts):
    def run():
        with start_blocking_portal() as p, p.wrap_async_context_manager(shared_bridge()) as url:
            launch = launch_for(provider.url, url)
            files = {name: launch.files[name] for name in ("mcp.json", "system.txt")}
            files["prompt"] = ClaudeCode().prompt("Case c0.").decode()
            for name, text in files.items():
                (bench.folder / name).write_text(text)
            once = (
                f'h=$(mktemp -d); cp {" ".join(files)} "$h"; cd "$h"; '
                "HOME=$h CLAUDE_CODE_TMPDIR=$h "
                f'{shlex.join(launch.argv)} < prompt > /dev/null; rm -rf "$h"'
            )
            loop = f"seq {attempts} | xargs -P {WORKERS} -n 1 sh -c {shlex.quote(once)}"
            env = peer_env(bench, launch, tuned=False)
            subprocess.run(["sh", "-c", loop], env=env, cwd=bench.folder, check=True)

    return run


DRIVERS = {
    "bidbench": with_bidbench,
    "SDK": with_sdk,
    "SDK with our variables": partial(with_sdk, tuned=True),
    "shell loop": with_shell,
}


def drive(driver, attempts, delay_s):
    """The whole command's seconds, and each attempt's span at the provider."""
    with stage() as (bench, provider):
        work = provider.script = Work(delay_s)
        command = driver(bench, provider, attempts)
        began = time.monotonic()
        command()
        took_s = time.monotonic() - began
    assert work.results == [SOURCE] * attempts, "the driver did not do the same work"
    return took_s, work.spans


def lost_s(spans):
    """The mean time from the end of one attempt to the first request of the next in its place."""
    starts, ends = (sorted(times) for times in zip(*spans, strict=True))
    return mean(start - end for start, end in zip(starts[WORKERS:], ends, strict=False))


def own_cpu_s(controller):
    """bidbench's Python processes. Launches of bubblewrap are counted with the CLI."""
    total = 0.0
    for process in [controller, *controller.children(recursive=True)]:
        with suppress(psutil.Error):
            if process.exe() == controller.exe():
                total += sum(process.cpu_times()[:2])
    return total


def footprint(attempts):
    """Own CPU over the CLI's in mid-run, and the controller's peak memory."""

    def sample(done):
        eventually(lambda: len(work.arrivals) >= done, patience_s=3600)
        machine, provider_s = psutil.cpu_times(), time.process_time()
        own = own_cpu_s(controller)
        return own, machine.user + machine.nice + machine.system - provider_s - own

    with stage() as (bench, provider):
        work = provider.script = Work()
        process = bench.start(*bench.run_args(provider, repeats=attempts, workers=WORKERS))
        controller = psutil.Process(process.pid)
        (own_0, cli_0), (own_1, cli_1) = sample(WORKERS), sample(attempts - 2 * WORKERS)
        status = Path(f"/proc/{process.pid}/status").read_text()
        bench.wait(process)
    return (own_1 - own_0) / (cli_1 - cli_0), int(status.partition("VmHWM:")[2].split()[0])


def help_ratio():
    def seconds(*argv):
        began = time.monotonic()
        subprocess.run(argv, env={}, stdout=subprocess.DEVNULL, check=True)
        return time.monotonic() - began

    ours, python = Path(sys.executable).with_name("bidbench"), sys.executable
    return median(
        seconds(ours, "--help") / seconds(python, "-c", "import click") for _ in range(21)
    )


@click.command(help=__doc__)
@click.option("--attempts", default=200, help="With instant responses.")
@click.option("--slow-attempts", default=24, help="With 2 s responses.")
@click.option("--memory-attempts", default=40, help="And ten times as many.")
def main(attempts, slow_attempts, memory_attempts):
    print("Simulated provider. Each figure is a ratio to the SDK's in this run.")
    print(f"{'':28}{'time lost':>12}{'attempts/s':>12}{'in mid-run':>12}")
    whole, mid_run = defaultdict(list), defaultdict(list)
    # The two that matter most go first and last, so that a machine that drifts favours neither.
    for name in [*DRIVERS, "SDK", "bidbench"]:
        seconds, spans = drive(DRIVERS[name], attempts, 0)
        whole[name].append(1 / seconds)
        mid_run[name].append(1 / (max(end for _, end in spans) - min(start for start, _ in spans)))
    figures = {
        name: (lost_s(drive(driver, slow_attempts, 2)[1]), mean(whole[name]), mean(mid_run[name]))
        for name, driver in DRIVERS.items()
    }
    for name, row in figures.items():
        ratios = (ours / sdks for ours, sdks in zip(row, figures["SDK"], strict=True))
        print(f"{name:28}" + "".join(f"{ratio:12.2f}" for ratio in ratios), flush=True)
    (_, small_kb), (share, large_kb) = footprint(memory_attempts), footprint(10 * memory_attempts)
    print(f"bidbench's own CPU per attempt, of the CLI's: {share:.1%}")
    print(f"Controller memory at ten times the attempts: {large_kb / small_kb:.2f} x")
    print(f"bidbench --help, against importing click: {help_ratio():.2f} x")


if __name__ == "__main__":
    main()
