"""One attempt, worked out again from what crossed the wire."""

from collections.abc import Iterator, Mapping

from bidbench.audit.findings import Findings
from bidbench.gateway.checks import Rules
from bidbench.gateway.referee import Referee
from bidbench.gateway.replay import Replay, conclude
from bidbench.ledger.events import Response
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Finished, Probe, Sealing, Summary
from bidbench.ledger.transcript import Lane, Ran, Replied, Said, Transcript
from bidbench.suite.caller import read_line, scripted_line
from bidbench.suite.case import Case
from bidbench.suite.prompts import task_prompt


def replay_sealed(
    run: RunFolder, record: Sealing, rules: Mapping[Lane, Rules], found: Findings
) -> Replay | None:
    """None if the evidence can't be read."""
    with found.reading(record.file):
        replayed = _refereed(run, record, rules, found)
        if isinstance(record, Finished | Probe) and record.summary != replayed.summary:
            found.fault(record.file, _difference(record.summary, replayed.summary))
        return replayed
    return None


def unfaithful(case: Case, replayed: Replay) -> Iterator[str]:
    """Ways in which the agent was not given the frozen case."""
    steps = replayed.transcript.steps
    prompts = [step.text for step in steps if isinstance(step, Said)]
    if prompts and prompts[0] != task_prompt(case):
        yield f"its prompt is not that of the frozen case {case.id}"
    if prompts[1:] and prompts[1:] != _caller_lines(case, replayed)[: len(prompts) - 1]:
        yield f"a later prompt is not a line of the caller of {case.id}"
    for step in steps:
        if isinstance(step, Ran) and step.call.name == "read_source" and case.sources:
            arguments = step.call.arguments or {}
            id = arguments.get("id")
            source = case.sources.get(id) if isinstance(id, str) else None
            should_fail = source is None or len(arguments) > 1
            if not (should_fail if step.is_error else step.text == source):
                yield f"read_source did not give the frozen source {id!r:.80} of {case.id}"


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


def _refereed(
    run: RunFolder, record: Sealing, rules: Mapping[Lane, Rules], found: Findings
) -> Replay:
    """A referee passes over what no gateway can have recorded, and an audit must not."""
    referees = {lane: Referee(lane_rules) for lane, lane_rules in rules.items()}
    now_s = 0.0
    for entry in run.entries(record):
        referee = referees[entry.lane]
        if entry.at_s < now_s:
            found.fault(record.file, "its clock runs backwards")
        if referee.ending and isinstance(entry.event, Response):
            found.fault(record.file, f"a response follows its ending as {referee.ending.outcome}")
        referee.see(now_s := entry.at_s, entry.event)
    return conclude(referees["agent"], referees.get("caller"))


def _difference(recorded: Summary, worked_out: Summary) -> str:
    differences = [
        f"{name} {value!r:.80} where the ledger says {getattr(recorded, name)!r:.80}"
        for name, value in worked_out
        if value != getattr(recorded, name)
    ]
    return f"it gives {'; '.join(differences)}"
