"""What lint asks of a scenario before it is ready to run."""

from collections.abc import Callable, Iterator
from functools import partial

import anyio

from bidbench.environments.sources.javascript import javascript
from bidbench.environments.sources.read_source import read_source
from bidbench.grading.base import Trial
from bidbench.grading.scenario.dry_run import dry_run
from bidbench.grading.scenario.plays import PLAYS_FILE, Play, Plays
from bidbench.grading.scenario.rules import RULES_FILE, ScenarioRules
from bidbench.isolation.js import Engine
from bidbench.ledger.grades import Verdict
from bidbench.ledger.transcript import Ran, Transcript
from bidbench.suite.case import Case

# Plays a scripted agent, and grades it.
Player = Callable[[Play], tuple[Transcript, Verdict]]


def readiness_faults(
    case: Case, rules: ScenarioRules, plays: Plays | None, trial: Trial, needs_play: bool
) -> Iterator[str]:
    play = partial(_graded, case, trial)
    for name, note in rules.notes.items():
        if not note.resolution.strip():
            yield (
                f"not ready: the review note {name!r} is open: {note.text} "
                "When it is dealt with, write what was done as its `resolution`."
            )
    yield from _quote_faults(case, rules)
    if play(Play())[1].accepted:
        yield f"{RULES_FILE}: an agent that does nothing is accepted. Add a goal that it misses."
    if plays:
        yield from _play_faults(plays, play)
    elif needs_play:
        yield (
            f"not ready: nothing shows that its goals can be reached. Write a [careful] agent in "
            f"{PLAYS_FILE}."
        )


def _graded(case: Case, trial: Trial, play: Play) -> tuple[Transcript, Verdict]:
    tools = [read_source(case.sources), javascript(Engine(trial.engine), case.sources)]
    transcript = anyio.run(dry_run, case, play, tools)
    return transcript, trial.grade(transcript)


def _quote_faults(case: Case, rules: ScenarioRules) -> Iterator[str]:
    sections = case.world.sections if case.world else []
    shown = [case.instructions or "", *(s.text for s in sections), *case.sources.values()]
    for name, rule in (rules.goals | rules.invariants).items():
        if rule.quote and not any(is_quoted(rule.quote, text) for text in shown):
            yield f"{RULES_FILE}: {name}: its quote is nowhere in what the agent can read."


def is_quoted(quote: str, text: str) -> bool:
    """Word for word, however the lines are wrapped."""
    return " ".join(quote.split()) in " ".join(text.split())


def _play_faults(plays: Plays, play: Player) -> Iterator[str]:
    transcript, verdict = play(plays.careful)
    if not verdict.accepted:
        failed = "; ".join(f"{c.name} ({c.detail})" for c in verdict.checks if not c.passed)
        errors = (s for s in transcript.steps if isinstance(s, Ran) and s.is_error)
        clue = next((f" Its call of {s.call.name} got: {s.text}" for s in errors), "")
        yield f"not ready: the careful agent doesn't reach the goals. It fails {failed}.{clue}"
    for name, careless in plays.careless.items():
        missed = sorted(check.name for check in play(careless)[1].checks if not check.passed)
        if missed != sorted(careless.fails):
            yield (
                f"{PLAYS_FILE}: careless.{name} should fail {', '.join(careless.fails)}, "
                f"but fails {', '.join(missed) or 'nothing'}."
            )
