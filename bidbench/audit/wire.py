"""One attempt, worked out again from what crossed the wire."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from bidbench.audit.findings import Findings
from bidbench.gateway.checks import Rules
from bidbench.gateway.replay import Replay, replay
from bidbench.ledger.events import Entry, Response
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
        entries = list(run.entries(record))
        replayed = replay(entries, rules)
        for fault in _impossible(entries, replayed.summary):
            found.fault(record.file, fault)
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


def _impossible(entries: Sequence[Entry], summary: Summary) -> Iterator[str]:
    if any(later.at_s < earlier.at_s for earlier, later in pairwise(entries)):
        yield "its clock runs backwards"
    responses = Counter(entry.lane for entry in entries if isinstance(entry.event, Response))
    counted = {
        "agent": summary.responses,
        "caller": summary.caller.responses if summary.caller else 0,
    }
    if any(count > counted[lane] for lane, count in responses.items()):
        yield f"the provider responded after the attempt had ended as {summary.outcome}"


def _difference(recorded: Summary, worked_out: Summary) -> str:
    differences = [
        f"{name} {value!r:.80} where the ledger says {getattr(recorded, name)!r:.80}"
        for name, value in worked_out
        if value != getattr(recorded, name)
    ]
    return f"it gives {'; '.join(differences)}"
