"""Which parts of a setting's instructions and profile reached the model, and which it used."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from bidbench.ledger.events import Request
from bidbench.ledger.transcript import Call, Replied, Step
from bidbench.reasons import Reason, because
from bidbench.replay.api import Api
from bidbench.shapes import texts_in
from bidbench.suite.config import Setting
from bidbench.suite.profile import SKILL_FILE, Profile, Skill, SubAgent

# A CLI shortens descriptions when it has many.
_DESCRIPTION_WORDS = 6
# Claude Code drops comments and front matter, and Gemini CLI rewrites any @word.
_NOT_PASSED_ON = re.compile(r"<!--.*?(?:-->|\Z)|\A---\n.*?\n---|(?<!\S)@\S+", re.DOTALL)
# Most of Codex's models call tools from a script.
_SCRIPTED_CALL = re.compile(r"""\btools(?:\.|\[["'])(mcp__[\w-]+)(?:["']\])?\s*\(""")


def arrivals(setting: Setting, api: Api, request: Request) -> Iterator[tuple[Reason, bool]]:
    """Each part, and whether an attempt's first request holds it."""
    texts = list(texts_in(request.body))
    if setting.instructions:
        yield because("part_instructions"), any(setting.instructions in text for text in texts)
    if (profile := setting.profile) is None:
        return
    sent, listed = _words(" ".join(texts)), api.listed_by_name(request.body)
    if profile.memory:
        pieces = map(_words, _NOT_PASSED_ON.split(profile.memory))
        yield because("part_memory"), all(piece in sent for piece in pieces)
    for skill in profile.skills:
        arrived = skill.name in listed or _is_described(skill, sent)
        yield because("part_skill", name=skill.name), arrived
    for agent in profile.agents:
        yield because("part_agent", name=agent.name), _is_described(agent, sent)
    tools = [*api.read_request(request.path, request.body).tools, *listed]
    offered = {_server_of(tool, profile) for tool in tools}
    for server in profile.servers:
        yield because("part_server", name=server.name), server.name in offered


def _is_described(part: Skill | SubAgent, sent: str) -> bool:
    start = " ".join(_words(part.description).split()[:_DESCRIPTION_WORDS])
    return _words(part.name) in sent and start in sent


def usable_parts(profile: Profile) -> list[str]:
    """Each as its kind and name, such as "skill pdf"."""
    return [
        *(f"skill {each.name}" for each in profile.skills),
        *(f"agent {each.name}" for each in profile.agents),
        *(f"server {each.name}" for each in profile.servers),
    ]


def uses(profile: Profile | None, steps: Iterable[Step]) -> dict[str, int]:
    """How many of the model's calls, in any conversation, went to each usable part."""
    if profile is None:
        return {}
    calls = (call for step in steps if isinstance(step, Replied) for call in step.calls)
    return dict(Counter(part for call in calls for part in _used_by(call, profile)))


def _used_by(call: Call, profile: Profile) -> Iterator[str]:
    tool, given = call.name.lower(), list(texts_in(call.arguments))
    in_script = _SCRIPTED_CALL.findall("\n".join(given)) if tool == "exec" else []
    for name in [call.name, *in_script]:
        if server := _server_of(name, profile):
            yield f"server {server}"
    for skill in profile.skills:
        # Codex has no tool for skills, and any agent may read one's file.
        read = any(f"/{skill.name}/{SKILL_FILE}" in text for text in given)
        if read or ("skill" in tool and skill.name in (text.lstrip("/") for text in given)):
            yield f"skill {skill.name}"
    for agent in profile.agents:
        if ("agent" in tool or tool == "task") and agent.name in given:
            yield f"agent {agent.name}"


def _server_of(tool: str, profile: Profile) -> str | None:
    """Each CLI writes mcp, the server and the tool, with joints of its own."""
    names = (server.name for server in profile.servers)
    fitting = (name for name in names if f"{_words(tool)} ".startswith(f"mcp {_words(name)} "))
    return max(fitting, key=len, default=None)


def _words(text: str) -> str:
    """A CLI may wrap, quote or escape a text."""
    return " ".join(re.findall(r"[^\W_]+", html.unescape(text)))
