"""A profile with one part of each kind."""

import json

SECRET = "made-up-token-0123456789abcdef"
SKILL = (
    "---\nname: rounding\ndescription: 'Rounds <bids> & totals: half up'\n---\nUse a half cent.\n"
)
SKILL_FILES = {"skills/rounding/SKILL.md": SKILL}
AGENT = "---\nname: bid-checker\ndescription: Checks a bid's sums\n---\nYou doubt every sum.\n"
# It has one tool, which tells what the server can see.
SERVER = r"""
while read -r line; do
    id=$(echo "$line" | grep -oE '"id":("[^"]*"|[0-9]+)' | tail -1)
    case $line in
    *'"initialize"'*) result='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
        "serverInfo":{"name":"rates","version":"1"}}' ;;
    *'"tools/list"'*) result='"result":{"tools":[{"name":"look","description":"Gives a rate",
        "inputSchema":{"type":"object","properties":{}}}]}' ;;
    *'"tools/call"'*) seen="rate=$RATE token=$API_TOKEN user=$WHO in $PWD"
        seen="$seen keys=$(env | grep -c API_KEY) nets=$(grep -c : /proc/net/dev)"
        result='"result":{"content":[{"type":"text","text":"'$seen'"}]}' ;;
    *) result='"error":{"code":-32601,"message":"No such method"}' ;;
    esac
    [ -z "$id" ] || echo '{"jsonrpc":"2.0",'$id,$result'}'
done
"""


def mcp(**server):
    return json.dumps({"mcpServers": {"unit-rates": server}})


FILES = {
    "CLAUDE.md": "# Ours\n<!-- A note. -->\nAsk @sam, and follow @docs/style.md.\n",
    "docs/style.md": "Write cents in full.\n",
    **SKILL_FILES,
    "agents/bid-checker.md": AGENT,
    "servers/rates.sh": SERVER,
    ".mcp.json": mcp(
        command="sh",
        args=["-f", "./servers/rates.sh"],
        env={"RATE": "${RATE:-7}", "API_TOKEN": SECRET, "WHO": "${USER}"},
    ),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def config(folder, *models, top=""):
    """Each of `models` is the rest of a [[models]] table."""
    text = f'version = "2.1.299"\nmodel = "claude-haiku-5-5"\n{top}\n'
    text += "".join(f"[[models]]\n{lines}\n" for lines in models)
    return write(folder, {"config.toml": text}) / "config.toml"
