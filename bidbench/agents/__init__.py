"""One adapter for each agent CLI, found through the `bidbench.agents` entry points."""

from functools import cache
from importlib.metadata import entry_points

from bidbench.agents.base import Agent
from bidbench.errors import InputError
from bidbench.gateway.checks import Rules
from bidbench.ledger.manifest import Manifest
from bidbench.ledger.transcript import Lane
from bidbench.suite.config import Setting


def agent_names() -> list[str]:
    return sorted(entry_points(group="bidbench.agents").names)


@cache
def find_agent(name: str) -> Agent:
    for entry in entry_points(group="bidbench.agents", name=name):
        agent: Agent = entry.load()()
        return agent
    raise InputError(f"agent: no adapter is named {name!r}. Installed: {', '.join(agent_names())}.")


def rules_of(manifest: Manifest, setting_name: str) -> dict[Lane, Rules]:
    """The rules that an attempt of this setting ran under."""

    def rules(setting: Setting) -> Rules:
        protocol = find_agent(setting.agent).protocol(setting)
        return Rules(setting, config.budgets, manifest.build(setting).traits, protocol)

    config = manifest.config
    lanes: dict[Lane, Rules] = {
        "agent": rules(next(s for s in config.settings if s.name == setting_name))
    }
    if config.caller:
        lanes["caller"] = rules(config.caller)
    return lanes
