"""One adapter for each agent CLI, found through the `bidbench.agents` entry points."""

from bidbench.agents.base import Agent
from bidbench.plugins import adapter


def find_agent(name: str) -> Agent:
    agent: Agent = adapter(name)
    return agent
