"""Dispatch in the rounds of --stop-early: run one, have it graded, and drop what is beaten."""

from collections.abc import Callable
from pathlib import Path

from bidbench.controller import private
from bidbench.controller.dispatch import Dispatcher
from bidbench.controller.hosts import Runner
from bidbench.ledger.records import Graded, Reviewed
from bidbench.ledger.writer import Ledger
from bidbench.text import count


async def run_in_rounds(
    dispatcher: Dispatcher, runner: Runner, ledger: Ledger, suite: Path, say: Callable[[str], None]
) -> None:
    """A run without --stop-early is one round."""
    schedule = ledger.run.schedule
    await dispatcher.run(runner)
    while schedule.awaits_review() and not dispatcher.policy.stop:
        grades = await private.grade_round(ledger.path, suite)
        ledger.seal("grades/{}.json", grades, lambda file, digest: Graded(file=file, sha256=digest))
        for loser, winner in review(ledger).items():
            seen = {slot.case for slot in schedule.slots.values() if slot.setting == loser}
            say(f"Dropped {loser} after {count(len(seen), 'case')}: {winner} clearly beats it.")
        dispatcher.progress.scheduled = len(schedule.slots)
        await dispatcher.run(runner)


def review(ledger: Ledger) -> dict[str, str]:
    """Apply the run's rule to a round that has been graded."""
    # They bring in numpy, which most runs should not wait for.
    from bidbench.stats.rows import rows_of
    from bidbench.stats.stopping import beaten_in

    run = ledger.run
    assert run.manifest.stop_early is not None
    dropped = beaten_in(run.manifest.stop_early, run.schedule.contending, rows_of(run))
    ledger.append(Reviewed(dropped=dropped))
    return dropped
