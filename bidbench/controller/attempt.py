"""One scored attempt, from top to bottom."""

from typing import Protocol

from anyio import to_thread

from bidbench.controller.agent_process import LaunchError
from bidbench.controller.hosts import Assignment, Runner
from bidbench.ledger.events import Entry, Hangup, Request, Response
from bidbench.ledger.folder import evidence_file
from bidbench.ledger.records import Finished, Started, Summary
from bidbench.ledger.schedule import Slot
from bidbench.ledger.writer import Ledger


class Pacer(Protocol):
    """Says when an attempt may start, and hears how it goes."""

    async def wait_for_worker(self, slot: Slot) -> None: ...

    def started(self, slot: Slot) -> None: ...

    def asked(self, slot: Slot) -> None: ...

    def troubled(self, status: int | None) -> None:
        """The provider is busy or failing. With no status, the connection failed."""

    def ended(self, slot: Slot, summary: Summary) -> None: ...

    def recorded(self, slot: Slot, record: Finished) -> None: ...


async def run_attempt(slot: Slot, runner: Runner, ledger: Ledger, pacer: Pacer) -> None:
    """Raises LaunchError or SandboxError, with nothing spent, if the CLI fails before the start."""
    run = ledger.run
    assignment = Assignment(slot.id, slot.setting, run.cases[slot.case], run.prompts(slot.case))

    # Prepare: the CLI starts in a new sandbox and lists its tools, while others are at work.
    async with runner.prepare(assignment) as prepared:
        await pacer.wait_for_worker(slot)
        if not prepared.alive:
            raise LaunchError("the CLI exited while it waited for its prompt")

        # Start: once this is on disk the attempt counts, and it is never run again.
        ledger.append(Started(attempt=slot.id, node=prepared.node))
        pacer.started(slot)
        await to_thread.run_sync(ledger.sync)

        # Watch: the CLI gets its prompt, and each event is written before anything acts on it.
        with ledger.recording(slot.id) as recording:

            def write(entry: Entry) -> None:
                recording.write(entry)
                match entry.event:
                    case Request():
                        pacer.asked(slot)
                    case Response(status=status) if status in (404, 429) or status >= 500:
                        pacer.troubled(status)
                    case Hangup(error=str()):
                        pacer.troubled(None)

            summary = await prepared.play(write)
            # The next attempt need not wait for this one's files to reach the disk.
            pacer.ended(slot, summary)
            digest = await to_thread.run_sync(recording.sync)

        # Record: the summary seals the evidence. Leaving the block removes the sandbox.
        record = Finished(
            attempt=slot.id,
            summary=summary,
            startup_s=prepared.startup_s,
            file=evidence_file(slot.id),
            sha256=digest,
            blobs=tuple(recording.blobs),
        )
        ledger.append(record)
        pacer.recorded(slot, record)
