"""Whether the agent was given the frozen case, and nothing else."""

from collections.abc import Iterator, Sequence

from bidbench.audit.wire import Evidence
from bidbench.environments import environments_of
from bidbench.ledger.events import Entry, Prompt, Request
from bidbench.ledger.transcript import Replied, Said, Transcript
from bidbench.replay.result import Replay
from bidbench.shapes import texts_in
from bidbench.suite.caller import read_line, scripted_line
from bidbench.suite.case import Case
from bidbench.suite.prompts import Prompts


class Given:
    """What every attempt at one case must have been given."""

    def __init__(self, case: Case, prompts: Prompts) -> None:
        self._case = case
        self._task = prompts.task
        self._system = prompts.system.strip()
        self._tools = {tool.name for tool in prompts.tools}
        self._environments = environments_of(case)

    def faults(self, evidence: Evidence) -> Iterator[str]:
        case = self._case
        prompts = [event for event in _agent_events(evidence.entries) if isinstance(event, Prompt)]
        lines = [prompt.text for prompt in prompts[1:]]
        if prompts and prompts[0].text != self._task:
            yield f"its prompt is not that of the frozen case {case.id}"
        if lines and lines != _caller_lines(case, evidence.replayed)[: len(lines)]:
            yield f"a later prompt is not a line of the caller of {case.id}"
        if any(set(prompt.tools) != self._tools for prompt in prompts):
            yield f"its tools are not those of the frozen case {case.id}"
        for environment in self._environments:
            yield from environment.forgeries(case, evidence.replayed.transcript)

    def lacks_system_prompt(self, evidence: Evidence) -> bool:
        """A CLI may put text of its own around it, in whichever field its provider has for it."""
        requests = (e for e in _agent_events(evidence.entries) if isinstance(e, Request))
        first = next(requests, None) if evidence.replayed.summary.responses else None
        return first is not None and not any(self._system in text for text in texts_in(first.body))


def _agent_events(entries: Sequence[Entry]) -> Iterator[object]:
    return (entry.event for entry in entries if entry.lane == "agent")


def _caller_lines(case: Case, replayed: Replay) -> list[str]:
    if case.caller is None:
        return []
    if case.caller.script is None:
        lines = [read_line(text) for text in _turns(replayed.caller or Transcript(()))]
    else:
        said = _turns(replayed.transcript)
        cued = (scripted_line(case.caller, said[: n + 1]) for n in range(len(said)))
        lines = [line for line in cued if line]
    return [line.text for line in lines][: case.caller.max_turns - 1]


def _turns(transcript: Transcript) -> list[str]:
    """What was said in answer to each prompt."""
    turns: list[list[str]] = []
    for step in transcript.steps:
        if isinstance(step, Said):
            turns.append([])
        elif isinstance(step, Replied) and step.text:
            turns[-1].append(step.text)
    return ["\n\n".join(texts) for texts in turns]
