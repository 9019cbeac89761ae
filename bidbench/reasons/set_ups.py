"""The parts of a setting's instructions and profile, and why one may not reach the model."""

SENTENCES = {
    "part_instructions": "the setting's instructions",
    "part_memory": "the profile's CLAUDE.md or AGENTS.md",
    "part_skill": "the skill {name}",
    "part_agent": "the sub-agent {name}",
    "part_server": "the tools of the MCP server {name}",
    "part_absent": "the CLI's first request lacked {cause}, so it was not sent",
    "check_part": "the model is given {cause}",
    "check_set_up": "the CLI works with its instructions and profile",
    "part_not_sent": "not in the CLI's first request. Nothing was spent. See docs/setups.md, "
    '"When a part does not arrive"',
    "server_said": "it offered none. Started alone in the sandbox, which has no network, it "
    "printed {text!r:.600}",
}
