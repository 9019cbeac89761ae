"""A scratch folder, a loopback provider and the real CLI, as the tests set them up."""

import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.agents.install import install
from bidbench.simulator.script import Reply
from tests.live import CLAUDE_VERSION, RIGHT, Bench, Provider


def claude():
    return install("claude-code", CLAUDE_VERSION, print)


@contextmanager
def stage():
    claude()
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench, Provider() as provider:
        yield bench, provider


class Work:
    """Two responses with a tool call between them, timed at the provider."""

    def __init__(self, delay_s=0.0, call=("read_source", {"id": "tab"})):
        self._replies = Reply(calls=(call,), delay_s=delay_s), Reply(RIGHT.text, delay_s=delay_s)
        self._delay_s = delay_s
        # When each CLI's requests came.
        self.arrivals = defaultdict(list)
        self.results = []

    def __call__(self, exchange):
        self.arrivals[exchange.headers["x-claude-code-session-id"]].append(time.monotonic())
        self.results += [shown.text for shown in exchange.asked.results]
        return self._replies[exchange.step]

    @property
    def spans(self):
        """From each attempt's first request to the end of its last response."""
        return [(times[0], times[-1] + self._delay_s) for times in self.arrivals.values()]
