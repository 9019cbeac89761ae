"""Progress on standard error: one live line on a terminal, plain lines anywhere else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TextIO, cast

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from bidbench.cli._stderr import STDERR
from bidbench.controller.progress import Progress
from bidbench.ledger.outcomes import outcome_word, tally
from bidbench.ledger.records import Finished
from bidbench.ledger.schedule import Slot
from bidbench.text import excerpt, printable


class ProgressDisplay:
    def __init__(self, simulated: bool, live: Live | None) -> None:
        self._mark = "simulated " if simulated else ""
        self._live = live
        # When dispatch began, and how many attempts had finished by then.
        self._origin: tuple[float, int] | None = None

    def say(self, text: str) -> None:
        if self._live:
            self._live.console.print(Text(printable(text)))
        else:
            print(printable(text), file=STDERR)

    def update(self, progress: Progress, finished: tuple[Slot, Finished] | None = None) -> None:
        self._origin = self._origin or (time.monotonic(), progress.finished)
        if finished and (not self._live or finished[1].summary.outcome != "completed"):
            slot, summary = finished[0], finished[1].summary
            line = f"{slot.setting} {slot.case} #{slot.repeat}: {outcome_word(summary.outcome)}"
            if summary.outcome != "completed":
                line += f" ({excerpt(summary.detail)})"
            self.say(line if self._live else f"[{self._so_far(progress)}] {line}")
        if self._live:
            outcomes = tally(progress.outcomes.most_common())
            running = f"{progress.running} running"
            row = Table.grid(padding=(0, 1))
            row.add_row(
                ProgressBar(progress.scheduled, progress.finished, width=20),
                Text(f"{self._so_far(progress)}\n{running}{outcomes and ', '}{outcomes}"),
            )
            self._live.update(row)

    def _so_far(self, progress: Progress) -> str:
        cost = f"${progress.cost_usd:.4f}"
        if progress.cost_is_lower_bound:
            cost = f"at least {cost}" if progress.cost_usd else "cost unknown"
        parts = [f"{self._mark}{progress.finished}/{progress.scheduled}", cost]
        if self._origin and (done := progress.finished - self._origin[1]):
            left_s = (
                (time.monotonic() - self._origin[0])
                / done
                * (progress.scheduled - progress.finished)
            )
            parts.append(f"{timedelta(seconds=round(left_s))} left")
        return ", ".join(parts)


@contextmanager
def show_progress(simulated: bool) -> Iterator[ProgressDisplay]:
    if not STDERR.isatty():
        yield ProgressDisplay(simulated, None)
        return
    console = Console(file=cast(TextIO, STDERR))
    with Live(Text(), console=console, redirect_stdout=False, redirect_stderr=False) as live:
        yield ProgressDisplay(simulated, live)
