"""The same attempts through the Claude Agent SDK: `sdk_driver.py CLI ATTEMPTS WORKERS`.

It imports nothing of bidbench, and its CLIs inherit the environment that it was given.
"""

import sys
from tempfile import TemporaryDirectory

import anyio
from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, query, tool


@tool("read_source", "Return one source.", {"id": str})
async def read_source(arguments):
    return {"content": [{"type": "text", "text": "a,b\n1,2\n"}]}


@tool("javascript", "Run JavaScript.", {"code": str})
async def javascript(arguments):
    raise NotImplementedError("The benchmark offers this tool, and never calls it.")


async def attempt(cli):
    with TemporaryDirectory() as home:
        options = ClaudeAgentOptions(
            cli_path=cli,
            cwd=home,
            env={"HOME": home, "TMPDIR": home, "CLAUDE_CODE_TMPDIR": home},
            model="claude-haiku-5-5",
            effort="low",
            system_prompt="Complete the task.",
            tools=[],
            mcp_servers={"bench": create_sdk_mcp_server("bench", tools=[read_source, javascript])},
            allowed_tools=["mcp__bench__read_source", "mcp__bench__javascript"],
            strict_mcp_config=True,
            setting_sources=[],
            permission_mode="dontAsk",
            extra_args={"disable-slash-commands": None, "no-session-persistence": None},
        )
        async for _ in query(prompt="Case c0.", options=options):
            pass


async def main(cli, attempts, workers):
    left = iter(range(int(attempts)))

    async def worker():
        for _ in left:
            await attempt(cli)

    async with anyio.create_task_group() as group:
        for _ in range(int(workers)):
            group.start_soon(worker)


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
