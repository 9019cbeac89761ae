"""One real CLI before a scripted provider."""

from functools import cache

from bidbench.agents.install import install
from bidbench.ledger.transcript import Ran
from bidbench.simulator.script import Reply
from bidbench.suite.caller import Caller
from bidbench.suite.case import Case
from bidbench.suite.config import config_file, load_config
from tests.live import CASE, in_order, play, resolved_for

READ = Reply(calls=(("read_source", {"id": "tab"}),))


def settings_of(config):
    """The first setting of each agent in a config."""
    return {s.agent: s for s in reversed(load_config(config_file(config)).settings)}


@cache
def _installed(agent, version):
    return install(agent, version, print)


class Subject:
    def __init__(self, setting, provider):
        self.setting, self.provider = setting, provider
        self.installed = _installed(setting.agent, setting.version)
        self.traits = self.installed.build.traits

    def resolved(self, **budgets):
        return resolved_for(self.installed, self.provider.url, self.setting, **budgets)

    def play(self, *replies, case=CASE, evidence=None, **budgets):
        self.provider.script = in_order(*replies)
        return play(self.resolved(**budgets), case, evidence=evidence)

    def converse(self, *replies, lines):
        """Each reply is given once, to a caller who says these lines after the first."""
        left = iter(replies)
        self.provider.script = lambda exchange: next(left)
        caller = Caller(persona="A foreman.", goal="To ask.", script=lines)
        case = Case(id="call", prompt="Hello.", sources=CASE.sources, caller=caller)
        return play(self.resolved(), case)


def results(played):
    return [step for step in played.transcript.steps if isinstance(step, Ran)]
